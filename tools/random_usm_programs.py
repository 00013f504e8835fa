"""Seeded random SYCL programs that copy USM about, with sizes from their command line."""

from dataclasses import dataclass

from random_programs import PRELUDE as BUFFER_PRELUDE
from random_programs import Buffer, Writer, block, submit

PRELUDE = (
    BUFFER_PRELUDE
    + """\
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <string>
#include <unistd.h>
struct Set {
  int *p;
  void operator()() const { *p = 1; }
};
struct Mirror {
  Mirror(sycl::queue &q, size_t n) : q(q), host(n), device(sycl::malloc_device<int>(n, q)) {}
  ~Mirror() { sycl::free(device, q); }
  void push() { q.copy(host.data(), device, host.size()).wait(); }
  void pull() { q.copy(device, host.data(), host.size()).wait(); }
  sycl::queue &q;
  std::vector<int> host;
  int *device;
};
template <class T> void transfer(sycl::queue &q, T *to, const T *from, size_t n) {
  q.memcpy(to, from, n * sizeof(T)).wait();
}
"""
)
# Each allocation holds so many elements, and no copy is longer than half of them.
CAPACITY = 4096
PARSERS = (
    "std::atoi({})",
    "std::atol({})",
    "std::stoi({})",
    "std::stoul(std::string({}))",
    "std::strtol({}, nullptr, 10)",
    "static_cast<int>(std::atof({}))",
)
SIZES = ("n", "n + 3", "2 * n", "n * turns + 1", "(n + 15) / 16 * 16", "n % 7 + 1", "std::min(n, 20)", "12")


@dataclass(frozen=True)
class Memory:
    pointer: str
    kind: str


class UsmWriter(Writer):
    """Some programs have buffers too. Each copy is waited for, so that none races with a free."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.pool: list[Memory] = []
        self.ending: list[str] = []
        self.counters: list[str] = []
        self.has_buffers = self.chance(0.25)

    def program(self) -> str:
        start = self.read_command_line()
        for kind in ("device", "device", "plain", "plain", *self.random.sample(("host", "shared", "device"), 2)):
            self.allocate(kind)
        self.memory.append("Mirror mirror(q, n);")
        body = self.scope([], 0)
        lines = ["sycl::queue q;", *start, *self.memory, *body, "q.wait();", *self.ending, "return 0;"]
        return "\n".join(block("int main(int argc, char **argv)", lines)) + "\n"

    def read_command_line(self) -> list[str]:
        n, turns = str(self.random.randint(1, 200)), str(self.random.randint(0, 4))
        parse = self.random.choice(PARSERS).format
        style = self.random.choice(("positions", "sscanf", "stream", "getopt", "words"))
        lines = ["int n = 5, turns = 1;"]
        if style in ("getopt", "words"):
            self.command_line = ["-n", n, *(["-t", turns] if self.chance(0.7) else [])]
        else:
            self.command_line = [n, turns]
            lines.append("if (argc != 3) return 1;")
        match style:
            case "positions":
                return [*lines, f"n = {parse('argv[1]')};", f"turns = {parse('argv[2]')};"]
            case "sscanf":
                return [*lines, 'std::sscanf(argv[1], "%d", &n);', 'std::sscanf(argv[2], "%i", &turns);']
            case "stream":
                return [*lines, "std::istringstream(argv[1]) >> n;", f"turns = {parse('argv[2]')};"]
            case "getopt":
                cases = [f"case 'n': n = {parse('optarg')}; break;", f"case 't': turns = {parse('optarg')}; break;"]
                head = 'for (int c; (c = getopt(argc, argv, "n:t:")) != -1;)'
                return lines + block(head, block("switch (c)", [*cases, "default: return 1;"]))
            case _:
                tests = [
                    f'if (!std::strcmp(argv[i], "-n")) n = {parse("argv[++i]")};',
                    f'else if (std::string(argv[i]) == "-t") turns = {parse("argv[++i]")};',
                ]
                return lines + block("for (int i = 1; i < argc; ++i)", tests)

    def allocate(self, kind: str) -> None:
        name = self.name(kind)
        usm = f"sycl::free({name}, q);"
        forms = [
            (f"int *{name} = sycl::malloc_{kind}<int>({CAPACITY}, q);", name, usm),
            (f"auto {name} = (int *)sycl::malloc({CAPACITY} * sizeof(int), q, sycl::usm::alloc::{kind});", name, usm),
            (f"auto {name} = sycl::aligned_alloc_{kind}<int>(64, {CAPACITY}, q);", name, usm),
        ]
        if kind == "plain":
            forms = [
                (f"std::vector<int> {name}({CAPACITY});", f"{name}.data()", ""),
                (f"int {name}[{CAPACITY}] = {{}};", f"&{name}[0]", ""),
                (f"auto {name} = std::make_unique<int[]>({CAPACITY});", f"{name}.get()", ""),
                (f"int *{name} = (int *)std::calloc({CAPACITY}, sizeof(int));", name, f"std::free({name});"),
            ]
        line, pointer, release = self.random.choice(forms)
        self.memory.append(line)
        self.ending += [release] if release else []
        self.pool.append(Memory(pointer, kind))

    def scope(self, outer: list[Buffer], depth: int) -> list[str]:
        if self.has_buffers:
            return super().scope(outer, depth)
        return block("", self.statements(outer, depth, self.random.randint(3, 7)))

    def compound(self, buffers: list[Buffer], depth: int) -> list[str]:
        if self.chance(0.35):
            return super().compound(buffers, depth)
        if self.chance(0.3):
            test = self.random.choice(("n > 100", "turns", *(f"{counter} % 3 == 1" for counter in self.counters)))
            return block(f"if ({test})", self.statements(buffers, depth, 2))
        counter = self.name("i")
        heads = [
            f"for (int {counter} = 0; {counter} < turns; ++{counter})",
            f"for (int {counter} = turns; {counter} > 0; --{counter})",
            f"for (int {counter} = 1; {counter} <= n; {counter} *= 4)",
        ]
        if not self.has_long_loop:
            self.has_long_loop = True
            heads += [f"for (int {counter} = 0; {counter} < n; {counter} += 2)"] * 3
        self.counters.append(counter)
        lines = self.statements(buffers, depth, self.random.randint(1, 3))
        self.counters.pop()
        return block(self.random.choice(heads), lines)

    def simple(self, buffers: list[Buffer]) -> list[str]:
        if buffers and self.chance(0.4):
            return super().simple(buffers)
        kind = self.random.choices(("copy", "mirror", "kernel", "fill", "host"), (12, 2, 3, 2, 2))[0]
        on_device = self.random.choice([it for it in self.pool if it.kind in ("device", "shared")]).pointer
        match kind:
            case "copy":
                return self.copy()
            case "mirror":
                return [f"mirror.{self.random.choice(('push', 'pull'))}();"]
            case "kernel":
                return [f"q.single_task(Set{{{on_device}}}).wait();"]
            case "fill":
                call = self.random.choice(("fill({}, 1, n)", "memset({}, 0, n)"))
                return [f"q.{call.format(on_device)}.wait();"]
            case _:
                on_host = self.random.choice([it for it in self.pool if it.kind != "device"]).pointer
                return [f"({on_host})[1] = 2;"]

    def copy(self) -> list[str]:
        source, target = (it.pointer for it in self.random.sample(self.pool, 2))
        if self.chance(0.3):
            target = f"{target} + n"
        size = self.random.choice((*SIZES, *(f"{counter} + 1" for counter in self.counters * 2)))
        return self.random.choice(
            (
                [f"q.memcpy({target}, {source}, ({size}) * sizeof(int)).wait();"],
                [f"q.copy({source}, {target}, {size}).wait();"],
                [f"transfer(q, {target}, {source}, {size});"],
                [*submit([f"h.memcpy({target}, {source}, {size});"]), "q.wait();"],
            )
        )


def writer_for(seed: int) -> Writer:
    """Odd seeds give programs with USM."""
    return UsmWriter(seed) if seed % 2 else Writer(seed)
