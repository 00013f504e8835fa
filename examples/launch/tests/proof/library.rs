//! Each kernel of the library in `sycl/library` gives the right result.

use std::collections::BTreeSet;

use launch::library::capture::{Holds, Pointer};
use launch::library::launch::{Launch, Range, RunsOver};
use launch::{Device, LIBRARY, library};
use opencl3::program::Program;

use crate::toolchain::Result;

struct Library {
    device: Device,
    /// One for each translation unit.
    programs: Vec<Program>,
    launched: BTreeSet<&'static str>,
}

/// The symbols of a program's kernels.
fn symbols(program: &Program) -> Vec<String> {
    let names = program.get_kernel_names().unwrap();
    names.split(';').map(String::from).collect()
}

impl Library {
    fn run<K: Launch + RunsOver<1>>(&mut self, kernel: K) -> Result<()> {
        let holds_it = |program: &&Program| symbols(program).iter().any(|it| it == K::SYMBOL);
        let program = self.programs.iter().find(holds_it).ok_or(K::SYMBOL)?;
        // SAFETY: each buffer has two elements, and this waits for the kernel.
        unsafe { kernel.launch(&self.device.queue, program, Range::new([2]))? }.wait()?;
        self.launched.insert(K::SYMBOL);
        Ok(())
    }
}

fn at<T: Holds<T>>(buffer: &opencl3::memory::Buffer<T>) -> Pointer<'_, T> {
    Pointer::buffer(buffer)
}

#[test]
fn every_kernel_runs() -> Result<()> {
    let device = Device::open()?;
    let programs = LIBRARY.iter().map(|spirv| device.build(spirv));
    let mut all = Library {
        programs: programs.collect::<Result<_>>()?,
        device,
        launched: BTreeSet::new(),
    };

    let integers = all.device.upload(&[3, -4])?;
    let data = at(&integers);
    all.run(library::MapIntMathSquareInt { data })?;
    assert_eq!(all.device.download(&integers)?, [9, 16]);

    let floats = all.device.upload(&[3.0_f32, -4.0])?;
    let others = all.device.upload(&[2.0_f32, 6.0])?;
    let (data, other) = (at(&floats), at(&others));
    all.run(library::MapFloatMathSquareFloat { data })?;
    all.run(library::MapFloatMathNegateFloat { data })?;
    all.run(library::ZipFloatMathAddFloat { data, other })?;
    all.run(library::ZipFloatMathMultiplyFloat { data, other })?;
    all.run(library::VectorDampFloat { data })?;
    assert_eq!(all.device.download(&floats)?, [-14.0 * 0.4, -60.0 * 0.4]);

    let doubles = all.device.upload(&[3.0_f64, -4.0])?;
    let others = all.device.upload(&[2.0_f64, 6.0])?;
    let (data, other) = (at(&doubles), at(&others));
    all.run(library::ZipDoubleMathAddDouble { data, other })?;
    all.run(library::ZipDoubleMathMultiplyDouble { data, other })?;
    all.run(library::VectorDampDouble { data })?;
    assert_eq!(all.device.download(&doubles)?, [10.0 * 0.4, 12.0 * 0.4]);

    let compiled: BTreeSet<_> = all.programs.iter().flat_map(symbols).collect();
    assert_eq!(Vec::from_iter(compiled), Vec::from_iter(all.launched));
    Ok(())
}
