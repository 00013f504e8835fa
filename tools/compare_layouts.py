"""Has the compiler confirm the sizes that syclcheck gives random classes, under each data model.

Usage: compare_layouts.py SYCLCHECK [SEED], with icpx on the path.

The classes need no header, so the compiler can lay them out for Windows too.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = ["icpx", "icpx -fshort-enums -fshort-wchar -funsigned-char", "icpx -fpack-struct", "icpx -fpack-struct=4",
            "icpx --target=x86_64-pc-windows-msvc", "icx-cl /J", "icx-cl /Zp2", "icx-cl /Zp16"]
CLASSES = 400
# Classes that syclcheck can't lay out make their kernels incomplete, and too many would prove nothing.
LEAST_KNOWN = CLASSES // 2
ENUMS = """enum Small { small = 200 }; enum Negative { negative = -200 }; enum Large { large = 70000 };
enum class Scoped { scoped }; enum Fixed : long { fixed };
"""
INTEGERS = ["char", "unsigned char", "short", "int", "unsigned", "long", "unsigned long", "long long", "wchar_t"]
SCALARS = [*INTEGERS, "bool", "float", "double", "int *", "Small", "Negative", "Large", "Scoped", "Fixed",
           "decltype(1L)", "decltype(0x80000000L)", "decltype(3000000000)", "decltype(1u + 1L)",
           "decltype(1L + 1LL)", "decltype(sizeof(int))", "decltype(L'a')", "__INT64_TYPE__"]
BOUNDS = ["2", "3", "sizeof(long)", "char(200) > 0 ? 1 : 2", "wchar_t(-1) > 0 ? 1 : 3", "-1L < 0u ? 1 : 2"]


def member(rng: random.Random, name: str, known: list[str]) -> str:
    if rng.random() < 0.2:
        width = rng.randint(0, 8)
        return f"{rng.choice(INTEGERS)} {name if width and rng.random() < 0.8 else ''} : {width};"
    kind = rng.choice(known if known and rng.random() < 0.25 else SCALARS)
    bound = f"[{rng.choice(BOUNDS)}]" if rng.random() < 0.15 else ""
    attribute = rng.choices(["", "__attribute__((aligned(16))) ", "__attribute__((packed)) "], [30, 1, 1])[0]
    return f"{attribute}{kind} {name}{bound};"


def classes(rng: random.Random) -> str:
    text = ENUMS
    known: list[str] = []
    for number in range(CLASSES):
        # Few classes build on each other, so that one unknown size doesn't spread.
        known = [] if number % 8 == 0 else known
        name, is_union = f"C{number}", rng.random() < 0.08
        bases = rng.sample(known, min(len(known), 0 if is_union else rng.choices([0, 1, 2], [5, 3, 1])[0]))
        members = [member(rng, f"m{at}", [] if is_union else known) for at in range(rng.randint(0, 4))]
        members += [f"{name}() {{}}"] if rng.random() < 0.3 and not is_union else []
        attribute = rng.choices(["", "__attribute__((aligned(32))) ", "__attribute__((aligned(2))) ",
                                 "__attribute__((packed)) "], [20, 1, 1, 2])[0]
        head = f"{'union' if is_union else 'struct'} {attribute}{name}{' : ' if bases else ''}{', '.join(bases)}"
        definition = f"{head} {{ {' '.join(members)} }};\n"
        if rng.random() < 0.12:
            definition = f"#pragma pack(push, {rng.choice([1, 2, 4, 16])})\n{definition}#pragma pack(pop)\n"
        text += definition
        known += [] if is_union else [name]
    return text


def faults(syclcheck: str, root: Path, command: str, definitions: str) -> list[str]:
    launches = "".join(f"void f{n}(sycl::queue &q, C{n} c) {{ q.single_task([c] {{}}); }}\n" for n in range(CLASSES))
    (root / "a.cpp").write_text(f"#include <sycl/sycl.hpp>\n{definitions}{launches}")
    entry = {"directory": str(root), "file": "a.cpp", "command": f"{command} -fsycl -c a.cpp"}
    (root / "compile_commands.json").write_text(json.dumps([entry]))
    sidecar = subprocess.run([syclcheck, "metadata", "a.cpp"], cwd=root, capture_output=True, text=True, check=True)
    values = [kernel["parameters"][0] for kernel in json.loads(sidecar.stdout)["kernels"] if kernel["complete"]]
    claims = "".join('static_assert(sizeof({type}) == {size} && alignof({type}) == {alignment}, '
                     '"{type} is not {size} bytes, aligned to {alignment}");\n'.format(**value) for value in values)
    (root / "claims.cpp").write_text(definitions + claims)
    found = [f"only {len(values)} sizes are known"] if len(values) < LEAST_KNOWN else []
    for flags in [[], ["-fsycl", "-fsycl-device-only"]]:
        done = subprocess.run([*command.split(), *flags, "-w", "-fsyntax-only", "claims.cpp"],
                              cwd=root, capture_output=True, text=True, check=False)
        if done.returncode:
            found += re.findall(r"C\d+ is not \d+ bytes, aligned to \d+$", done.stderr, re.MULTILINE) or [done.stderr]
    print(f"{command}: {len(values)} of {CLASSES} sizes are known, with {len(found)} faults")
    return sorted(set(found))


def main(syclcheck: str, seed: str = "1") -> None:
    definitions, failed = classes(random.Random(int(seed))), False
    with tempfile.TemporaryDirectory() as scratch:
        for command in COMMANDS:
            for fault in faults(syclcheck, Path(scratch), command, definitions):
                written = re.search(rf".* {re.escape(fault.split()[0])} [:{{].*", definitions)
                print(f"  {fault}\n    {written[0] if written else ''}")
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
