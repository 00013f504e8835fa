//! The kernels in `sycl/`, and an OpenCL device to run them on.
//!
//! A captured struct is passed as its `#[repr(C)]` twin:
//!
//! ```
//! let _ = launch::kernels::capture::Bytes::<12>::of([0_i32; 3]);
//! ```
//!
//! A twin of another size doesn't compile:
//!
//! ```compile_fail
//! let _ = launch::kernels::capture::Bytes::<12>::of([0_i32; 4]);
//! ```
//!
//! A range must have the kernel's dimensions:
//!
//! ```
//! # use launch::kernels::{NumberTile, launch::{Launch, Range}};
//! let _ = NumberTile::fit(Range::new([2, 3]));
//! ```
//!
//! ```compile_fail
//! # use launch::kernels::{NumberTile, launch::{Launch, Range}};
//! let _ = NumberTile::fit(Range::new([6]));
//! ```

use std::error::Error;
use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, get_all_devices};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// The bindings for `sycl/kernels.cpp`.
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// The bindings for `sycl/located.cpp`.
pub mod located {
    include!(concat!(env!("OUT_DIR"), "/located.rs"));
}

/// The bindings for `sycl/library`.
pub mod library {
    include!(concat!(env!("OUT_DIR"), "/library.rs"));
}

/// The SPIR-V of each translation unit in `sycl/library`.
pub const LIBRARY: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/unary.spv")),
    include_bytes!(concat!(env!("OUT_DIR"), "/binary.spv")),
];

/// The SPIR-V of `sycl/kernels.cpp`.
pub const KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.spv"));

/// The first OpenCL CPU device.
pub struct Device {
    /// Runs its commands in order.
    pub queue: CommandQueue,
    pub context: Context,
}

impl Device {
    pub fn open() -> Result<Self, Box<dyn Error>> {
        let devices = get_all_devices(CL_DEVICE_TYPE_CPU)?;
        let id = *devices.first().ok_or("no OpenCL CPU device")?;
        let context = Context::from_device(&id.into())?;
        Ok(Self {
            queue: CommandQueue::create_default(&context, 0)?,
            context,
        })
    }

    pub fn build(&self, spirv: &[u8]) -> Result<Program, Box<dyn Error>> {
        let id = self.context.default_device();
        let mut program = Program::create_from_il(&self.context, spirv)?;
        if let Err(error) = program.build(&[id], "") {
            return Err(format!("{error}: {}", program.get_build_log(id)?).into());
        }
        Ok(program)
    }

    pub fn upload<T: Copy>(&self, data: &[T]) -> opencl3::Result<Buffer<T>> {
        let (context, queue) = (&self.context, &self.queue);
        // SAFETY: the buffer has the size of `data`, and the write blocks.
        unsafe {
            let mut buffer =
                Buffer::create(context, CL_MEM_READ_WRITE, data.len(), ptr::null_mut())?;
            queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, data, &[])?;
            Ok(buffer)
        }
    }

    /// Waits for earlier launches.
    pub fn download<T: Copy + Default>(&self, buffer: &Buffer<T>) -> opencl3::Result<Vec<T>> {
        let mut data = vec![T::default(); buffer.size()? / size_of::<T>()];
        let queue = &self.queue;
        // SAFETY: `data` has the size of the buffer, and the read blocks.
        unsafe { queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut data, &[])? };
        Ok(data)
    }
}
