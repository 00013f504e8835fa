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
from typing import NamedTuple

from random_usm_programs import PRELUDE, writer_for


class Traffic(NamedTuple):
    """Between host and device, the buffers' share of that, and all copies between pointers."""

    up: int
    down: int
    buffers_up: int
    buffers_down: int
    usm: int


# One compile and one process serve all programs, since both cost seconds.
DRIVER = """
int main(int, char **argv) {
  for (auto [seed, program, words] : programs) {
    if (seed < std::atoi(argv[1])) continue;
    optind = 0;
    words.push_back(nullptr);
    program(words.size() - 1, const_cast<char **>(words.data()));
    std::cout << std::flush;
    std::cerr << "@@ finished " + std::to_string(seed) + " @@" << std::endl;
  }
}
"""
PROGRAM = "struct Program { int seed; int (*run)(int, char **); std::vector<const char *> words; };\n"
CALL = re.compile(r"<--- ur(\w+)\((.*)")
SIZE = re.compile(r"\.size = (\d+)")
BOX = re.compile(r"\.width = (\d+), \.height = (\d+), \.depth = (\d+)")


def build(folder: Path, seeds: range) -> tuple[Path, dict[int, list[str]]]:
    """The binary that holds all the programs, and each one's command line."""
    parts, command_lines, rows = [PRELUDE, "#include <iostream>\n", PROGRAM], {}, []
    for seed in seeds:
        writer = writer_for(seed)
        program, command_lines[seed] = writer.program(), writer.command_line
        (folder / f"{seed}.cpp").write_text(f"// --args '{' '.join(writer.command_line)}'\n{PRELUDE}{program}")
        parts.append(f"namespace p{seed} {{\n{program}}}\n")
        words = ", ".join(map(json.dumps, ["program", *writer.command_line]))
        rows.append(f"{{{seed}, p{seed}::main, {{{words}}}}}")
    parts += [f"const Program programs[] = {{{', '.join(rows)}}};", DRIVER]
    source, binary = folder / "all.cpp", folder / "all"
    source.write_text("".join(parts))
    subprocess.run(["icpx", "-fsycl", "-w", "-O0", source, "-o", binary], check=True)
    return binary, command_lines


def address(arguments: str, name: str) -> int:
    """For a pointer that the call sets, the address that it was set to."""
    return int(re.findall(rf"\.{name} = (?:0x\w+ \()?(0x\w+)", arguments)[0], 16)


def traffic(trace: str) -> Traffic:
    """A queue's copy finds shared memory on the device."""
    sums: Counter[str] = Counter()
    on_device: dict[int, int] = {}
    for call, arguments in CALL.findall(trace):
        match call:
            case "EnqueueMemBufferWrite" | "EnqueueMemBufferRead":
                sums[call] += int(SIZE.findall(arguments)[0])
            case "EnqueueMemBufferWriteRect" | "EnqueueMemBufferReadRect":
                width, height, depth = map(int, BOX.findall(arguments)[0])
                sums[call.removesuffix("Rect")] += width * height * depth
            case "USMDeviceAlloc" | "USMSharedAlloc":
                on_device[address(arguments, "ppMem")] = int(SIZE.findall(arguments)[-1])
            case "USMFree":
                on_device.pop(address(arguments, "pMem"), None)
            case "EnqueueUSMMemcpy":
                source, target = (
                    any(0 <= address(arguments, end) - start < size for start, size in on_device.items())
                    for end in ("pSrc", "pDst")
                )
                sums["within" if source == target else "up" if target else "down"] += int(SIZE.findall(arguments)[0])
    up, down = sums["EnqueueMemBufferWrite"], sums["EnqueueMemBufferRead"]
    return Traffic(up + sums["up"], down + sums["down"], up, down, sums["up"] + sums["down"] + sums["within"])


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


def judge(syclcheck: str, source: Path, command_line: list[str], truth: Traffic | None) -> tuple[str, str]:
    command = [syclcheck, "transfers", str(source), "--format", "json", "--args", " ".join(command_line)]
    plan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    if truth is None:
        return "not run", "it crashed or hung"
    keys = ("upload_bytes", "download_bytes")
    claims = [(share[key], share[f"least_{key}"]) for share in (plan, plan["buffers"]) for key in keys]
    claims.append((plan["usm"]["bytes"], plan["usm"]["least_bytes"]))
    most = plan["most_bytes"]
    holds = all(exact in (None, real) and least <= real for (exact, least), real in zip(claims, truth, strict=True))
    detail = f"planned (exact, least) {claims} and at most {most}, measured {truth}"
    if not holds or most is not None and truth.up + truth.down > most:
        return "wrong", detail
    if any(not event["kind_proved"] for event in plan["events"]):
        return "wrong", "a copy has no direction"
    if plan["exact"] and plan["usm"]["exact"]:
        return "exact", detail
    return "unknown" if most is None else "bounded", detail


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
        binary, command_lines = build(folder, seeds)
        measured = measure(binary, seeds)
        (folder / "measured.json").write_text(json.dumps(measured))
        for seed in seeds:
            verdict, detail = judge(options.syclcheck, folder / f"{seed}.cpp", command_lines[seed], measured.get(seed))
            verdicts[verdict] += 1
            if verdict not in ("exact", "bounded"):
                print(f"seed {seed}: {verdict}: {detail}")
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(verdicts["wrong"] > 0 or verdicts["exact"] < len(seeds) / 2)


if __name__ == "__main__":
    sys.exit(main())
