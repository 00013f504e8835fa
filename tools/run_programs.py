"""Builds generated programs with DPC++ and runs them. Many share a compile and a process, since both cost seconds."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from idiom_programs import IDIOMS, Program

BATCH = 100
FLAGS = ("-fsycl", "-w", "-O0", "-g0", "-ferror-limit=0", "-DOTHER_BUILD", "-fsycl-range-rounding=disable")
DRIVER = """
int main(int argc, char **argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int at = 1; at < argc; ++at) {
    std::printf("%s starts\\n", argv[at]);
    if (programs.at(argv[at])())
      return 1;
  }
}
"""
# The CPU device keeps memory of its own, and fresh memory holds no earlier program's values.
ENVIRONMENT = {"SYCL_HOST_UNIFIED_MEMORY": "0", "MALLOC_PERTURB_": "1"}


def build(folder: Path, programs: Sequence[Program], binary: Path) -> dict[str, str]:
    """Gives the first error of each program that doesn't compile. The binary is built only if there is none."""
    includes = {line: None for program in programs for line in program.text.splitlines() if line.startswith("#include")}
    table = ", ".join(f'{{"{program.name}", {program.name}::main}}' for program in programs)
    source = binary.with_suffix(".cc")
    lines = [
        *includes,
        "#include <unread.hpp>",
        *(f'namespace {program.name} {{\n#include "{folder / program.name}.cpp"\n}}' for program in programs),
        f"const std::map<std::string, int (*)()> programs{{{table}}};",
    ]
    source.write_text("\n".join(lines) + DRIVER)
    command = ["icpx", *FLAGS, f"-I{IDIOMS}", str(source), "-o", str(binary)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    errors: dict[str, str] = {}
    # An error inside the library names the program in one of its notes.
    for error in re.split(r"^(?=\S+ (?:fatal )?error: )", done.stderr, flags=re.MULTILINE)[1:]:
        if place := re.search(rf"{re.escape(str(folder))}/(\w+)\.cpp:\d+:\d+", error):
            errors.setdefault(place[1], "doesn't compile: " + error.partition("\n")[0].partition("error: ")[2])
    if done.returncode and not errors:
        raise RuntimeError(done.stderr)
    return errors


def run(binary: Path, programs: Sequence[Program]) -> dict[str, str]:
    faults: dict[str, str] = {}
    while names := [program.name for program in programs if program.name not in faults]:
        command = ["timeout", str(30 + 2 * len(names)), str(binary), *names]
        environment = os.environ | ENVIRONMENT
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode == 0:
            # Only now have the destructors of the globals printed.
            for program in programs:
                shown = [int(value) for value in re.findall(rf"^{program.name} shows (.+)", done.stdout, re.MULTILINE)]
                if shown != program.shows:
                    faults.setdefault(program.name, f"shows {shown}, not {program.shows}")
            break
        if not (started := re.findall(r"^(\w+) starts$", done.stdout, re.MULTILINE)):
            raise RuntimeError(done.stderr)
        faults[started[-1]] = f"ends with status {done.returncode}: {' '.join(done.stderr.split())[-200:]}"
    return faults


def faults_under_dpcpp(folder: Path, programs: Sequence[Program]) -> dict[str, str]:
    """What is wrong with each program, as it now stands in the folder, that doesn't show what it should."""
    faults: dict[str, str] = {}
    binary = folder.parent / "programs"
    for start in range(0, len(programs), BATCH):
        batch = programs[start : start + BATCH]
        while batch and (errors := build(folder, batch, binary)):
            faults |= errors
            batch = [program for program in batch if program.name not in errors]
        faults |= run(binary, batch)
    return faults
