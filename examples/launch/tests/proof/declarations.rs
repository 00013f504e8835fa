//! The LLVM declarations and the bindings' facts equal the compiler's own SPIR-V.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use launch::located::launch::Launch;
use syclcheck_codegen::{Emit, Sidecar, generate};

use crate::spirv::{self, Parameter};
use crate::toolchain::{self, Result};

type Kernels = BTreeMap<String, Vec<Parameter>>;

fn compiled(binary: &Path) -> Result<Kernels> {
    let mut command = Command::new("llvm-spirv");
    let text = toolchain::run(command.args(["-to-text", "-o", "-"]).arg(binary))?;
    Ok(spirv::kernels(&text))
}

fn declared(sidecar: &Sidecar) -> Result<Kernels> {
    let code = generate(sidecar, Emit::Llvm)?.strict()?.code;
    Ok(code.split("\ndeclare ").skip(1).map(declaration).collect())
}

/// A first line with the symbol, a line for each parameter, then the two metadata nodes.
fn declaration(text: &str) -> (String, Vec<Parameter>) {
    let symbol = text.split(['@', '(']).nth(1).unwrap();
    let node = |index| {
        let entries = text.split(['{', '}']).nth(index).unwrap();
        entries.split(", ").map(|entry| &entry["i32 ".len()..])
    };
    let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    let parameters = lines.zip(node(1).zip(node(3)));
    let parameters = parameters.map(|(line, (space, location))| Parameter {
        declaration: line.split(" %").next().unwrap().to_owned(),
        address_space: space.parse().unwrap(),
        buffer_location: location.parse().unwrap(),
    });
    (symbol.to_owned(), parameters.collect())
}

fn assert_same(ours: &Kernels, theirs: &Kernels) {
    assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
    for (symbol, parameters) in ours {
        assert_eq!(*parameters, theirs[symbol], "in {symbol}");
    }
}

fn built(file: &str) -> PathBuf {
    Path::new(env!("OUT_DIR")).join(file)
}

#[test]
fn declarations_equal_the_compilers() -> Result<()> {
    for (name, count) in [("kernels", 9), ("located", 2)] {
        let ours = declared(&Sidecar::read(built(&format!("{name}.json")))?)?;
        assert_eq!(ours.len(), count);
        assert_same(&ours, &compiled(&built(&format!("{name}.spv")))?);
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
    assert!(ours.values().flatten().any(|p| p.address_space == 5));
    assert_same(&ours, &compiled(&binary)?);
    Ok(())
}

#[test]
fn bindings_show_the_compilers_locations() -> Result<()> {
    fn locations<K: Launch>(compiled: &Kernels) -> Vec<(&'static str, i32)> {
        let theirs = compiled[K::SYMBOL].iter();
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
