//! Whatever the names, LLVM takes the declarations, and Rust's tools find no fault in the bindings.

use std::fs;
use std::process::Command;

use syclcheck_codegen::{Emit, Sidecar, generate};
use syclcheck_metadata::{
    AddressSpace, Class, Function, Kernel, Parameter, Properties, Role, Target,
};

use crate::scratch;
use crate::toolchain::{Result, run};

const NAMES: &[&str] = &[
    "",
    "_",
    "__a__b__",
    "7up",
    "self",
    "Self",
    "crate",
    "gen",
    "type",
    "foo",
    "FFT",
    "a_b_c",
    "A1",
    "Result",
    "Ok",
    "Some",
    "None",
    "Option",
    "Debug",
    "Vec",
    "ANY",
    "Copy",
    "std",
    "launch",
    "capture",
    "opencl3",
    "größe",
    "名前",
    "🦀",
    "a$b",
    "'a",
    "K<'\"', -1>",
    "a\nb\rc\td",
    "\u{202e}\u{2028}",
    "*/ /* \\",
    "`",
    "``",
    "```\npanic!()\n```",
    "<b>[link] a::b_c",
    " - item ",
    "%0 @f !0 ; {}",
];

fn parameters(name: &str, target: Target) -> Vec<Parameter> {
    let pointer = |role, space| Parameter::pointer(name, role, space, target);
    let value =
        |class, size, alignment| Parameter::value(name, Role::Capture, class, size, alignment);
    let mut data = pointer(Role::AccessorData, AddressSpace::GlobalDevice);
    (data.element_class, data.element_size) = (Some(Class::Aggregate), Some(1 << 20));
    (data.read_only, data.no_alias, data.buffer_location) = (true, true, i32::MAX);
    data.no_offset = Some(true);
    let mut all = data.into_accessor(3).to_vec();
    all.extend(pointer(Role::AccessorData, AddressSpace::Local).into_accessor(0));
    all.push(pointer(Role::Annotated, AddressSpace::Constant));
    all.extend([value(Class::Bool, 1, 1), value(Class::Float, 2, 2)]);
    all.extend([value(Class::Signed, 16, 16), value(Class::Aggregate, 24, 8)]);
    let mut properties = Properties::default();
    (properties.dwidth, properties.unaliased) = (Some(64), true);
    all[8].properties = Some(properties);
    all[12].pointer_offsets = Some(vec![0, 8, 16]);
    let mut constant = value(Class::Float, 8, 8);
    constant.constant = Some(std::f64::consts::PI.to_string());
    all.extend([constant, pointer(Role::LocalMemory, AddressSpace::Local)]);
    all.iter_mut()
        .for_each(|parameter| parameter.type_name = Some(name.into()));
    all
}

fn sidecar(target: Target) -> Sidecar {
    // Every length around the width at which rustfmt breaks a line.
    let long = (25..100).map(|length| "n".repeat(length));
    let names = NAMES.iter().map(|&name| name.to_owned()).chain(long);
    let mut kernels = Vec::new();
    for (index, name) in names.enumerate() {
        let all = parameters(&name, target);
        let stream = Parameter::stream(&name, AddressSpace::Global, target);
        let few = [Vec::new(), all[8..9].to_vec(), all[9..10].to_vec(), stream];
        let few = few[index % few.len()].clone();
        for (variant, parameters) in [all, few].into_iter().enumerate() {
            let mut kernel = Kernel::complete(parameters);
            kernel.name = (variant == 0).then(|| name.clone());
            (kernel.symbol, kernel.file) = (Some(format!("{variant}{name}")), name.clone());
            kernel.function = (index % 2 == 0).then(|| Function::new(&name, vec![name.clone()]));
            if index % 3 == 0 {
                (kernel.dimensions, kernel.required_sub_group_size) = (Some(3), Some(16));
                kernel.required_work_group_size = Some(vec![1024, 1, 2]);
            }
            kernels.push(kernel);
        }
        kernels.push(Kernel::incomplete(name));
    }
    Sidecar::new(target, kernels)
}

#[test]
fn llvm_accepts_the_declarations() -> Result<()> {
    for &target in Target::ALL {
        let generated = generate(&sidecar(target), Emit::Llvm)?;
        let (text, bitcode) = (scratch("awkward.ll"), scratch("awkward.bc"));
        fs::write(&text, generated.code)?;
        run(Command::new("llvm-as-15")
            .arg("-opaque-pointers")
            .arg(text)
            .arg("-o")
            .arg(&bitcode))?;
        let read_back = run(Command::new("llvm-dis-15")
            .args(["-opaque-pointers", "-o", "-"])
            .arg(bitcode))?;
        let declarations = read_back
            .matches("\ndeclare !kernel_arg_addr_space")
            .count();
        assert_eq!(declarations, 2 * generated.left_out.len());
    }
    Ok(())
}

#[test]
fn rustfmt_would_change_nothing() -> Result<()> {
    let empty = Sidecar::new(Target::Spir64, Vec::new());
    for sidecar in [sidecar(Target::Spir64), empty] {
        let file = scratch("awkward.rs");
        fs::write(&file, generate(&sidecar, Emit::Rust)?.code)?;
        for edition in ["2021", "2024"] {
            run(Command::new("rustfmt")
                .args(["--check", "--edition", edition])
                .arg(&file))?;
        }
    }
    Ok(())
}

#[test]
fn clippy_and_rustdoc_find_no_fault() -> Result<()> {
    let root = scratch("bindings");
    fs::create_dir_all(root.join("src"))?;
    let empty = Sidecar::new(Target::Spir64, Vec::new());
    for (file, sidecar) in [("full", sidecar(Target::Spir64)), ("empty", empty)] {
        fs::write(
            root.join(format!("src/{file}.rs")),
            generate(&sidecar, Emit::Rust)?.code,
        )?;
    }
    // Some lints look only at what is exported, and others only at what is not.
    let library = "//! Exported.\n#![deny(missing_docs, warnings)]\ninclude!(\"full.rs\");\n";
    fs::write(root.join("src/lib.rs"), library)?;
    fs::write(
        root.join("src/main.rs"),
        "mod empty;\nmod full;\nfn main() {}\n",
    )?;
    fs::copy("Cargo.lock", root.join("Cargo.lock"))?;
    for edition in ["2021", "2024"] {
        let manifest = format!(
            "[package]\nname = 'bindings'\nedition = '{edition}'\n\
             [workspace]\n[dependencies]\nopencl3 = '0.12'\n"
        );
        fs::write(root.join("Cargo.toml"), manifest)?;
        for task in [
            "clippy --offline -- -D warnings",
            "doc --offline --no-deps --lib",
        ] {
            let mut cargo = Command::new(env!("CARGO"));
            run(cargo
                .args(task.split(' '))
                .current_dir(&root)
                .env("CARGO_TARGET_DIR", "target"))?;
        }
    }
    Ok(())
}
