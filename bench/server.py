#!/usr/bin/env python3
"""Measure the language server: edit-to-diagnostics beside clangd, on a large file, and memory.

Run it through .ci/bench-lsp, which supplies DPC++'s clangd.
"""

from __future__ import annotations

import argparse
import math
import os
import statistics
import tempfile
from pathlib import Path

from editor import Time, editing, medians

SAMPLE = Path(__file__).resolve().parent.parent / "editors" / "sample" / "scale.cpp"
OPEN_FILES = 50


def summary(times: list[Time]) -> str:
    def figures(values: list[float]) -> str:
        p95 = sorted(values)[math.ceil(len(values) * 0.95) - 1]
        return f"median {statistics.median(values):.2f} ms, p95 {p95:.2f} ms"

    wall, processor = map(list, zip(*times))
    return f"{len(times)} edits: wall {figures(wall)}; processor {figures(processor)}"


def beside_clangd(server: list[str], clangd: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        file = root / SAMPLE.name
        file.write_text(SAMPLE.read_text())
        (root / "compile_flags.txt").write_text("-fsycl\n-std=c++17\n")
        peer = [
            str(clangd),
            "--log=error",
            "--background-index=false",
            "--clang-tidy=false",
        ]
        with editing(server, file, root) as ours, editing(peer, file, root) as theirs:
            # In turns, so that both meet the same load.
            pairs = [(ours.edit(), theirs.edit()) for _ in range(rounds)]
    our_times, their_times = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    wall, processor = (a / b for a, b in zip(medians(their_times), medians(our_times)))
    print(f"{SAMPLE.name}: syclcheck {summary(our_times)}")
    print(f"{SAMPLE.name}: clangd {summary(their_times)}")
    print(f"{SAMPLE.name}: {wall:.0f} times as fast, {processor:.0f} in processor time")


def latency(server: list[str], file: Path, edits: int) -> None:
    root = Path.cwd() if Path.cwd() in file.parents else file.parent
    with editing(server, file, root) as editor:
        times = [editor.edit() for _ in range(edits)]
        print(f"{file.name}: {summary(times)}, {editor.resident_mib():.1f} MiB")
    with editing(server, SAMPLE, root) as editor:
        files = sorted(file.parent.glob(f"*{file.suffix}"))[:OPEN_FILES]
        sizes = "{:.0f} MiB while open, {:.0f} MiB once closed"
        print(f"{len(files)} files: {sizes.format(*editor.open_and_close(files))}")


def memory(server: list[str], edits: int, names: int | None) -> None:
    sizes = []
    with editing(server, SAMPLE, SAMPLE.parent) as editor:
        for count in range(1, edits + 1):
            editor.edit(names)
            if count in (edits // 100, edits // 10, edits // 2, edits):
                sizes.append(f"{editor.resident_mib():.1f} MiB after {count} edits")
    print(f"{SAMPLE.name}, {names or 'ever new'} names: {', '.join(sizes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", type=Path, help="large files to take the p95 of"
    )
    parser.add_argument(
        "--syclcheck", type=Path, required=True, help="an optimised build"
    )
    parser.add_argument("--clangd", type=Path, required=True, help="DPC++'s clangd")
    parser.add_argument("--rounds", type=int, default=40, help="edits beside clangd")
    parser.add_argument(
        "--file-edits", type=int, default=200, help="edits of each large file"
    )
    parser.add_argument("--memory-edits", type=int, default=10_000)
    arguments = parser.parse_args()
    server = [str(arguments.syclcheck.resolve()), "lsp"]
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    beside_clangd(server, arguments.clangd, arguments.rounds)
    for file in arguments.files:
        latency(server, file.resolve(), arguments.file_edits)
    for names in (100, None):
        memory(server, arguments.memory_edits, names)


if __name__ == "__main__":
    main()
