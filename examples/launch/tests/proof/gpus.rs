//! The `nvptx64` and `amdgcn` declarations equal Clang's for a CUDA or HIP kernel with the same
//! parameter types.

use std::fs;
use std::process::Command;

use syclcheck_codegen::{Emit, generate};

use crate::scratch;
use crate::toolchain::{self, Result};

const STRUCTS: &str = "
enum class Unit : unsigned char {};
enum class Switch : bool {};
struct Empty {};
struct Padded { char tag; double value; };
struct Pair { float x, y; };
struct Lone { short only; };
struct Nested : Empty { struct { double only[1]; } inner; };
struct Flag { bool only; };
struct alignas(8) Spaced { float only; };
struct Handle { int *only; };
struct Slice { int *start; int length; };
union Either { int integer; float real; };
";

/// Types that mean the same in SYCL and in CUDA.
const SHARED: &str = "bool,signed char,unsigned char,short,unsigned short,int,unsigned,long,\
    _Float16,float,double,Unit,Switch,Empty,Padded,Pair,Lone,Nested,Flag,Spaced,Handle,Slice,Either";

const TWINS: &str = "
#define GLOBAL __attribute__((opencl_global))
#define LOCAL __attribute__((opencl_local))
struct Half { _Float16 bits; };
struct alignas(16) Float4 { float lanes[4]; };
template <int N> struct Index { unsigned long extents[N]; };
";

/// A captured type, and the parameters that DPC++'s front end makes of it.
const LOWERED: [(&str, &str); 7] = [
    ("float *", "GLOBAL float *"),
    ("sycl::half", "Half"),
    ("sycl::float4", "Float4"),
    ("sycl::id<1>", "Index<1>"),
    ("sycl::range<3>", "Index<3>"),
    (
        "sycl::accessor<int, 1>",
        "GLOBAL int *,Index<1>,Index<1>,Index<1>",
    ),
    (
        "sycl::local_accessor<int, 2>",
        "LOCAL int *,Index<2>,Index<2>,Index<2>",
    ),
];

fn ours(target: &str) -> Result<Vec<String>> {
    let types = SHARED.split(',').chain(LOWERED.map(|pair| pair.0));
    let member = |(index, ty)| format!("{ty} m{index};\n");
    let members: String = types.enumerate().map(member).collect();
    let source = scratch(&format!("{target}.cpp"));
    let text = format!(
        "#include <sycl/sycl.hpp>\n{STRUCTS}struct K {{\n{members}void operator()() const {{}} }};\n\
         void f(sycl::queue &q, K k) {{ q.single_task(k); }}\n"
    );
    fs::write(&source, text)?;
    let (flags, output) = (["--target", target], source.with_extension("json"));
    let sidecar = toolchain::sidecar(&source.to_string_lossy(), &flags, &output)?;
    let code = generate(&sidecar, Emit::Llvm)?.strict()?.code;
    let parameter = |line: &str| Some(line.strip_prefix("  ")?.split(" %").next()?.to_owned());
    Ok(code.lines().filter_map(parameter).collect())
}

/// Clang's parameter types, with each struct as an array of bytes.
fn clangs(target: &str, flags: &str) -> Result<Vec<String>> {
    let lowered = LOWERED.iter().flat_map(|pair| pair.1.split(','));
    let types: Vec<_> = SHARED.split(',').chain(lowered).collect();
    let size = |(index, ty)| format!("__attribute__((device)) char size{index}[sizeof({ty})];\n");
    let sizes: String = types.iter().enumerate().map(size).collect();
    let (source, list) = (scratch(&format!("{target}.cu")), types.join(", "));
    let kernel = format!("__attribute__((global)) void k({list}) {{}}\n");
    fs::write(&source, format!("{STRUCTS}{TWINS}{sizes}{kernel}"))?;
    let mut clang = Command::new("clang-19");
    clang.args(flags.split(' ')).arg(source);
    clang.args("--cuda-device-only -nogpuinc -nogpulib -S -emit-llvm -o -".split(' '));
    let module = toolchain::run(&mut clang)?;

    let line = |start: &str| module.lines().find(|it| it.starts_with(start)).unwrap();
    let list = line("define ").split_once('(').unwrap().1;
    let spell = |(index, parameter): (usize, &str)| {
        let typed = parameter
            .rsplit_once(" %")
            .unwrap()
            .0
            .replace(" noundef", "");
        let Some((before, after)) = typed.split_once("(%") else {
            return typed;
        };
        let bytes = line(&format!("@size{index} ")).split(['[', ']']).nth(1);
        let after = after.split_once(')').unwrap().1;
        format!("{before}([{}]){after}", bytes.unwrap())
    };
    Ok(list.split(", ").enumerate().map(spell).collect())
}

#[test]
fn nvptx64_equals_cuda() -> Result<()> {
    assert_eq!(ours("nvptx64")?, clangs("nvptx64", "-x cuda")?);
    Ok(())
}

#[test]
fn amdgcn_equals_hip() -> Result<()> {
    let flags = "-x hip --offload-arch=gfx90a";
    assert_eq!(ours("amdgcn")?, clangs("amdgcn", flags)?);
    Ok(())
}
