#!/usr/bin/env python3
"""Measure the language server: edit-to-diagnostics beside clangd, on a large file, and memory.

Run it through .ci/bench-lsp, which supplies DPC++'s clangd. Needs Linux, for /proc.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

SAMPLE = Path(__file__).resolve().parent.parent / "editors" / "sample" / "scale.cpp"
WARM_UP_EDITS = 3
OPEN_FILES = 50
FUNCTION_HEAD = re.compile(r"^\w.*\) (try )?\{\n", re.MULTILINE)


class Time(NamedTuple):
    """In milliseconds. The server's processor time depends less on the machine's other work."""

    wall: float
    processor: float


class Editor:
    """One open document, in whose last function each edit rewrites one line."""

    def __init__(self, process: subprocess.Popen[bytes], file: Path) -> None:
        assert process.stdin and process.stdout
        self.process_id = process.pid
        self.to_server: IO[bytes] = process.stdin
        self.from_server: IO[bytes] = process.stdout
        self.uri = file.as_uri()
        text = file.read_text(errors="replace")
        heads = [head.end() for head in FUNCTION_HEAD.finditer(text)]
        at = heads[-1] if heads else len(text)
        self.text = f"{text[:at]}\n\n{text[at:]}"
        self.line = text[:at].count("\n") + 1
        self.first_answer = Time(0, 0)
        self.last_line = ""
        self.version = 0

    def start(self, root: Path) -> None:
        self.send("initialize", {"rootUri": root.as_uri(), "capabilities": {}}, id=1)
        while self.receive().get("id") != 1:
            pass
        self.send("initialized", {})
        item = {"uri": self.uri, "languageId": "cpp", "version": 0, "text": self.text}
        start = self.clocks()
        self.send("textDocument/didOpen", {"textDocument": item})
        diagnostics = self.diagnostics()
        self.first_answer = self.time_since(start)
        for found in diagnostics:
            if found["severity"] == 1 and found.get("source") != "syclcheck":
                raise SystemExit(f"the peer can't compile the file: {found['message']}")
        for _ in range(WARM_UP_EDITS):
            self.edit()

    def send(self, method: str, params: object, **more: int) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        body = json.dumps(message).encode()
        self.to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.to_server.flush()

    def receive(self) -> dict[str, Any]:
        length = 0
        while header := self.from_server.readline().strip():
            if header.startswith(b"Content-Length:"):
                length = int(header.split(b":")[1])
        if not length:
            raise SystemExit("the server has ended")
        return dict(json.loads(self.from_server.read(length)))

    def diagnostics(self) -> list[dict[str, Any]]:
        while True:
            params = self.receive().get("params") or {}
            if params.get("uri") == self.uri and params.get("version") == self.version:
                return list(params["diagnostics"])

    def edit(self, names: int | None = None) -> Time:
        """From an edit to its diagnostics. It declares a new name, or one of a few `names`."""
        self.version += 1
        old = {
            "start": {"line": self.line, "character": 0},
            "end": {"line": self.line, "character": len(self.last_line)},
        }
        number = self.version % names if names else self.version
        self.last_line = f"int edit_{number} = {number};"
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": old, "text": self.last_line}],
            # Or clangd would first wait for more edits.
            "wantDiagnostics": True,
        }
        start = self.clocks()
        self.send("textDocument/didChange", params)
        self.diagnostics()
        return self.time_since(start)

    def time_since(self, start: Time) -> Time:
        end = self.clocks()
        return Time(end.wall - start.wall, end.processor - start.processor)

    def open_and_close(self, files: list[Path]) -> tuple[float, float]:
        """The memory with all the files open, and after they are closed."""
        for file in files:
            text = file.read_text(errors="replace")
            item = {"uri": file.as_uri(), "languageId": "cpp", "version": 0}
            self.send("textDocument/didOpen", {"textDocument": {**item, "text": text}})
            while (self.receive().get("params") or {}).get("uri") != file.as_uri():
                pass
        while_open = self.resident_mib()
        for file in files:
            self.send("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
        time.sleep(3)
        return while_open, self.resident_mib()

    def clocks(self) -> Time:
        # What clock_getcpuclockid() returns, which Python lacks.
        server_clock = (~self.process_id << 3) | 2
        return Time(time.perf_counter() * 1000, time.clock_gettime(server_clock) * 1000)

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process_id}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def editing(command: list[str], file: Path, root: Path) -> Iterator[Editor]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=root) as process:
        try:
            editor = Editor(process, file)
            editor.start(root)
            yield editor
        finally:
            process.kill()


def summary(times: list[Time]) -> str:
    def figures(values: list[float]) -> str:
        p95 = sorted(values)[math.ceil(len(values) * 0.95) - 1]
        return f"median {statistics.median(values):.2f} ms, p95 {p95:.2f} ms"

    wall, processor = map(list, zip(*times))
    return f"{len(times)} edits: wall {figures(wall)}; processor {figures(processor)}"


def medians(times: list[Time]) -> Time:
    return Time(*map(statistics.median, zip(*times)))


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
        first = editor.first_answer.processor
        share = medians(times).processor / first
        print(f"{file.name}: an edit takes {share:.2f} of the first {first:.0f} ms")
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
