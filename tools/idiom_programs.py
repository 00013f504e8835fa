"""Correct SYCL programs that hide what they do behind the idioms in idioms/. docs/testing.md has the format."""

import random
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

IDIOMS = Path(__file__).parent / "idioms"
PLAIN = "plain"
HEADERS = """sycl/sycl.hpp algorithm any array atomic charconv cmath cstdarg cstdint cstdio cstdlib cstring cwchar deque
functional future iterator list map memory memory_resource mutex numeric optional queue set sstream stack stdexcept
string string_view thread tuple unordered_map unordered_set utility valarray variant vector"""
PRELUDE = """\
constexpr size_t N = 64;
constexpr int V = {value};
static void show(int value) {{ std::printf("{name} shows %d\\n", value); }}
struct Add {{
  int *sum, *step;
  void operator()(sycl::id<1> i) const {{ sum[i] += step[i]; }}
}};
"""
# Idioms that use further idioms get plain ones below this depth.
MAX_DEPTH = 4
SLOT = re.compile(r"«([a-z-]*)")

Choose = Callable[[str, int], str]
"""The name of an idiom, for its kind and the depth of its slot."""


def read_kind(path: Path) -> dict[str, str]:
    _, *parts = re.split(r"^=== (\S+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {name: text.rstrip() for name, text in zip(parts[::2], parts[1::2], strict=True)}


KINDS = {path.stem: read_kind(path) for path in sorted(IDIOMS.glob("*.txt"))}


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    idioms: frozenset[str]
    """As KIND/NAME, without the plain ones."""
    shows: list[int]


def closing_mark(text: str, start: int) -> int:
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] == "«") - (text[at] == "»")
        if depth == 0:
            return at
    raise ValueError(f"a slot is not closed in:\n{text}")


class Writer:
    """Writes one program."""

    def __init__(self, choose: Choose) -> None:
        self.choose = choose
        self.includes: list[str] = []
        self.declarations: list[str] = []
        self.idioms: set[str] = set()
        self.instances = 0

    def program(self, name: str, value: int, scenes: int) -> Program:
        main = self.expand("\n".join(["sycl::queue q;", *["«frame «scene»»"] * scenes, "return 0;"]), "", 0)
        lines = [
            f"// idioms: {' '.join(sorted(self.idioms))}",
            *(f"#include <{header}>" for header in HEADERS.split()),
            *dict.fromkeys(self.includes),
            PRELUDE.format(name=name, value=value),
            *self.declarations,
            f"int main() {{\n{textwrap.indent(main, '  ')}\n}}\n",
        ]
        return Program(name, "\n".join(lines), frozenset(self.idioms), [value + 2] * scenes)

    def instance(self, kind: str, body: str, depth: int) -> str:
        name = self.choose(kind, depth)
        if name != PLAIN:
            self.idioms.add(f"{kind}/{name}")
        self.instances += 1
        lines = KINDS[kind][name].replace("@", f"_{self.instances}").splitlines()
        self.includes += [line for line in lines if line.startswith("#include")]
        if outer := [line[1:] for line in lines if line.startswith("^")]:
            declarations = self.expand("\n".join(outer), body, depth + 1)
            self.declarations.append(declarations)
        inner = [line for line in lines if not line.startswith(("^", "#include"))]
        return self.expand("\n".join(inner), body, depth + 1)

    def expand(self, text: str, body: str, depth: int) -> str:
        """Fills each slot of the text, and puts the body where it has an empty one."""
        done = ""
        while slot := SLOT.search(text):
            end = closing_mark(text, slot.start())
            filling = body
            if slot[1]:
                inside = textwrap.dedent(text[slot.end() : end]).strip()
                filling = self.instance(slot[1], self.expand(inside, body, depth), depth)
            done += text[: slot.start()]
            line = done.rpartition("\n")[2]
            done += filling.replace("\n", "\n" + line[: len(line) - len(line.lstrip())])
            text = text[end + 1 :]
        return done + text


def random_program(seed: int) -> Program:
    chance = random.Random(seed)
    # Where all is hidden, nothing is known, and so nothing can be said wrongly.
    hidden_share = chance.choice((0.2, 0.4, 0.7))

    def choose(kind: str, depth: int) -> str:
        is_hidden = kind in ("scene", "special", "configuration") or chance.random() < hidden_share
        return chance.choice(list(KINDS[kind])) if is_hidden and depth < MAX_DEPTH else PLAIN

    return Writer(choose).program(f"seed_{seed}", 33 + seed % 60, chance.choice((1, 1, 2, 3)))


def routes(kind: str, name: str, passed: tuple[str, ...] = ()) -> Iterator[dict[str, str]]:
    """The choices that lead to an idiom: from each scene that has a slot for it, or else through other idioms."""
    if kind in ("scene", "frame"):
        yield {"scene": "wasted-upload", kind: name}
        return
    slot = re.compile(rf"«{kind}(?![a-z-])")
    for outer in sorted(KINDS.keys() - {kind, *passed}, key=lambda outer: (outer != "scene", outer)):
        users = [user for user, text in KINDS[outer].items() if slot.search(text)]
        for user in users:
            yield from (route | {kind: name} for route in routes(outer, user, (*passed, kind)))
        if users:
            return


def single_program(choices: dict[str, str], name: str, value: int) -> Program:
    depths: dict[str, int] = {}

    def choose(kind: str, depth: int) -> str:
        return choices.get(kind, PLAIN) if depth <= depths.setdefault(kind, depth) else PLAIN

    return Writer(choose).program(name, value, 1)


def single_programs() -> dict[str, list[Program]]:
    """For each idiom, the programs in which all else is as plain as can be."""
    programs: dict[str, list[Program]] = {}
    for kind, idioms in KINDS.items():
        for position, name in enumerate(idioms):
            if name != PLAIN or kind in ("special", "configuration"):
                stem = f"{kind}_{name}".replace("-", "_")
                programs[f"{kind}/{name}"] = [
                    single_program(route, f"{stem}_{number}", 33 + position)
                    for number, route in enumerate(routes(kind, name))
                ]
    return programs
