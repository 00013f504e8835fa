"""A minimal editor that times a language server's answers. Needs Linux, for /proc."""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

WARM_UP_EDITS = 3
IDLE_SECONDS = 1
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

    def processor_until_idle(self) -> float:
        """The milliseconds that the server still works, as on the check after a preview."""
        start = last = self.clocks().processor
        while True:
            time.sleep(IDLE_SECONDS)
            now = self.clocks().processor
            # The server polls its files even when idle.
            if now - last < IDLE_SECONDS * 100:
                return now - start
            last = now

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


def medians(times: list[Time]) -> Time:
    return Time(*map(statistics.median, zip(*times)))
