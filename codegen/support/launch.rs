/// Launching a kernel, and the facts about its parameters.
#[allow(dead_code)]
pub mod launch {
    use super::capture::Capture;
    use ::opencl3::command_queue::CommandQueue;
    use ::opencl3::error_codes::ClError;
    use ::opencl3::event::Event;
    use ::opencl3::kernel::Kernel;
    use ::opencl3::program::Program;
    use ::std::ffi::c_void;
    use ::std::{fmt, ptr};

    /// A kernel with a value for each of its captures.
    pub trait Launch {
        /// The kernel's name in a program.
        const SYMBOL: &'static str;
        /// Its parameters, in the order of its arguments.
        const PARAMETERS: &'static [Parameter];

        /// Hands over each capture, in order.
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()>;

        /// Finds the kernel in a built program, and checks that it has all its parameters.
        fn create(program: &Program) -> Result<Kernel> {
            let found = Kernel::create(program, Self::SYMBOL);
            let kernel = found.map_err(|cause| Error::Create(Self::SYMBOL, cause))?;
            let (expected, found) = (Self::PARAMETERS.len(), kernel.num_args()? as usize);
            if found != expected {
                return Err(Error::Signature { expected, found });
            }
            Ok(kernel)
        }

        /// Sets all arguments, for a caller that enqueues the kernel itself.
        ///
        /// # Safety
        /// `kernel` comes from this type's [`create`](Self::create).
        unsafe fn set_arguments(&self, kernel: &Kernel) -> Result<()> {
            self.pass(&mut Arguments {
                kernel,
                parameters: Self::PARAMETERS,
                next: 0,
            })
        }

        /// Creates the kernel, sets its arguments and enqueues it.
        ///
        /// # Safety
        /// The program was compiled from the source that this binding was made from. The kernel
        /// stays within its memory for this `range`, and that memory lives until it is done.
        unsafe fn launch(&self, on: &CommandQueue, from: &Program, range: Range) -> Result<Event> {
            let kernel = Self::create(from)?;
            // SAFETY: the kernel is this type's, and the caller promises the rest.
            unsafe {
                self.set_arguments(&kernel)?;
                range.enqueue(on, &kernel, &[])
            }
        }
    }

    /// One parameter of a kernel.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Parameter {
        /// The field that gives its value.
        pub name: &'static str,
        /// Its `role` in the sidecar.
        pub role: &'static str,
        /// The memory that a pointer points into.
        pub address_space: Option<AddressSpace>,
        /// The target's number for that memory.
        pub address_space_number: Option<u32>,
        /// The index of the board's memory that a pointer points into.
        pub buffer_location: Option<i32>,
    }

    /// The memory that a pointer points into.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum AddressSpace {
        /// Buffers and USM allocations.
        Global,
        /// The part of global memory that is on the device.
        GlobalDevice,
        /// The part of global memory that is on the host.
        GlobalHost,
        /// Memory that no kernel writes.
        Constant,
        /// One work group's memory.
        Local,
    }

    /// The work items of a launch. Extents are in SYCL's order: the last varies fastest.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Range {
        dimensions: u32,
        global: [usize; 3],
        local: Option<[usize; 3]>,
    }

    impl Range {
        /// As `single_task`.
        pub fn single_task() -> Self {
            Self::grouped([1], [1])
        }

        /// As `parallel_for` with a `range`.
        pub fn new<const D: usize>(global: [usize; D]) -> Self {
            Self {
                dimensions: D as u32,
                global: in_opencl_order(global),
                local: None,
            }
        }

        /// As `parallel_for` with an `nd_range`.
        pub fn grouped<const D: usize>(global: [usize; D], local: [usize; D]) -> Self {
            Self {
                local: Some(in_opencl_order(local)),
                ..Self::new(global)
            }
        }

        /// Enqueues a kernel whose arguments are set, to run once the events `after` are done.
        ///
        /// # Safety
        /// As for [`Launch::launch`].
        pub unsafe fn enqueue(
            &self,
            queue: &CommandQueue,
            kernel: &Kernel,
            after: &[&Event],
        ) -> Result<Event> {
            let after: Vec<_> = after.iter().map(|event| event.get()).collect();
            let local = self.local.as_ref().map_or(ptr::null(), |l| l.as_ptr());
            let (kernel, global) = (kernel.get(), self.global.as_ptr());
            let (count, offset) = (self.dimensions, ptr::null());
            // SAFETY: both arrays have at least `count` extents.
            let event = unsafe {
                queue.enqueue_nd_range_kernel(kernel, count, offset, global, local, &after)
            };
            Ok(event?)
        }
    }

    /// In OpenCL the first dimension varies fastest.
    fn in_opencl_order<const D: usize>(mut extents: [usize; D]) -> [usize; 3] {
        const { assert!(matches!(D, 1..=3), "a range has 1 to 3 dimensions") };
        extents.reverse();
        ::std::array::from_fn(|d| extents.get(d).copied().unwrap_or(1))
    }

    /// Sets a kernel's arguments one after the other.
    #[derive(Debug)]
    pub struct Arguments<'a> {
        kernel: &'a Kernel,
        parameters: &'static [Parameter],
        next: u32,
    }

    // SAFETY of the calls to OpenCL: only `Launch::set_arguments` makes an `Arguments`.
    impl Arguments<'_> {
        /// Sets the arguments that a capture expands to.
        pub fn push(&mut self, capture: &impl Capture) -> Result<()> {
            capture.pass(self)
        }

        pub(super) fn value<T>(&mut self, value: &T) -> Result<()> {
            self.advance(unsafe { self.kernel.set_arg(self.next, value) })
        }

        pub(super) fn extents<const D: usize>(&mut self, extents: [usize; D]) -> Result<()> {
            self.value(&extents.map(|extent| extent as u64))
        }

        pub(super) fn local(&mut self, bytes: usize) -> Result<()> {
            self.advance(unsafe { self.kernel.set_arg_local_buffer(self.next, bytes) })
        }

        pub(super) fn svm(&mut self, address: *const c_void) -> Result<()> {
            self.advance(unsafe { self.kernel.set_arg_svm_pointer(self.next, address) })
        }

        /// The field that the next argument comes from.
        pub(super) fn name(&self) -> &'static str {
            let parameter = self.parameters.get(self.next as usize);
            parameter.map_or("", |parameter| parameter.name)
        }

        pub(super) fn refused(&self, cause: ClError) -> Error {
            Error::Argument(self.name(), cause)
        }

        fn advance(&mut self, outcome: ::opencl3::Result<()>) -> Result<()> {
            outcome.map_err(|cause| self.refused(cause))?;
            self.next += 1;
            Ok(())
        }
    }

    /// The outcome of a step of a launch.
    pub type Result<T> = ::std::result::Result<T, Error>;

    /// Why a kernel was not launched.
    #[derive(Debug)]
    #[non_exhaustive]
    pub enum Error {
        /// The program gave no kernel for this symbol.
        Create(&'static str, ClError),
        /// The compiled kernel has another number of parameters than the sidecar.
        Signature {
            /// The sidecar's.
            expected: usize,
            /// The compiled kernel's.
            found: usize,
        },
        /// This accessor's shape is larger than its buffer.
        BufferTooSmall(&'static str),
        /// This accessor's range and offset leave its shape, or its size overflows.
        OutOfRange(&'static str),
        /// OpenCL refused an argument from this field.
        Argument(&'static str, ClError),
        /// Another call to OpenCL failed.
        OpenCl(ClError),
    }

    impl From<ClError> for Error {
        fn from(cause: ClError) -> Self {
            Self::OpenCl(cause)
        }
    }

    impl fmt::Display for Error {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            match self {
                Self::Create(symbol, cause) => write!(f, "can't create kernel {symbol}: {cause}"),
                Self::Signature { expected, found } => write!(
                    f,
                    "the compiled kernel has {found} parameters, but its binding has {expected}; \
                     compile the same source, with -fno-sycl-dead-args-optimization"
                ),
                Self::BufferTooSmall(name) => write!(f, "`{name}` is larger than its buffer"),
                Self::OutOfRange(name) => write!(f, "the range of `{name}` is out of bounds"),
                Self::Argument(name, cause) => write!(f, "OpenCL refused `{name}`: {cause}"),
                Self::OpenCl(cause) => write!(f, "OpenCL failed: {cause}"),
            }
        }
    }

    impl ::std::error::Error for Error {}
}
