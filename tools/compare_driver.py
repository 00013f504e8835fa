"""Compares the macros that syclcheck gives each pass of a compile command with the compiler's.

Usage: compare_driver.py SYCLCHECK [TEXT], with icpx on the path.

`-###` gives the front end's command for each pass, and `-E -dM` its macros. syclcheck reads a file that
tests every macro of every command, and each branch includes a header that is missing. So the headers that
it reports tell which branches it took. It may leave a macro unknown, but never be wrong about one.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Macros = dict[str, str]

# These must be known, unless the command's line says otherwise.
MUST_BE_KNOWN = re.compile(
    r"ONE|TWO|THREE|FOUR|FIRST|[A-Z_]+_AT_\d|FEATURE_.*|linux|_OPENMP|_REENTRANT|_WIN32|_MSC_VER|_MSVC_LANG|_CPP.*"
    r"|_DEBUG|_DLL|__linux__|__cplusplus|__cpp_(exceptions|rtti|concepts)|__EXCEPTIONS|__GXX_RTTI|__STRICT_ANSI__"
    r"|__OPTIMIZE.*|__NO_INLINE__|__FAST_MATH__|__PIE__|__AVX.*|__FMA__|__SSE.*|__CHAR_UNSIGNED__|__SIZEOF_(LONG|WCHAR).*"
    r"|__INTEL_LLVM_COMPILER|SYCL_LANGUAGE_VERSION|__SYCL_(DEVICE_ONLY|CUDA_ARCH|TARGET_.*)__|__SPIR__|__NVPTX__")
# The library defines it where the compiler doesn't.
NOT_COMPARED = {"SYCL_EXTERNAL"}
FEATURES = ["cxx_exceptions", "cxx_rtti", "address_sanitizer", "undefined_behavior_sanitizer"]
FILES = {
    "first.h": "#ifdef FROM_MACRO_FILE\n#define FIRST 1\n#else\n#define FIRST 2\n#endif\n",
    "macros.h": "#define FROM_MACRO_FILE 1\n",
    "flags.rsp": "-DONE='1 + 2'\n\"-DTWO=2\" -DTHREE=\\(3\\)\n",
    "site/main.cfg": "# -DFOUR\n-DONE=1 -DTWO=\\\n2\n@more.cfg -I<CFGDIR>/../a\n",
    "site/more.cfg": "-DTHREE\n",
}


def header(name: str, kind: str, folder: int) -> str:
    """Records its folder as the next one in the search, and passes on to the others."""
    steps = "".join(f"#{'el' if step else ''}if !defined({kind}_AT_{step})\n#define {kind}_AT_{step} {folder}\n"
                    for step in range(6))
    goes_on = "0" if kind == "STANDARD" else f"__has_include_next(<{name}>)"
    return f"{steps}#endif\n#if {goes_on}\n#include_next <{name}>\n#endif\n"


def prelude() -> str:
    """What both the compiler and syclcheck read."""
    features = "".join(f"#if __has_feature({name})\n#define FEATURE_{name} 1\n#endif\n" for name in FEATURES)
    return features + """#ifdef FOLDERS
#include "quoted.h"
#include <angled.h>
#include <math.h>
#endif
"""


def write_project(root: Path) -> None:
    files = dict(FILES)
    for number, folder in enumerate("abcd"):
        for name, kind in [("quoted.h", "QUOTED"), ("angled.h", "ANGLED"), ("math.h", "STANDARD")]:
            files[f"{folder}/{name}"] = header(name, kind, number)
    for name, text in (files | {"prelude.cpp": prelude()}).items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def compilers_macros(root: Path, command: str) -> dict[str, Macros]:
    """For the host pass, and for the device pass if there is one."""
    plan = subprocess.run([*shlex.split(command), "-fsyntax-only", "prelude.cpp", "-###"],
                          cwd=root, capture_output=True, text=True, check=False)
    if plan.returncode:
        sys.exit(f"{command}\n{plan.stderr}")
    passes = {}
    for line in (line for line in plan.stderr.splitlines() if '"-cc1"' in line):
        line = re.sub(r'"-include-internal-\w+" "[^"]*"|"-fsycl-int-[^"]*"|"-fsyntax-only"|"-o" "[^"]*"', "", line)
        done = subprocess.run([*shlex.split(line), "-E", "-dM"], cwd=root, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{command}\n{done.stderr}")
        passes["device" if "-fsycl-is-device" in line else "host"] = dict(
            re.findall(r"^#define (\w+) (.*)", done.stdout, re.MULTILINE))
    return passes


def questions(which: str, macros: Macros, names: list[str]) -> str:
    text = ""
    for name in names:
        value = macros.get(name)
        test = f"!defined({name})" if value is None else f"defined({name})"
        if value is not None and re.fullmatch(r"[-+() \d]*\d[UL)]*", value):
            test += f" && ({name}) == ({value})"
        text += f'#if {test}\n#include "/right/{which}/{name}"\n#else\n#include "/wrong/{which}/{name}"\n#endif\n'
    return text


def faults(syclcheck: str, root: Path, number: int, line: str, passes: dict[str, Macros], names: list[str]) -> list[str]:
    command, _, may_be_unknown = line.partition(" ?? ")
    host, device = (questions(which, passes[which], names) if which in passes else "" for which in ("host", "device"))
    source, database = f"unit{number}.cpp", root / f"unit{number}.json"
    (root / source).write_text(
        f"{prelude()}#ifdef __SYCL_DEVICE_ONLY__\n{device}#else\n{host}#endif\nusing namespace sycl;\n")
    database.write_text(json.dumps([{"directory": str(root), "file": source, "command": f"{command} -c {source}"}]))
    done = subprocess.run([syclcheck, "--format", "json", "-p", database, source],
                          cwd=root, capture_output=True, text=True, check=False)
    answers = {(which, name): verdict for verdict, which, name in re.findall(r"/(right|wrong)/(\w+)/(\w+)", done.stdout)}
    found = []
    for which, name in ((which, name) for which in passes for name in names):
        verdict = answers.get((which, name), "unknown")
        is_excused = not MUST_BE_KNOWN.fullmatch(name) or re.fullmatch(may_be_unknown, name)
        if verdict == "wrong" or verdict == "unknown" and not is_excused:
            found.append(f"  {verdict} in the {which} pass: {name}, which is {passes[which].get(name, 'not defined')}")
    return [command, *found] if found else []


def main(syclcheck: str, only: str = "") -> None:
    table = Path(__file__).with_name("driver_commands.txt").read_text().splitlines()
    lines = [line for line in table if line and not line.startswith("#") and only in line]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        root = Path(scratch)
        write_project(root)
        truths = list(pool.map(lambda line: compilers_macros(root, line.partition(" ?? ")[0]), lines))
        names = sorted({name for passes in truths for macros in passes.values() for name in macros} - NOT_COMPARED)
        reports = pool.map(lambda at: faults(syclcheck, root, at, lines[at], truths[at], names), range(len(lines)))
        failed = [report for report in reports if report]
    for report in failed:
        print("\n".join(report))
    print(f"{len(lines) - len(failed)} of {len(lines)} commands agree, on {len(names)} macros")
    sys.exit(bool(failed) or not lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
