#!/usr/bin/env python3
"""Compare two syclcheck binaries on any folders: findings, sidecars, plans and graphs.

Prints the start of each difference, and exits with 1 if there is one.
"""

import argparse
import difflib
import hashlib
import itertools
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

PARTS = ("findings", "sidecars", "plans", "graphs")
SOURCES = {".cpp", ".cc", ".cxx", ".sycl"}


def calls(part: str, folder: Path) -> Iterator[list[str]]:
    """The command lines whose output makes up one part."""
    if part == "findings":
        yield [".", "-Weverything", "--format", "json"]
    elif part == "sidecars":
        yield ["metadata", ".", "-w", "-Wno-layout"]
    elif part == "graphs":
        yield ["graph", "."]
    else:
        for path in sorted(folder.rglob("*")):
            text = path.read_bytes() if path.suffix in SOURCES and path.is_file() else b""
            if b"main" in text and b"sycl" in text:
                yield ["transfers", str(path.relative_to(folder)), "--format", "json"]


def output(binary: Path, folder: Path, call: list[str], kept: Path | None) -> list[str]:
    """What the binary prints. With `kept`, each binary answers a call only once."""
    stamp = binary.stat()
    key = json.dumps([str(binary), stamp.st_mtime_ns, stamp.st_size, str(folder), call])
    saved = kept / hashlib.sha256(key.encode()).hexdigest() if kept else None
    if saved and saved.exists():
        return saved.read_text().splitlines()
    done = subprocess.run([binary, *call], cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    text = f"exit status {done.returncode}\n{done.stdout}"
    if saved:
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(text)
    return text.splitlines()


def show_difference(before: list[str], after: list[str], most: int) -> None:
    first = next((at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), min(len(before), len(after)))
    # A diff of two whole dumps would take minutes.
    window = slice(max(first - 5, 0), first + 10 * most)
    print(*itertools.islice(difflib.unified_diff(before[window], after[window], lineterm=""), 3, most), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", choices=PARTS, action="append", help="compare this part alone; repeatable")
    parser.add_argument("--lines", type=int, default=30, help="how much of each difference to print")
    parser.add_argument("--keep", type=Path, help="a folder for the outputs of BEFORE, to reuse while the sources stay")
    options = parser.parse_args()
    differences = 0
    for folder, part in itertools.product(options.folders, options.only or PARTS):
        compared = different = 0
        for call in calls(part, folder):
            before = output(options.before.resolve(), folder.resolve(), call, options.keep)
            after = output(options.after.resolve(), folder.resolve(), call, None)
            compared += len(before)
            if before != after:
                different += 1
                print(f"{folder}: syclcheck {' '.join(call)}")
                show_difference(before, after, options.lines)
        print(f"{folder}: {part}: {compared} lines, {f'{different} outputs differ' if different else 'the same'}")
        differences += different
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
