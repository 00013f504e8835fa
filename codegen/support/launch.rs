/// Launching a kernel, and the facts about its parameters.
#[allow(dead_code)]
pub mod launch {
    use super::capture::{Accessor, Capture};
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
        /// The work-group size that it requires, in SYCL's order. Empty if none is known.
        const WORK_GROUP_SIZE: &'static [usize] = &[];

        /// Hands over each capture, in order.
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()>;

        /// The pointers inside its captured structs, but for null ones.
        ///
        /// # Safety
        /// Each struct's twin has a pointer wherever the C++ type has one.
        unsafe fn held_pointers(&self) -> Pointers {
            Pointers::new()
        }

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

        /// Sets all arguments and declares the held pointers, for a caller that enqueues the kernel.
        ///
        /// # Safety
        /// `kernel` comes from this type's [`create`](Self::create), and
        /// [`held_pointers`](Self::held_pointers) is safe to call.
        unsafe fn set_arguments(&self, kernel: &Kernel) -> Result<()> {
            self.pass(&mut Arguments {
                kernel,
                parameters: Self::PARAMETERS,
                next: 0,
            })?;
            // SAFETY: the caller promises it.
            declare(kernel, unsafe { self.held_pointers() });
            Ok(())
        }

        /// Refuses another work-group size than the required one, and fills in a missing one.
        fn fit<const D: usize>(range: Range<D>) -> Result<Range<D>>
        where
            Self: RunsOver<D>,
        {
            if Self::WORK_GROUP_SIZE.is_empty() {
                return Ok(range);
            }
            let local = Some(in_opencl_order(Self::WORK_GROUP_SIZE));
            if range.local.is_some() && range.local != local {
                return Err(Error::WorkGroupSize(Self::WORK_GROUP_SIZE));
            }
            Ok(Range { local, ..range })
        }

        /// Creates the kernel, sets its arguments and enqueues it.
        ///
        /// # Safety
        /// The program was compiled from the source that this binding was made from. The kernel
        /// stays within its memory for this `range`, and that memory lives until it is done.
        /// Each captured struct's twin has the C++ type's layout.
        unsafe fn launch<const D: usize>(
            &self,
            on: &CommandQueue,
            from: &Program,
            range: Range<D>,
        ) -> Result<Event>
        where
            Self: RunsOver<D>,
        {
            let range = Self::fit(range)?;
            let kernel = Self::create(from)?;
            // SAFETY: the kernel is this type's, and the caller promises the rest.
            unsafe {
                self.set_arguments(&kernel)?;
                range.enqueue(on, &kernel, &[])
            }
        }
    }

    /// A kernel whose range has `D` dimensions. That of a single task has none.
    pub trait RunsOver<const D: usize> {}

    /// Addresses in shared virtual memory.
    pub type Pointers = Vec<*const c_void>;

    /// Tells OpenCL that the kernel uses the memory of pointers that are no arguments, in place of
    /// those declared before. Returns those that it took.
    ///
    /// OpenCL may refuse a pointer that it didn't allocate. That is no fault: the device may reach
    /// all of the host's memory, or the kernel may never follow the pointer.
    pub fn declare(kernel: &Kernel, mut pointers: Pointers) -> Pointers {
        let is_taken = |list: &[*const c_void]| {
            use ::opencl3::kernel::set_kernel_exec_info;

            let name = ::opencl3::kernel::CL_KERNEL_EXEC_INFO_SVM_PTRS;
            let (size, start) = (size_of_val(list), list.as_ptr().cast());
            // SAFETY: `size` bytes of pointers lie at `start`.
            unsafe { set_kernel_exec_info(kernel.get(), name, size, start) }.is_ok()
        };
        if !pointers.is_empty() && !is_taken(&pointers) {
            pointers.retain(|&one| is_taken(&[one]));
            if !pointers.is_empty() && !is_taken(&pointers) {
                pointers.clear();
            }
        }
        pointers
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
    pub struct Range<const D: usize> {
        global: [usize; 3],
        local: Option<[usize; 3]>,
    }

    impl Range<0> {
        /// As `single_task`.
        pub fn single_task() -> Self {
            Self::grouped([], [])
        }
    }

    impl<const D: usize> Range<D> {
        /// As `parallel_for` with a `range`.
        pub fn new(global: [usize; D]) -> Self {
            const { assert!(D <= 3, "a range has at most 3 dimensions") };
            Self {
                global: in_opencl_order(&global),
                local: None,
            }
        }

        /// As `parallel_for` with an `nd_range`.
        pub fn grouped(global: [usize; D], local: [usize; D]) -> Self {
            Self {
                local: Some(in_opencl_order(&local)),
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
            let (count, offset) = (D.max(1) as u32, ptr::null());
            // SAFETY: both arrays have at least `count` extents.
            let event = unsafe {
                queue.enqueue_nd_range_kernel(kernel, count, offset, global, local, &after)
            };
            Ok(event?)
        }
    }

    /// In OpenCL the first dimension varies fastest.
    fn in_opencl_order(extents: &[usize]) -> [usize; 3] {
        ::std::array::from_fn(|d| extents.iter().nth_back(d).copied().unwrap_or(1))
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

        /// The same for an accessor whose offset the kernel would ignore.
        pub fn push_no_offset<T, const D: usize>(&mut self, of: &Accessor<'_, T, D>) -> Result<()> {
            if of.has_offset() {
                return Err(Error::Offset(self.name()));
            }
            self.push(of)
        }

        pub(super) fn value<T>(&mut self, value: &T) -> Result<()> {
            self.advance(unsafe { self.kernel.set_arg(self.next, value) })
        }

        pub(super) fn extents<const D: usize>(&mut self, extents: [usize; D]) -> Result<()> {
            self.value(&extents.map(|extent| extent as u64))
        }

        /// `None` stands for a size that overflows.
        pub(super) fn local(&mut self, bytes: Option<usize>) -> Result<()> {
            // OpenCL refuses an empty local array, which SYCL allows.
            let bytes = bytes.ok_or(Error::OutOfRange(self.name()))?.max(1);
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
        /// This accessor has an offset, but its type has `no_offset`.
        Offset(&'static str),
        /// The range has another work-group size than this required one.
        WorkGroupSize(&'static [usize]),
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
                Self::Offset(name) => write!(f, "`{name}` has an offset, but is `no_offset`"),
                Self::WorkGroupSize(size) => write!(f, "the work-group size must be {size:?}"),
                Self::Argument(name, cause) => write!(f, "OpenCL refused `{name}`: {cause}"),
                Self::OpenCl(cause) => write!(f, "OpenCL failed: {cause}"),
            }
        }
    }

    impl ::std::error::Error for Error {}
}
