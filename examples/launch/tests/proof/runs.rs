//! Each kernel gives the right result on the OpenCL CPU device.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use launch::kernels::capture::{Accessor, Bytes, LocalAccessor, Pointer, Stream};
use launch::kernels::launch::{Error, Launch, Range};
use launch::{Device, KERNELS, kernels};
use opencl3::svm::SvmVec;

use crate::toolchain::{self, Result};

/// Shared, because building the program takes a while.
fn device() -> MutexGuard<'static, Device> {
    static DEVICE: LazyLock<Mutex<Device>> =
        LazyLock::new(|| Mutex::new(Device::load(KERNELS).unwrap()));
    DEVICE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn run(device: &Device, kernel: impl Launch, range: Range) -> std::result::Result<(), Error> {
    // SAFETY: each test sizes its buffers for its range, and this waits for the kernel.
    let event = unsafe { kernel.launch(&device.queue, &device.program, range)? };
    Ok(event.wait()?)
}

#[test]
fn accessor_of_two_dimensions_with_an_offset() -> Result<()> {
    let device = device();
    let grid = device.upload(&[0; 4 * 6])?;
    let tile = Accessor::new(&grid, [4, 6]).ranged([2, 3], [1, 2]);
    run(
        &device,
        kernels::NumberTile { tile, first: 1 },
        Range::new([2, 3]),
    )?;
    let expected = [
        [0, 0, 0, 0, 0, 0],
        [0, 0, 1, 2, 3, 0],
        [0, 0, 4, 5, 6, 0],
        [0, 0, 0, 0, 0, 0],
    ];
    assert_eq!(device.download(&grid)?, expected.concat());
    Ok(())
}

#[test]
fn local_accessor() -> Result<()> {
    let device = device();
    let input = device.upload(&(1..=12).collect::<Vec<i32>>())?;
    let sums = device.upload(&[0; 3])?;
    let kernel = kernels::SumGroups {
        in_: Accessor::new(&input, [12]),
        sums: Accessor::new(&sums, [3]),
        scratch: LocalAccessor::new([4]),
    };
    run(&device, kernel, Range::grouped([12], [4]))?;
    assert_eq!(device.download(&sums)?, [10, 26, 42]);
    Ok(())
}

#[test]
fn captured_struct() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Polynomial {
        terms: u8,
        coefficients: [f64; 3],
    }

    let device = device();
    let points = device.upload(&[0.0, 1.0, 2.0, -3.0])?;
    let kernel = kernels::Evaluate {
        x: Accessor::new(&points, [4]),
        polynomial: Bytes::of(Polynomial {
            terms: 3,
            coefficients: [5.0, 0.5, 2.0],
        }),
    };
    run(&device, kernel, Range::new([4]))?;
    assert_eq!(device.download(&points)?, [5.0, 7.5, 14.0, 21.5]);
    Ok(())
}

#[test]
fn functor_in_two_instantiations() -> Result<()> {
    let device = device();
    let (from, to) = (device.upload(&[1.0, 2.0])?, device.upload(&[10.0, 20.0])?);
    let (x, y) = (Accessor::new(&from, [2]), Accessor::new(&to, [2]));
    run(
        &device,
        kernels::AxpyFloat { a: 0.5, x, y },
        Range::new([2]),
    )?;
    assert_eq!(device.download(&to)?, [10.5, 21.0]);

    let (from, to) = (device.upload(&[1, 2])?, device.upload(&[10, 20])?);
    let (x, y) = (Accessor::new(&from, [2]), Accessor::new(&to, [2]));
    run(&device, kernels::AxpyInt { a: -3, x, y }, Range::new([2]))?;
    assert_eq!(device.download(&to)?, [7, 14]);
    Ok(())
}

fn store(out: Pointer<'_, i64>) -> kernels::Store<'_> {
    kernels::Store {
        out,
        match_: true,
        type_: -7,
        unit: 1000,
        big: 1 << 40,
        table: Bytes::of([2_i32, 3, 4]),
    }
}

const STORED: [i64; 5] = [1, -7, 1000, 1 << 40, 14];

#[test]
fn scalars_an_array_and_a_pointer_to_a_buffer() -> Result<()> {
    let device = device();
    let out = device.upload(&[0; 5])?;
    run(&device, store(Pointer::buffer(&out)), Range::single_task())?;
    assert_eq!(device.download(&out)?, STORED);
    Ok(())
}

#[test]
fn pointer_to_shared_virtual_memory() -> Result<()> {
    let device = device();
    let mut out = SvmVec::<i64>::allocate_zeroed(&device.context, 5)?;
    run(
        &device,
        store(Pointer::svm(out.as_mut_ptr())),
        Range::single_task(),
    )?;
    assert_eq!(out[..], STORED);
    Ok(())
}

#[test]
fn split_structs_whose_parts_share_names() -> Result<()> {
    let device = device();
    let (left, right) = (device.upload(&[1, 2])?, device.upload(&[3, 4])?);
    let kernel = kernels::Mix {
        left_data: Accessor::new(&left, [2]),
        left_factor: 100,
        right_data: Accessor::new(&right, [2]),
        right_factor: 10,
    };
    run(&device, kernel, Range::new([2]))?;
    assert_eq!(device.download(&left)?, [130, 240]);
    Ok(())
}

#[test]
fn stream_and_half() -> Result<()> {
    const HALF_TWO: u16 = 0x4000;
    let device = device();
    let (text, counters) = (device.upload(&[0; 16])?, device.upload(&[0; 2])?);
    let scratch = device.upload(&[0; 10])?;
    let log = Stream {
        text: Accessor::new(&text, [16]),
        counters: Accessor::new(&counters, [2]),
        scratch: Accessor::new(&scratch, [10]),
        statement_size: 10,
    };
    let weight = Bytes::of(HALF_TWO);
    run(
        &device,
        kernels::Greet { log, weight },
        Range::single_task(),
    )?;
    assert_eq!(device.download(&counters)?[0], 1);
    assert_eq!(device.download(&text)?[..2], *b"y\0");
    Ok(())
}

#[test]
fn kernel_handler() -> Result<()> {
    let device = device();
    let out = device.upload(&[0])?;
    let kernel = kernels::Specialize {
        out: Pointer::buffer(&out),
        specialization_constants_buffer: Pointer::null(),
    };
    run(&device, kernel, Range::single_task())?;
    assert_eq!(device.download(&out)?, [42]);
    Ok(())
}

#[test]
fn an_accessor_that_leaves_its_buffer_is_refused() -> Result<()> {
    let device = device();
    let grid = device.upload(&[0; 4 * 6])?;
    let whole = Accessor::new(&grid, [4, 6]);
    let too_large = "`tile` is larger than its buffer";
    let outside = "the range of `tile` is out of bounds";
    for (tile, message) in [
        (Accessor::new(&grid, [5, 5]), too_large),
        (Accessor::new(&grid, [usize::MAX, 2]), too_large),
        (whole.ranged([2, 3], [0, 4]), outside),
        (whole.ranged([1, 1], [usize::MAX, 0]), outside),
    ] {
        let kernel = kernels::NumberTile { tile, first: 1 };
        let error = run(&device, kernel, Range::new([1, 1])).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
    assert_eq!(device.download(&grid)?, [0; 24]);
    Ok(())
}

#[test]
fn a_binary_that_lost_its_dead_arguments_is_refused() -> Result<()> {
    let binary = crate::scratch("optimised.spv");
    let flags = ["-fsycl-dead-args-optimization"];
    toolchain::spirv("sycl/kernels.cpp", &flags, &binary)?;
    let device = Device::load(&std::fs::read(binary)?)?;
    let error = kernels::AxpyInt::create(&device.program).unwrap_err();
    assert!(matches!(error, Error::Signature { expected: 9, .. }));
    assert!(error.to_string().contains(toolchain::KEEP_SIGNATURE));
    Ok(())
}
