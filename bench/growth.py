"""Programs that grow along one axis each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).with_name("program.cpp")
INCLUDES = "#include <sycl/sycl.hpp>\n#include <vector>\n"


@dataclass(frozen=True)
class Axis:
    name: str
    small: int
    files: Callable[[int], list[str]]
    kernels: Callable[[int], int]


def main_with(body: str) -> str:
    return (
        "int main() {\n  std::vector<int> data(1024);\n  sycl::queue q;\n"
        f"  sycl::buffer buf{{data}};\n{body}}}\n"
    )


def submit(value: object) -> str:
    return (
        "  q.submit([&](sycl::handler &h) {\n    sycl::accessor a{buf, h};\n"
        f"    h.parallel_for(1024, [=](sycl::id<1> i) {{ a[i] += {value}; }});\n  }});\n"
    )


def files(count: int) -> list[str]:
    # No two are alike, so that none is served from a cache.
    text = PROGRAM.read_text()
    return [text.replace("1024", str(1024 + number)) for number in range(count)]


def buffer_kernels(count: int) -> list[str]:
    return [INCLUDES + main_with("".join(map(submit, range(count))))]


def own_buffer_kernels(count: int) -> list[str]:
    blocks = (
        f"  {{\n  sycl::buffer buf{{data}};\n{submit(number)}  }}\n"
        for number in range(count)
    )
    start = "int main() {\n  std::vector<int> data(1024);\n  sycl::queue q;\n"
    return [f"{INCLUDES}{start}{''.join(blocks)}  return data[0];\n}}\n"]


def usm_kernels(count: int) -> list[str]:
    launches = (
        f"  int *p{number} = sycl::malloc_shared<int>(1024, q);\n"
        f"  q.parallel_for(1024, [=](sycl::id<1> i) {{ p{number}[i] = 1; }});\n"
        for number in range(count)
    )
    return [INCLUDES + main_with(f"{''.join(launches)}  q.wait();\n")]


def table(count: int) -> list[str]:
    numbers = "".join(f"{number * 7919 % 65521},\n" for number in range(count))
    literal = f"constexpr int table[] = {{\n{numbers}}};\n"
    return [INCLUDES + literal + main_with(submit("table[i]"))]


def call_chain(depth: int) -> list[str]:
    parameters = "(sycl::queue &q, sycl::buffer<int> &buf)"
    functions = [f"void f0{parameters} {{\n{submit(1)}}}\n"]
    functions += [
        f"void f{level + 1}{parameters} {{ f{level}(q, buf); }}\n"
        for level in range(depth)
    ]
    return [INCLUDES + "".join(functions) + main_with(f"  f{depth}(q, buf);\n")]


AXES = [
    Axis("files", 100, files, lambda count: count),
    Axis("kernels on one buffer", 500, buffer_kernels, lambda count: count),
    Axis("kernels with a buffer each", 500, own_buffer_kernels, lambda count: count),
    Axis("kernels with a pointer each", 500, usm_kernels, lambda count: count),
    Axis("numbers in a table", 20_000, table, lambda _: 1),
    Axis("calls in a chain", 200, call_chain, lambda _: 1),
]
