"""Checks that correct programs get no false finding, and that `--fix` keeps what they print. See .ci/idioms."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from idiom_programs import Program, random_program, single_programs
from run_programs import faults_under_dpcpp

Faults = dict[str, str]
"""What is wrong, by the name of the program."""


def write(folder: Path, programs: list[Program]) -> Path:
    folder.mkdir()
    for program in programs:
        (folder / f"{program.name}.cpp").write_text(program.text)
    return folder


def check(syclcheck: Path, folder: Path, *flags: str) -> list[dict[str, Any]]:
    command = [str(syclcheck), ".", "--format", "json", *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"syclcheck ended with status {done.returncode}:\n{done.stderr}")
    diagnostics: list[dict[str, Any]] = json.loads(done.stdout)["diagnostics"]
    return diagnostics


def is_true(diagnostic: dict[str, Any], program: Program) -> bool:
    """Whether it points to a line that lists its rule after `// may:`."""
    lines = program.text.splitlines()
    pointed = (lines[place["line"] - 1] for place in (diagnostic, *diagnostic["labels"]))
    return any(diagnostic["rule"] in line.partition("// may:")[2].split() for line in pointed)


def false_findings(syclcheck: Path, folder: Path, programs: list[Program]) -> Faults:
    named = {program.name: program for program in programs}
    faults: Faults = {}
    for found in check(syclcheck, write(folder, programs)):
        program = named[Path(found["file"]).stem]
        if not is_true(found, program):
            faults.setdefault(program.name, f"false {found['rule']} at line {found['line']}: {found['message']}")
    return faults


def fix(syclcheck: Path, folder: Path, programs: list[Program]) -> list[Program]:
    """Gives the programs that `--fix` has changed."""
    check(syclcheck, write(folder, programs), "--fix")
    return [program for program in programs if (folder / f"{program.name}.cpp").read_text() != program.text]


def report(faults: Faults, singles: dict[str, list[Program]], mixed: list[Program]) -> None:
    """One line for each idiom that fails alone, and for each random program that uses none of those."""
    failing: dict[str, list[Program]] = defaultdict(list)
    for idiom, programs in singles.items():
        for program in programs:
            if program.name in faults:
                failing[idiom].append(program)
    for idiom, programs in failing.items():
        if own := [program for program in programs if failing.keys().isdisjoint(program.idioms - {idiom})]:
            print(f"{idiom} ({len(own)} of {len(singles[idiom])}): {own[0].name}.cpp: {faults[own[0].name]}")
    for program in mixed:
        if program.name in faults and failing.keys().isdisjoint(program.idioms):
            print(f"{program.name}.cpp: {faults[program.name]}\n    with {' '.join(sorted(program.idioms))}")
    held = sum(program.name not in faults for program in mixed)
    print(f"{len(singles) - len(failing)} of {len(singles)} idioms and {held} of {len(mixed)} random programs hold")


def keep(faults: Faults, scratch: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in faults:
        shutil.copy(scratch / "written" / f"{name}.cpp", folder)
        if (fixed := scratch / "fixed" / f"{name}.cpp").exists():
            shutil.copy(fixed, folder / f"{name}.fixed")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("syclcheck", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=500, help="the number of random programs")
    parser.add_argument("--idioms", default="", metavar="REGEX", help="try only these idioms alone, as KIND/NAME")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the programs that fail")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--run-fixed", action="store_true", help="also run what `--fix` changes, with DPC++")
    mode.add_argument("--validate", action="store_true", help="only run the programs as written, with DPC++")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    syclcheck = options.syclcheck.resolve()
    singles = {idiom: programs for idiom, programs in single_programs().items() if re.search(options.idioms, idiom)}
    mixed = [random_program(seed) for seed in range(options.first, options.first + options.count)]
    # One program is enough to show that an idiom is correct.
    if options.validate:
        singles = {idiom: programs[:1] for idiom, programs in singles.items()}
    programs = [program for programs in singles.values() for program in programs] + mixed
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if options.validate:
            faults = faults_under_dpcpp(write(scratch / "written", programs), programs)
        else:
            faults = false_findings(syclcheck, scratch / "written", programs)
        if options.run_fixed:
            changed = fix(syclcheck, scratch / "fixed", programs)
            print(f"--fix changed {len(changed)} of {len(programs)} programs", flush=True)
            if not changed:
                return 1
            broken = faults_under_dpcpp(scratch / "fixed", changed)
            # A false finding explains its own wrong fix. Any other is the fault of the fix alone.
            for name in sorted(broken.keys() - faults.keys()):
                faults[name] = f"after --fix it {broken[name]}"
                print(f"{name}.cpp: {faults[name]}")
        report(faults, singles, mixed)
        if options.keep:
            keep(faults, scratch, options.keep)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
