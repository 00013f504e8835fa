"""Compares the sidecar of random kernels with the parameters that DPC++ builds for them.

Usage: compare_captures.py SYCLCHECK [--first SEED] [--count N], with icpx on the path.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

KERNELS_PER_FILE = 120
SCALARS = ["char", "short", "int", "long", "float", "double", "bool", "std::uint16_t", "size_t"]
VALUES = [*SCALARS, "int *", "sycl::half", "sycl::float3", "sycl::marray<short, 3>", "std::array<char, 5>",
          "std::complex<float>", "std::pair<char, int>", "sycl::vec<char, 8>"]
SPECIALS = ["sycl::accessor<int>", "sycl::accessor<float, 2, sycl::access_mode::read>", "sycl::local_accessor<int, 3>"]
PRELUDE = """#include <sycl/sycl.hpp>
#include <complex>
template <class T> int by_value(T) { return 0; }
template <class T> int by_reference(const T &) { return 0; }
template <int N> class K;
"""
USES = ["out[0] = by_value({0}) + by_reference({1});", "out[{i}] = by_reference({0}) + by_value({1});",
        "if (by_value({0})) out[1] = sizeof({1});", "out[{i}] = [&] {{ return by_value({0}); }}() + by_value({1});",
        "{{ auto copy = {0}; const auto &view = {1}; }}", "{{ int {0} = 1; out[2] = {0}; }}",
        "for (int k = 0; k < by_value({0}); ++k) out[k] = by_reference({1});"]

Signature = list[tuple[str, int | None]]


def record(rng: random.Random, name: str, known: list[str]) -> str:
    """A struct of values, earlier structs and accessors."""
    base = f" : {rng.choice(known)}" if known and rng.random() < 0.3 else ""
    members = []
    for position in range(rng.randint(0, 4)):
        kind = rng.choice(SPECIALS if rng.random() < 0.1 else VALUES + known)
        bound = f"[{rng.randint(1, 3)}]" if rng.random() < 0.2 else ""
        default = "{}" if rng.random() < 0.15 else ""
        members.append(f"{kind} {name.lower()}_{position}{bound}{default};")
    alignment = "alignas(64) " if rng.random() < 0.05 else ""
    return f"struct {alignment}{name}{base} {{ {' '.join(members)} }};\n"


def program(seed: int) -> str:
    rng = random.Random(seed)
    text = ""
    known: list[str] = []
    for position in range(rng.randint(0, 3)):
        text += record(rng, f"S{seed}_{position}", known)
        known.append(f"S{seed}_{position}")
    variables = [f"v{position}" for position in range(rng.randint(2, 6))]
    is_template = rng.random() < 0.3
    text += f"{'template <int N> ' * is_template}void f{seed}(sycl::queue &q, int *out, int n) {{\n"
    for name in variables:
        constant = rng.choice(["const int {} = 3;", "constexpr float {} = 2;", "const int {} = n;", "const double {} = 1;"])
        plain = rng.choice(VALUES + 3 * known + SPECIALS) + " {}{{}};"
        text += "  " + (constant if rng.random() < 0.4 else plain).format(name) + "\n"
    index = rng.choice(["auto", "sycl::nd_item<1>"])
    uses = (rng.choice(USES).format(*rng.sample(variables, 2), i="i.get_global_id(0)") for _ in range(rng.randint(1, 4)))
    explicit = f", own = {rng.choice(variables)}" if rng.random() < 0.2 else ""
    text += f"  q.submit([&]({rng.choice(['auto', 'sycl::handler'])} &h) {{\n"
    text += f"    h.template parallel_for<K<{seed}>>(sycl::nd_range<1>(1, 1), [={explicit}]({index} i) {{ {' '.join(uses)} }});\n"
    return text + "  });\n}\n" + f"void g{seed}(sycl::queue &q) {{ f{seed}<1>(q, nullptr, 1); }}\n" * is_template


def compiled(source: Path) -> dict[str, Signature]:
    """Each kernel's parameter names, with the size of each plain value."""
    header = source.with_suffix(".h")
    flags = ["-fsycl", "-fsycl-device-only", "-fsyntax-only", "-w", "-Xclang", f"-fsycl-int-header={header}",
             "-Xclang", "-ast-dump", "-Xclang", "-ast-dump-filter=_ZTS"]
    tree = subprocess.run(["icpx", *flags, str(source)], stdout=subprocess.PIPE, text=True, check=True).stdout
    tables = dict(re.findall(r"//--- (\w+)\n((?: +\{.*\n)*)", header.read_text()))
    kernels = {}
    for symbol, declaration in re.findall(r"^FunctionDecl .* (_ZTS\w+) .*\n((?:[|` ].*\n)*)", tree, re.MULTILINE):
        sizes: list[int | None] = []
        for kind, size in re.findall(r"kind_(\w+), (\d+)", tables[symbol]):
            sizes += [None] * 4 if kind == "accessor" else [int(size) if kind == "std_layout" else None]
        names = re.findall(r"^\|-ParmVarDecl .* _arg_(\w*) ", declaration, re.MULTILINE)
        kernels[symbol] = list(zip(names, sizes, strict=True))
    return kernels


def predicted(binary: str, source: Path) -> dict[str, Signature]:
    """The complete kernels of the sidecar."""
    sidecar = subprocess.run([binary, "metadata", source.name], cwd=source.parent, capture_output=True, check=True).stdout
    return {
        kernel["symbol"]: [(it["name"], it["size"] if it["role"] == "capture" else None) for it in kernel["parameters"]]
        for kernel in json.loads(sidecar)["kernels"] if kernel["complete"]
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=240)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    exact = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.cpp")
        for start in range(0, len(seeds), KERNELS_PER_FILE):
            batch = seeds[start:start + KERNELS_PER_FILE]
            source.write_text(PRELUDE + "".join(map(program, batch)))
            truth, ours = compiled(source), predicted(options.binary, source)
            for seed in batch:
                symbol = f"_ZTS1KILi{seed}EE"
                if ours.get(symbol) == truth[symbol]:
                    exact += 1
                elif symbol in ours:
                    wrong += 1
                    print(f"{program(seed)}DPC++:     {truth[symbol]}\nsyclcheck: {ours[symbol]}\n")
    print(f"{exact}/{len(seeds)} kernels exact, {wrong} wrong, {len(seeds) - exact - wrong} incomplete")
    return int(wrong > 0 or exact < 0.9 * len(seeds))


if __name__ == "__main__":
    sys.exit(main())
