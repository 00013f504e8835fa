//! The LLVM declarations and the bindings' facts equal the compiler's own SPIR-V.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use launch::located::launch::Launch;
use syclcheck_codegen::{Emit, Sidecar, generate};

use crate::spirv::{self, Kernel, Parameter};
use crate::toolchain::{self, Result};

type Kernels = BTreeMap<String, Kernel>;

fn compiled(binary: &Path) -> Result<Kernels> {
    let mut command = Command::new("llvm-spirv");
    let text = toolchain::run(command.args(["-to-text", "-o", "-"]).arg(binary))?;
    Ok(spirv::kernels(&text))
}

fn declared(sidecar: &Sidecar) -> Result<Kernels> {
    let code = generate(sidecar, Emit::Llvm)?.strict()?.code;
    Ok(code.split("\ndeclare ").skip(1).map(declaration).collect())
}

/// The text has a first line with the names of the metadata nodes and the symbol, a line for each
/// parameter, then the nodes.
fn declaration(text: &str) -> (String, Kernel) {
    let (head, rest) = text.split_once('@').unwrap();
    let names = head
        .split(' ')
        .step_by(2)
        .filter_map(|it| it.strip_prefix('!'));
    let node = |line: &str| {
        let entries = line.strip_prefix('!')?.split(['{', '}']).nth(1)?;
        let numbers = entries.split(", ").map(|it| it["i32 ".len()..].to_owned());
        Some(numbers.collect::<Vec<_>>())
    };
    let mut nodes: BTreeMap<_, _> = names
        .map(String::from)
        .zip(text.lines().filter_map(node))
        .collect();
    let spaces = nodes.remove("kernel_arg_addr_space").unwrap();
    let locations = nodes.remove("kernel_arg_buffer_location").unwrap();
    // In SPIR-V these two leave only the buffer location and `noalias`.
    let is_compared =
        |word: &&str| !word.contains("buffer-location") && !word.contains("unaliased");
    let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    let parameters = lines.zip(spaces.iter().zip(&locations));
    let parameters = parameters.map(|(line, (space, location))| {
        let words = line.split(" %").next().unwrap().split(' ');
        Parameter {
            declaration: words.filter(is_compared).collect::<Vec<_>>().join(" "),
            address_space: space.parse().unwrap(),
            buffer_location: location.parse().unwrap(),
        }
    });
    let kernel = Kernel {
        parameters: parameters.collect(),
        required: nodes,
    };
    (rest.split('(').next().unwrap().to_owned(), kernel)
}

fn assert_same(ours: &Kernels, theirs: &Kernels) {
    assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
    for (symbol, kernel) in ours {
        assert_eq!(*kernel, theirs[symbol], "in {symbol}");
    }
}

fn built(file: &str) -> PathBuf {
    Path::new(env!("OUT_DIR")).join(file)
}

#[test]
fn declarations_equal_the_compilers() -> Result<()> {
    let library = &["unary", "binary"][..];
    for (name, units, count) in [
        ("kernels", &["kernels"][..], 12),
        ("located", &["located"], 2),
        ("library", library, 9),
    ] {
        let ours = declared(&Sidecar::read(built(&format!("{name}.json")))?)?;
        assert_eq!(ours.len(), count);
        let mut theirs = Kernels::new();
        for unit in units {
            theirs.extend(compiled(&built(&format!("{unit}.spv")))?);
        }
        assert_same(&ours, &theirs);
    }
    Ok(())
}

#[test]
fn usm_address_spaces_equal_the_compilers() -> Result<()> {
    let (source, flag) = ("sycl/located.cpp", "-D__ENABLE_USM_ADDR_SPACE__");
    let (binary, sidecar) = (crate::scratch("usm.spv"), crate::scratch("usm.json"));
    // Without this extension, the translation to SPIR-V turns the two spaces into plain global.
    let extension = "-spirv-ext=+SPV_INTEL_usm_storage_classes";
    let flags = [
        flag,
        toolchain::KEEP_SIGNATURE,
        "-Xspirv-translator",
        extension,
    ];
    toolchain::spirv(source, &flags, &binary)?;
    let ours = declared(&toolchain::sidecar(source, &[flag], &sidecar)?)?;
    assert!(
        ours.values()
            .flat_map(|it| &it.parameters)
            .any(|p| p.address_space == 5)
    );
    assert_same(&ours, &compiled(&binary)?);
    Ok(())
}

#[test]
fn bindings_show_the_compilers_locations() -> Result<()> {
    fn locations<K: Launch>(compiled: &Kernels) -> Vec<(&'static str, i32)> {
        let theirs = compiled[K::SYMBOL].parameters.iter();
        let ours = K::PARAMETERS.iter();
        let facts = |p: &launch::located::launch::Parameter| {
            (
                p.address_space_number.unwrap_or(0),
                p.buffer_location.unwrap_or(-1),
            )
        };
        assert!(
            theirs
                .map(|p| (p.address_space, p.buffer_location))
                .eq(ours.clone().map(facts))
        );
        ours.filter_map(|p| Some((p.name, p.buffer_location?)))
            .collect()
    }

    let compiled = compiled(&built("located.spv"))?;
    assert_eq!(
        locations::<launch::located::Add>(&compiled),
        [("near", 0), ("far", 2)]
    );
    assert_eq!(
        locations::<launch::located::Annotated>(&compiled),
        [("out", 3)]
    );
    Ok(())
}
