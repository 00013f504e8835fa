"""Seeded random SYCL kernels, with every kind of capture. They are only compiled."""

import random
import string

PRELUDE = """#include <sycl/sycl.hpp>
#include <complex>
#include <optional>
#include <string_view>
namespace experimental = sycl::ext::oneapi::experimental;
enum Plain { plain };
enum class Small : signed char { small };
enum class Wide : unsigned long { wide };
enum class Flag : bool { flag };
template <class T> T make();
template <class T> int by_value(T) { return 0; }
template <class T> int by_reference(const T &) { return 0; }
template <int N> class K;
"""
SCALARS = ["char", "unsigned char", "short", "int", "long", "float", "double", "bool", "std::uint16_t", "size_t", "wchar_t",
           "char16_t", "std::byte", "sycl::byte", "sycl::opencl::cl_uchar", "Plain", "Small", "Wide", "Flag",
           "sycl::memory_order", "sycl::addressing_mode"]
VALUES = [*SCALARS, "int *", "const float *", "void *", "sycl::half", "sycl::ext::oneapi::bfloat16", "sycl::float3",
          "sycl::marray<short, 3>", "sycl::vec<char, 8>", "sycl::vec<std::byte, 3>", "sycl::range<2>", "sycl::id<3>",
          "sycl::global_ptr<int>", "sycl::span<int>", "sycl::span<int, 4>", "sycl::image_sampler",
          "experimental::sampled_image_handle", "std::array<char, 5>", "std::array<std::byte, 3>", "std::array<sycl::half, 1>",
          "std::complex<float>", "std::pair<char, int>", "std::pair<long, char>", "std::optional<short>", "std::string_view"]
ACCESSORS = ["sycl::accessor<int>", "sycl::accessor<float, 2, sycl::access_mode::read>", "sycl::local_accessor<int, 3>",
             "sycl::accessor<sycl::int4, 2, sycl::access_mode::read, sycl::target::image>",
             "sycl::accessor<sycl::float4, 3, sycl::access_mode::discard_write, sycl::target::image>",
             "sycl::accessor<sycl::uint4, 1, sycl::access_mode::write, sycl::target::image_array>"]
# An ESIMD kernel can hold none of these.
OTHER_SPECIALS = ["sycl::sampler", "experimental::work_group_memory<int>", "experimental::work_group_memory<short[]>",
                  "experimental::work_group_memory<float[2][3]>", "experimental::dynamic_work_group_memory<int[]>",
                  "experimental::dynamic_local_accessor<char, 2>"]
CONSTANTS = ["const int {} = 3;", "constexpr float {} = 2;", "const int {} = n;", "const double {} = 1;",
             "constexpr std::byte {}{{2}};", "const auto {} = sycl::filtering_mode::linear;"]
USES = ["out[0] = by_value({0}) + by_reference({1});", "out[{i}] = by_reference({0}) + by_value({1});",
        "if (by_value({0})) out[1] = sizeof({1});", "out[{i}] = [&] {{ return by_value({0}); }}() + by_value({1});",
        "{{ auto copy = {0}; const auto &view = {1}; }}", "{{ int {0} = 1; out[2] = {0}; }}",
        "for (int k = 0; k < by_value({0}); ++k) out[k] = by_reference({1});"]
# Whether a constant `c` is captured depends on how the library takes it, beside an `x` of each type.
ARITHMETIC = ["x * c", "c + x", "x < c", "y += c", "y = c"]
BESIDE = {"sycl::float4": [*ARITHMETIC, "sycl::float4(c)", "sycl::vec<float, 2>(c, c)", "sycl::vec<float, 1>(c)", "y[0] = c"],
          "sycl::int2": [*ARITHMETIC, "y = {(int)c, (int)c}"], "sycl::half4": ARITHMETIC,
          "sycl::marray<float, 2>": [*ARITHMETIC, "sycl::marray<float, 2>(c)"],
          "sycl::half": [*ARITHMETIC, "sycl::half(c)", "static_cast<sycl::half>(c)", "by_value<sycl::half>(c)"],
          "sycl::ext::oneapi::bfloat16": ARITHMETIC, "std::complex<float>": ["y *= c", "y = c"],
          "sycl::id<2>": ["y += c", "sycl::id<2>(c, c)"], "experimental::annotated_ptr<int>": ["*x = c", "x[0] + c"],
          "experimental::work_group_memory<int>": ["x = c", "x + c"], "sycl::accessor<float, 0>": ["x = c", "x * c"]}
NUMBERS = ["short", "int", "unsigned", "long", "size_t", "float", "double"]
HANDLERS = ["", ", sycl::kernel_handler", ", auto"]


class Writer:
    """Writes one kernel, with the structs that it holds."""

    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.structs: list[str] = []

    def program(self) -> str:
        form, specials = self.random.choices(
            [(self.launched_lambda, ACCESSORS + OTHER_SPECIALS), (self.esimd, ACCESSORS), (self.free_function, []),
             (self.constant_operand, [])], [5, 1, 1, 3])[0]
        return "".join(self.struct(specials) for _ in range(self.random.randint(0, 3))) + form()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def names(self, least: int, most: int) -> list[str]:
        """LLVM numbers the parameters that share a name, so none ends in a digit."""
        return list(string.ascii_uppercase[:self.random.randint(least, most)])

    def any_type(self, specials: list[str]) -> str:
        pools = [VALUES, self.structs or VALUES, specials]
        return self.random.choice(self.random.choices(pools, [3, 2, 2])[0])

    def struct(self, specials: list[str]) -> str:
        """Of values, earlier structs and special classes."""
        name = f"S{self.seed}_{len(self.structs)}"
        base = f" : {self.random.choice(self.structs)}" if self.structs and self.chance(0.3) else ""
        members = []
        for letter in self.names(0, 4):
            kind = self.random.choice(specials if specials and self.chance(0.1) else VALUES + 3 * self.structs)
            bound = f"[{self.random.randint(1, 3)}]" if self.chance(0.2) else ""
            default = "{}" if kind in SCALARS and self.chance(0.2) else ""
            members.append(f"{kind} {name.lower()}{letter}{bound}{default};")
        self.structs.append(name)
        return f"struct {'alignas(64) ' * self.chance(0.05)}{name}{base} {{ {' '.join(members)} }};\n"

    def launched_lambda(self) -> str:
        rng, seed, is_template = self.random, self.seed, self.chance(0.3)
        variables = [f"v{letter}" for letter in self.names(2, 6)]
        text = f"{'template <int N> ' * is_template}void f{seed}(sycl::queue &q, int *out, int n) {{\n"
        for name in variables:
            plain = f"auto {name} = make<{self.any_type(ACCESSORS + OTHER_SPECIALS)}>();"
            text += f"  {rng.choice(CONSTANTS).format(name) if self.chance(0.35) else plain}\n"
        uses = (rng.choice(USES).format(*rng.sample(variables, 2), i="i.get_global_id(0)") for _ in range(rng.randint(1, 4)))
        explicit = f", own = {rng.choice(variables)}" if self.chance(0.2) else ""
        parameters = f"{rng.choice(['auto', 'sycl::nd_item<1>'])} i{rng.choices(HANDLERS, [8, 1, 1])[0]}"
        text += f"  q.submit([&]({rng.choice(['auto', 'sycl::handler'])} &h) {{\n"
        text += f"    h.template parallel_for<K<{seed}>>(sycl::nd_range<1>(1, 1), [={explicit}]({parameters}) {{ {' '.join(uses)} }});\n"
        return text + "  });\n}\n" + f"void g{seed}(sycl::queue &q) {{ f{seed}<1>(q, nullptr, 1); }}\n" * is_template

    def constant_operand(self) -> str:
        kind = self.random.choice(list(BESIDE))
        kernel = f"[=] {{ auto y = x; (void)({self.random.choice(BESIDE[kind])}); }}"
        constant = f"constexpr {self.random.choice(NUMBERS)} c = 1;"
        return f"void f{self.seed}(sycl::handler &h, {kind} x) {{ {constant} h.single_task<K<{self.seed}>>({kernel}); }}\n"

    def esimd(self) -> str:
        names, seed = self.names(1, 4), self.seed
        declared = [f"{self.any_type(ACCESSORS)} {name}" for name in names]
        attribute = self.random.choice(["[[intel::sycl_explicit_simd]]", "__attribute__((sycl_explicit_simd))"])
        if self.chance(0.5):
            launch = f"h.single_task<K<{seed}>>([{', '.join(names)}]() {attribute} {{}});"
            return f"void f{seed}(sycl::handler &h, {', '.join(declared)}) {{ {launch} }}\n"
        functor = f"struct F{seed} {{ {'; '.join(declared)}; {attribute} void operator()() const {{}} }};\n"
        return f"{functor}void f{seed}(sycl::handler &h, F{seed} f) {{ h.single_task(f); }}\n"

    def free_function(self) -> str:
        parameters = ", ".join(f"{self.any_type(ACCESSORS[:3] + OTHER_SPECIALS[:4])} {name}" for name in self.names(0, 4))
        launch = self.random.choice(["single_task_kernel", "nd_range_kernel<2>"])
        function = f"SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((experimental::{launch})) void f{self.seed}_({parameters}) {{}}"
        return self.random.choice(["{}\n", "namespace n {{ {} }}\n", 'extern "C" {{ {} }}\n']).format(function)
