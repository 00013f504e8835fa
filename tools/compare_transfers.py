"""Compares `syclcheck transfers` with DPC++'s runtime on random programs. Run it through .ci/transfers."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from random_programs import PRELUDE, Writer

Traffic = tuple[int, int]

# One compile and one process serve all programs, since both cost seconds.
DRIVER = """
int main(int, char **argv) {
  for (auto [seed, program] : programs) {
    if (seed < std::atoi(argv[1])) continue;
    program();
    std::cout << std::flush;
    std::cerr << "@@ finished " + std::to_string(seed) + " @@" << std::endl;
  }
}
"""
COPY = re.compile(r"<--- urEnqueueMemBuffer(Write|Read)(Rect)?\((.*)")
SIZE = re.compile(r"\.size = (\d+)")
BOX = re.compile(r"\.width = (\d+), \.height = (\d+), \.depth = (\d+)")


def build(folder: Path, seeds: range) -> Path:
    parts = [PRELUDE, "#include <iostream>\n"]
    for seed in seeds:
        program = Writer(seed).program()
        (folder / f"{seed}.cpp").write_text(PRELUDE + program)
        parts.append(f"namespace p{seed} {{\n{program}}}\n")
    table = ", ".join(f"{{{seed}, p{seed}::main}}" for seed in seeds)
    parts += [f"const std::pair<int, int (*)()> programs[] = {{{table}}};", DRIVER]
    source, binary = folder / "all.cpp", folder / "all"
    source.write_text("".join(parts))
    subprocess.run(["icpx", "-fsycl", "-w", "-O0", source, "-o", binary], check=True)
    return binary


def traffic(trace: str) -> Traffic:
    sums: Counter[str] = Counter()
    for direction, is_box, arguments in COPY.findall(trace):
        if is_box:
            width, height, depth = map(int, BOX.findall(arguments)[0])
            sums[direction] += width * height * depth
        else:
            sums[direction] += int(SIZE.findall(arguments)[0])
    return sums["Write"], sums["Read"]


def measure(binary: Path, seeds: range) -> dict[int, Traffic]:
    """The CPU device is told to keep memory of its own. A program that crashes or hangs is left out."""
    environment = os.environ | {"SYCL_HOST_UNIFIED_MEMORY": "0", "SYCL_UR_TRACE": "2"}
    measured: dict[int, Traffic] = {}
    first = seeds.start
    while first < seeds.stop:
        trace = subprocess.run(
            ["timeout", "300", binary, str(first)],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        ).stdout.decode(errors="replace")
        pieces = re.split(r"@@ finished (\d+) @@", trace)
        for text, seed in zip(pieces[::2], pieces[1::2], strict=False):
            measured[int(seed)] = traffic(text)
        first += max(1, len(pieces) // 2)
    return measured


def judge(syclcheck: str, source: Path, truth: Traffic | None) -> tuple[str, str]:
    command = [syclcheck, "transfers", str(source), "--format", "json"]
    plan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    ours, most = (plan["upload_bytes"], plan["download_bytes"]), plan["functions"][0]["most_bytes"]
    if truth is None:
        return "not run", "it crashed or hung"
    if plan["exact"]:
        return "exact" if ours == truth else "wrong", f"planned {ours}, measured {truth}"
    if most is not None:
        return "bounded" if sum(truth) <= most else "wrong", f"at most {most}, measured {truth}"
    return "unknown", f"measured {truth}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("syclcheck")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="a folder to leave the programs in, as SEED.cpp")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        measured = measure(build(folder, seeds), seeds)
        (folder / "measured.json").write_text(json.dumps(measured))
        for seed in seeds:
            verdict, detail = judge(options.syclcheck, folder / f"{seed}.cpp", measured.get(seed))
            verdicts[verdict] += 1
            if verdict not in ("exact", "bounded"):
                print(f"seed {seed}: {verdict}: {detail}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(verdicts["wrong"] > 0 or verdicts["exact"] < len(seeds) / 2)


if __name__ == "__main__":
    sys.exit(main())
