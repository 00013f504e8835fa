//! Each kernel gives the right result on the OpenCL CPU device.

use std::sync::LazyLock;

use launch::kernels::capture::{
    Accessor, Bytes, Image, LocalAccessor, LocalMemory, Pointer, Sampler, Stream,
};
use launch::kernels::launch::{Error, Launch, Range, RunsOver, declare};
use launch::{Device, KERNELS, kernels};
use opencl3::program::Program;
use opencl3::svm::SvmVec;
use opencl3::{memory, types};

use crate::toolchain::{self, Result};

/// Shared, because building the program takes a while.
static BUILT: LazyLock<(Device, Program)> = LazyLock::new(|| {
    let device = Device::open().unwrap();
    let program = device.build(KERNELS).unwrap();
    (device, program)
});

fn device() -> &'static Device {
    &BUILT.0
}

fn run<const D: usize>(
    kernel: impl Launch + RunsOver<D>,
    range: Range<D>,
) -> std::result::Result<(), Error> {
    let (device, program) = &*BUILT;
    // SAFETY: each test sizes its buffers for its range, and this waits for the kernel.
    let event = unsafe { kernel.launch(&device.queue, program, range)? };
    Ok(event.wait()?)
}

#[test]
fn accessor_of_two_dimensions_with_an_offset() -> Result<()> {
    let device = device();
    let grid = device.upload(&[0; 4 * 6])?;
    let tile = Accessor::new(&grid, [4, 6]).ranged([2, 3], [1, 2]);
    run(kernels::NumberTile { tile, first: 1 }, Range::new([2, 3]))?;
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
    run(kernel, Range::grouped([12], [4]))?;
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
    run(kernel, Range::new([4]))?;
    assert_eq!(device.download(&points)?, [5.0, 7.5, 14.0, 21.5]);
    Ok(())
}

#[test]
fn functor_in_two_instantiations() -> Result<()> {
    let device = device();
    let (from, to) = (device.upload(&[1.0, 2.0])?, device.upload(&[10.0, 20.0])?);
    let (x, y) = (Accessor::new(&from, [2]), Accessor::new(&to, [2]));
    run(kernels::AxpyFloat { a: 0.5, x, y }, Range::new([2]))?;
    assert_eq!(device.download(&to)?, [10.5, 21.0]);

    let (from, to) = (device.upload(&[1, 2])?, device.upload(&[10, 20])?);
    let (x, y) = (Accessor::new(&from, [2]), Accessor::new(&to, [2]));
    run(kernels::AxpyInt { a: -3, x, y }, Range::new([2]))?;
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
    run(store(Pointer::buffer(&out)), Range::single_task())?;
    assert_eq!(device.download(&out)?, STORED);
    Ok(())
}

#[test]
fn pointer_to_shared_virtual_memory() -> Result<()> {
    let device = device();
    let mut out = SvmVec::<i64>::allocate_zeroed(&device.context, 5)?;
    run(store(Pointer::svm(out.as_mut_ptr())), Range::single_task())?;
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
    run(kernel, Range::new([2]))?;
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
    run(kernels::Greet { log, weight }, Range::single_task())?;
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
    run(kernel, Range::single_task())?;
    assert_eq!(device.download(&out)?, [42]);
    Ok(())
}

#[test]
fn a_required_size_is_filled_in_and_another_is_refused() -> Result<()> {
    let device = device();
    let grid = device.upload(&[0; 2 * 8])?;
    let cells = Accessor::new(&grid, [2, 8]);
    let error = run(kernels::Rank { cells }, Range::grouped([4, 4], [4, 2])).unwrap_err();
    assert_eq!(error.to_string(), "the work-group size must be [2, 4]");
    for range in [Range::new([2, 8]), Range::grouped([2, 8], [2, 4])] {
        run(kernels::Rank { cells }, range)?;
        let expected = [[0, 1, 2, 3, 0, 1, 2, 3], [4, 5, 6, 7, 4, 5, 6, 7]];
        assert_eq!(device.download(&grid)?, expected.concat());
    }
    Ok(())
}

#[test]
fn an_offset_that_the_kernel_would_ignore_is_refused() -> Result<()> {
    let grid = device().upload(&[0; 2 * 8])?;
    let cells = Accessor::new(&grid, [2, 8]).ranged([2, 4], [0, 4]);
    let error = run(kernels::Rank { cells }, Range::new([2, 4])).unwrap_err();
    let message = "`cells` has an offset, but is `no_offset`";
    assert_eq!(error.to_string(), message);
    Ok(())
}

#[test]
fn pointers_in_a_struct_and_a_constant() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Rows {
        length: i32,
        rows: [*mut i32; 3],
    }

    // The CPU device reaches all memory, but only what OpenCL allocated can be declared.
    let (mut from, context) = ([1, 5], device().context.get());
    let flags = memory::CL_MEM_READ_WRITE | memory::CL_MEM_SVM_FINE_GRAIN_BUFFER;
    // SAFETY: the context outlives the test.
    let to = unsafe { memory::svm_alloc(context, flags, size_of_val(&from), 0) }.unwrap();
    let rows = [from.as_mut_ptr(), std::ptr::null_mut(), to.cast()];
    let matrix = Bytes::of(Rows { length: 2, rows });
    let kernel = kernels::ScaleRows { matrix };
    // SAFETY: `Rows` is the C++ struct's twin.
    let held = unsafe { kernel.held_pointers() };
    assert_eq!(held, [from.as_ptr().cast(), to.cast_const()]);
    let declared = declare(&kernels::ScaleRows::create(&BUILT.1)?, held);
    assert_eq!(declared, [to.cast_const()]);

    run(kernel, Range::single_task())?;
    // SAFETY: the kernel has written both elements.
    assert_eq!(unsafe { *to.cast::<[i32; 2]>() }, [-3, -15]);
    Ok(())
}

#[test]
fn image_sampler_and_work_group_memory() -> Result<()> {
    let device = device();
    let mut pixels = [[7, 0, 0, 0], [9, 0, 0, 0]];
    let format = types::cl_image_format {
        image_channel_order: memory::CL_RGBA,
        image_channel_data_type: memory::CL_SIGNED_INT32,
    };
    // SAFETY: the description is plain data, and fits `pixels`, which are copied.
    let strip = unsafe {
        let mut shape: types::cl_image_desc = std::mem::zeroed();
        (shape.image_type, shape.image_width) = (memory::CL_MEM_OBJECT_IMAGE1D, pixels.len());
        let (flags, from) = (memory::CL_MEM_COPY_HOST_PTR, pixels.as_mut_ptr().cast());
        memory::Image::create(&device.context, flags, &format, &shape, from)?
    };
    let (address, filter) = (memory::CL_ADDRESS_CLAMP, memory::CL_FILTER_NEAREST);
    let nearest = memory::Sampler::create(&device.context, 0, address, filter)?;
    let out = device.upload(&[0; 2])?;
    let kernel = kernels::Sample {
        reds: LocalMemory::new(2),
        pixels: Image(&strip),
        nearest: Sampler(&nearest),
        out: Pointer::buffer(&out),
    };
    run(kernel, Range::grouped([2], [2]))?;
    assert_eq!(device.download(&out)?, [9, 7]);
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
        let error = run(kernel, Range::new([1, 1])).unwrap_err();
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
    let program = device().build(&std::fs::read(binary)?)?;
    let error = kernels::AxpyInt::create(&program).unwrap_err();
    assert!(matches!(error, Error::Signature { expected: 9, .. }));
    assert!(error.to_string().contains(toolchain::KEEP_SIGNATURE));
    Ok(())
}
