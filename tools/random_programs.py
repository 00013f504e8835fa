"""Seeded random SYCL programs that move buffers about."""

import random
from dataclasses import dataclass, replace

# The kernels are shared, so that hundreds of programs compile as fast as a few.
PRELUDE = """\
#include <sycl/sycl.hpp>
#include <cstdlib>
#include <memory>
#include <vector>
template <class A> struct Peek {
  A a;
  void operator()() const { auto first = *a.begin(); (void)first; }
};
template <class A> struct Poke {
  A a;
  void operator()() const { *a.begin() = 1; }
};
template <class B> struct Holder { B held; };
template <class B> B pass(B b) { return b; }
template <class B> void update(sycl::queue &q, B &b) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor a{b, h};
    h.single_task(Poke<decltype(a)>{a});
  });
}
"""
TAGS = ("read_only", "write_only", "read_write")
MODES = ("read", "write", "read_write", "discard_write", "discard_read_write")
ROW = 32
MAX_DEPTH = 3


@dataclass(frozen=True)
class Buffer:
    name: str
    element: str
    rows: int
    is_flat: bool
    is_part: bool = False

    def shape(self, kind: str, rows: int, columns: int) -> str:
        """A `range` or an `id` of so many rows."""
        if self.is_flat:
            return f"sycl::{kind}<1>({rows * ROW})"
        return f"sycl::{kind}<2>({rows}, {columns})"

    @property
    def spelled_type(self) -> str:
        return f"sycl::buffer<{self.element}, {1 if self.is_flat else 2}>"


class Writer:
    """Writes one program. All host memory is declared first, so that it outlives every command."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.memory: list[str] = []
        self.names = 0
        self.has_long_loop = False
        self.command_line: list[str] = []

    def program(self) -> str:
        body = self.scope([], 0)
        lines = ["sycl::queue q;", *self.memory, *body, "q.wait();", "return 0;"]
        return "\n".join(block("int main(int, char **)", lines)) + "\n"

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def vector(self, buffer: Buffer) -> str:
        name = self.name("host")
        self.memory.append(f"std::vector<{buffer.element}> {name}({buffer.rows * ROW});")
        return name

    def scope(self, outer: list[Buffer], depth: int) -> list[str]:
        buffers, lines = list(outer), []
        for _ in range(self.random.randint(1, 2)):
            element = self.random.choice(("int", "double"))
            buffer = Buffer(self.name("b"), element, self.random.randint(2, 40), self.chance(0.7))
            lines += self.construct(buffer)
            buffers.append(buffer)
            # DPC++ fails to upload for a sub-buffer of two dimensions.
            if buffer.is_flat and self.chance(0.2):
                part = Buffer(self.name("part"), element, 1, is_flat=True, is_part=True)
                bounds = f"{part.shape('id', 1, 0)}, {part.shape('range', 1, ROW)}"
                lines.append(f"{part.spelled_type} {part.name}({buffer.name}, {bounds});")
                buffers.append(part)
            if self.chance(0.3):
                line, handle = self.handle(buffer)
                lines.append(line)
                buffers.append(handle)
        return block("", lines + self.statements(buffers, depth, self.random.randint(2, 6)))

    def handle(self, buffer: Buffer) -> tuple[str, Buffer]:
        """Another way to the same storage."""
        name, spelled, source = self.name("same"), buffer.spelled_type, buffer.name
        kind = self.random.choice(("copy", "pass", "member", "vector", "pointer", "reinterpret"))
        if kind == "reinterpret":
            size = f"sycl::range<1>({buffer.rows * ROW})"
            line = f"auto {name} = {source}.reinterpret<{buffer.element}, 1>({size});"
            return line, replace(buffer, name=name, is_flat=True)
        line, expression = {
            "copy": (f"auto {name} = {source};", name),
            "pass": (f"auto {name} = pass({source});", name),
            "member": (f"Holder<{spelled}> {name}{{{source}}};", f"{name}.held"),
            "vector": (f"std::vector<{spelled}> {name}; {name}.push_back({source});", f"{name}[0]"),
            "pointer": (f"auto {name} = std::make_unique<{spelled}>({source});", f"(*{name})"),
        }[kind]
        return line, replace(buffer, name=expression)

    def construct(self, buffer: Buffer) -> list[str]:
        size, host = buffer.shape("range", buffer.rows, ROW), self.vector(buffer)
        forms = [
            f"{host}.data(), {size}",
            f"{host}.data(), {size}, {{sycl::property::buffer::use_host_ptr()}}",
            f"static_cast<const {buffer.element} *>({host}.data()), {size}",
            size,
            "shared",
        ]
        if buffer.is_flat:
            forms += [host, host, f"{host}.begin(), {host}.end()"]
        form = self.random.choice(forms)
        if form == "shared":
            owner, array = self.name("owner"), f"new {buffer.element}[{buffer.rows * ROW}]()"
            if self.chance(0.3):
                owner = f"std::shared_ptr<{buffer.element}[]>({array})"
            else:
                self.memory.append(f"std::shared_ptr<{buffer.element}[]> {owner}({array});")
            form = f"{owner}, {size}"
        return [f"{buffer.spelled_type} {buffer.name}({form});"]

    def statements(self, buffers: list[Buffer], depth: int, count: int) -> list[str]:
        lines: list[str] = []
        for _ in range(count):
            if depth < MAX_DEPTH and self.chance(0.25):
                lines += self.compound(buffers, depth + 1)
            else:
                lines += self.simple(buffers)
        return lines

    def compound(self, buffers: list[Buffer], depth: int) -> list[str]:
        def body() -> list[str]:
            if self.chance(0.25):
                return self.scope(buffers, depth)
            return self.statements(buffers, depth, self.random.randint(1, 3))

        kind = self.random.choice(("loop", "loop", "long", "break", "scope", "lambda", "if"))
        if kind == "scope":
            return self.scope(buffers, depth)
        if kind == "lambda":
            name = self.name("step")
            return [*block(f"auto {name} = [&]", body(), ";"), f"{name}();", f"{name}();"]
        if kind == "if":
            return block("if (std::rand() % 2)", body()) + block("else", body())
        turns = self.random.randint(0, 3)
        if kind == "long" and not self.has_long_loop:
            self.has_long_loop, turns = True, self.random.randint(70, 90)
        counter, lines = self.name("i"), body()
        if kind == "break":
            jump = self.random.choice(("break", "continue"))
            lines += [f"if ({counter} == 1) {jump};", *self.simple(buffers)]
        return block(f"for (int {counter} = 0; {counter} < {turns}; ++{counter})", lines)

    def simple(self, buffers: list[Buffer]) -> list[str]:
        buffer = self.random.choice(buffers)
        kind = self.random.choices(
            ("kernel", "helper", "placeholder", "host", "task", "memory", "setting", "wait"),
            (30, 6, 4, 16, 5, 18, 9, 3),
        )[0]
        match kind:
            case "kernel":
                return self.kernel(buffer, buffers)
            case "helper":
                return [f"update(q, {buffer.name});"]
            case "placeholder":
                group = submit(["h.require(a);", "h.single_task(Poke<decltype(a)>{a});"])
                return block("", [f"sycl::accessor a{{{buffer.name}}};", *group])
            case "host":
                arguments = self.arguments(buffer, self.random.choice(TAGS))
                if self.chance(0.3):
                    return [f"{buffer.name}.get_host_access({arguments.removeprefix(', ')});"]
                return block("", [f"sycl::host_accessor a{{{buffer.name}{arguments}}};"])
            case "task":
                arguments = self.arguments(buffer, self.random.choice(TAGS) + "_host_task")
                accessor = f"sycl::accessor a{{{buffer.name}, h{arguments}}};"
                return submit([accessor, "h.host_task([=] { (void)a.size(); });"])
            case "memory":
                return self.memory_command(buffer, buffers)
            case "setting" if not buffer.is_part:
                settings = ("set_write_back(false)", "set_write_back(true)", "set_final_data(nullptr)")
                target = f"set_final_data({self.vector(buffer)}.data())"
                return [f"{buffer.name}.{self.random.choice((*settings, target, target))};"]
            case _:
                return ["q.wait();"]

    def arguments(self, buffer: Buffer, tag: str, whole: bool = False) -> str:
        """What follows an accessor's buffer and handler."""
        bounds = ""
        if not whole and buffer.rows > 1 and self.chance(0.25):
            rows = self.random.randint(1, buffer.rows - 1)
            columns = self.random.choice((ROW, ROW // 2))
            bounds = f", {buffer.shape('range', rows, columns)}, {buffer.shape('id', 1, 0)}"
        discards = not tag.startswith("read_only") and self.chance(0.3)
        return f"{bounds}, sycl::{tag}{', sycl::no_init' if discards else ''}"

    def accessor(self, name: str, buffer: Buffer, tag: str, whole: bool = False) -> str:
        return f"sycl::accessor {name}{{{buffer.name}, h{self.arguments(buffer, tag, whole)}}};"

    def kernel(self, buffer: Buffer, buffers: list[Buffer]) -> list[str]:
        if self.chance(0.25):
            mode = self.random.choice(MODES)
            lines = [f"auto a = {buffer.name}.get_access<sycl::access::mode::{mode}>(h);"]
        else:
            mode = self.random.choice(TAGS)
            lines = [self.accessor("a", buffer, mode)]
        for _ in range(self.random.choice((0, 0, 1, 2))):
            lines.append(self.accessor(self.name("more"), self.random.choice(buffers), self.random.choice(TAGS)))
        if self.chance(0.05):
            return submit(lines)
        functor = "Peek" if mode in ("read", "read_only") else "Poke"
        return submit([*lines, f"h.single_task({functor}<decltype(a)>{{a}});"])

    def memory_command(self, buffer: Buffer, buffers: list[Buffer]) -> list[str]:
        kind = self.random.choice(("fill", "in", "out", "update", "device"))
        if kind == "fill":
            return submit([self.accessor("a", buffer, "write_only"), f"h.fill(a, {buffer.element}(1));"])
        if kind == "update":
            # DPC++ may crash on `update_host` with `no_init`.
            accessor = self.accessor("a", buffer, self.random.choice(TAGS))
            return submit([accessor.replace(", sycl::no_init", ""), "h.update_host(a);"])
        if kind == "in":
            return submit([self.accessor("a", buffer, "write_only"), f"h.copy({self.vector(buffer)}.data(), a);"])
        source = self.accessor("a", buffer, "read_only")
        alike = [other for other in buffers if other.spelled_type == buffer.spelled_type]
        larger = [other for other in alike if other.rows > buffer.rows and not buffer.is_part]
        if kind == "device" and larger:
            target = self.accessor("to", self.random.choice(larger), "write_only", whole=True)
            return submit([source, target, "h.copy(a, to);"])
        return submit([source, f"h.copy(a, {self.vector(buffer)}.data());"])


def block(head: str, lines: list[str], tail: str = "") -> list[str]:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), "}" + tail]


def submit(lines: list[str]) -> list[str]:
    return block("q.submit([&](sycl::handler &h)", lines, ");")
