/// The values that stand for a kernel's captures.
#[allow(dead_code)]
pub mod capture {
    use super::launch::{Arguments, Error, Pointers, Result};
    use ::opencl3::memory::{Buffer, ClMem};
    use ::std::ffi::c_void;
    use ::std::marker::PhantomData;
    use ::std::mem::MaybeUninit;

    /// A value that becomes one or more of a kernel's arguments.
    pub trait Capture {
        /// Sets those arguments, in order.
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()>;
    }

    /// A kernel's element type for which memory of `U`s will do.
    pub trait Holds<U> {
        /// Fails to compile if `U` has the wrong size.
        const CHECK: () = ();
    }

    macro_rules! scalars {
        ($($scalar:ty),*) => {$(
            impl Holds<$scalar> for $scalar {}

            impl Capture for $scalar {
                fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
                    to.value(self)
                }
            }
        )*};
    }

    scalars!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

    /// An element type of unknown size, such as `void`. Any memory will do.
    #[derive(Clone, Copy, Debug)]
    pub enum Unknown {}

    impl<U> Holds<U> for Unknown {}

    /// A struct, union or array of `SIZE` bytes.
    #[derive(Clone, Copy, Debug)]
    #[repr(transparent)]
    pub struct Bytes<const SIZE: usize>([MaybeUninit<u8>; SIZE]);

    impl<U, const SIZE: usize> Holds<U> for Bytes<SIZE> {
        const CHECK: () = assert!(size_of::<U>() == SIZE, "not the C++ type's size");
    }

    impl<const SIZE: usize> Bytes<SIZE> {
        /// Copies a `#[repr(C)]` twin of the C++ value. A wrong size fails to compile.
        pub fn of<U: Copy>(value: U) -> Self {
            let () = <Self as Holds<U>>::CHECK;
            // SAFETY: the sizes are equal, and `MaybeUninit` may hold padding.
            unsafe { ::std::mem::transmute_copy(&value) }
        }

        /// The pointers at these offsets, but for null ones.
        ///
        /// # Safety
        /// The twin had a pointer at each offset.
        pub unsafe fn pointers(&self, offsets: &[usize]) -> Pointers {
            let read = |&offset: &usize| {
                let bytes = &self.0[offset..][..size_of::<*const c_void>()];
                // SAFETY: the slice has the size of a pointer, and the caller promises the rest.
                unsafe { bytes.as_ptr().cast::<*const c_void>().read_unaligned() }
            };
            let all = offsets.iter().map(read);
            all.filter(|pointer| !pointer.is_null()).collect()
        }
    }

    impl<const SIZE: usize> Capture for Bytes<SIZE> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.value(self)
        }
    }

    /// An accessor of `D` dimensions. Extents are in SYCL's order: the last varies fastest.
    #[derive(Clone, Copy, Debug)]
    pub struct Accessor<'a, T, const D: usize> {
        buffer: Memory<'a>,
        element_size: usize,
        shape: [usize; D],
        range: [usize; D],
        offset: [usize; D],
        element: PhantomData<T>,
    }

    impl<'a, T, const D: usize> Accessor<'a, T, D> {
        /// Accesses all of a buffer with the extents `shape`.
        pub fn new<U>(buffer: &'a Buffer<U>, shape: [usize; D]) -> Self
        where
            T: Holds<U>,
        {
            let () = T::CHECK;
            Self {
                buffer: Memory::of(buffer),
                element_size: size_of::<U>(),
                shape,
                range: shape,
                offset: [0; D],
                element: PhantomData,
            }
        }

        /// Accesses only `range`, from `offset`.
        #[must_use]
        pub fn ranged(mut self, range: [usize; D], offset: [usize; D]) -> Self {
            (self.range, self.offset) = (range, offset);
            self
        }

        pub(super) fn has_offset(&self) -> bool {
            self.offset != [0; D]
        }
    }

    impl<T, const D: usize> Capture for Accessor<'_, T, D> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            let held = ::opencl3::memory::get_mem_object_info(self.buffer.0, MEM_SIZE);
            let held = usize::from(held.map_err(|code| to.refused(code.into()))?);
            if bytes(self.element_size, &self.shape).is_none_or(|needed| needed > held) {
                return Err(Error::BufferTooSmall(to.name()));
            }
            let end = |d: usize| self.offset[d].checked_add(self.range[d]);
            if (0..D).any(|d| end(d).is_none_or(|end| end > self.shape[d])) {
                return Err(Error::OutOfRange(to.name()));
            }
            to.value(&self.buffer.0)?;
            to.extents(self.range)?;
            to.extents(self.shape)?;
            to.extents(self.offset)
        }
    }

    /// A local accessor of `D` dimensions.
    #[derive(Clone, Copy, Debug)]
    pub struct LocalAccessor<T, const D: usize> {
        element_size: usize,
        range: [usize; D],
        element: PhantomData<T>,
    }

    impl<T, const D: usize> LocalAccessor<T, D> {
        /// Gives each work group `range` elements.
        pub fn new(range: [usize; D]) -> Self
        where
            T: Holds<T>,
        {
            Self::of::<T>(range)
        }

        /// The same with the size of `U`, which is needed where the element type is [`Unknown`].
        pub fn of<U>(range: [usize; D]) -> Self
        where
            T: Holds<U>,
        {
            const { assert!(size_of::<U>() > 0, "name the element type with `of`") };
            let () = T::CHECK;
            Self {
                element_size: size_of::<U>(),
                range,
                element: PhantomData,
            }
        }
    }

    impl<T, const D: usize> Capture for LocalAccessor<T, D> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.local(bytes(self.element_size, &self.range))?;
            to.extents(self.range)?;
            to.extents(self.range)?;
            to.extents([0; D])
        }
    }

    /// A `work_group_memory`, or a local accessor of an ESIMD kernel.
    #[derive(Clone, Copy, Debug)]
    pub struct LocalMemory<T>(LocalAccessor<T, 1>);

    impl<T> LocalMemory<T> {
        /// Gives each work group `count` elements.
        pub fn new(count: usize) -> Self
        where
            T: Holds<T>,
        {
            Self::of::<T>(count)
        }

        /// The same with the size of `U`, which is needed where the element type is [`Unknown`].
        pub fn of<U>(count: usize) -> Self
        where
            T: Holds<U>,
        {
            Self(LocalAccessor::of::<U>([count]))
        }
    }

    impl<T> Capture for LocalMemory<T> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.local(bytes(self.0.element_size, &self.0.range))
        }
    }

    /// An accessor of an image.
    #[derive(Clone, Copy, Debug)]
    pub struct Image<'a>(pub &'a ::opencl3::memory::Image);

    impl Capture for Image<'_> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.value(&self.0.get())
        }
    }

    /// A sampler.
    #[derive(Clone, Copy, Debug)]
    pub struct Sampler<'a>(pub &'a ::opencl3::memory::Sampler);

    impl Capture for Sampler<'_> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.value(&self.0.get())
        }
    }

    /// A raw or annotated pointer.
    #[derive(Clone, Copy, Debug)]
    pub struct Pointer<'a, T>(Address<'a>, PhantomData<T>);

    #[derive(Clone, Copy, Debug)]
    enum Address<'a> {
        Buffer(Memory<'a>),
        Svm(*const c_void),
    }

    impl<'a, T> Pointer<'a, T> {
        /// The start of a buffer.
        pub fn buffer<U>(buffer: &'a Buffer<U>) -> Self
        where
            T: Holds<U>,
        {
            let () = T::CHECK;
            Self(Address::Buffer(Memory::of(buffer)), PhantomData)
        }

        /// An address in shared virtual memory.
        pub fn svm<U>(address: *mut U) -> Self
        where
            T: Holds<U>,
        {
            let () = T::CHECK;
            Self(Address::Svm(address.cast()), PhantomData)
        }

        /// The null pointer.
        pub fn null() -> Self {
            let none = Memory(::std::ptr::null_mut(), PhantomData);
            Self(Address::Buffer(none), PhantomData)
        }
    }

    impl<T> Capture for Pointer<'_, T> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            match self.0 {
                Address::Buffer(buffer) => to.value(&buffer.0),
                Address::Svm(address) => to.svm(address),
            }
        }
    }

    /// The memory behind a `sycl::stream`.
    #[derive(Clone, Copy, Debug)]
    pub struct Stream<'a> {
        /// Receives the text.
        pub text: Accessor<'a, u8, 1>,
        /// Two zeros. The first becomes the length of the text.
        pub counters: Accessor<'a, u32, 1>,
        /// Room for `statement_size` bytes for each work item.
        pub scratch: Accessor<'a, u8, 1>,
        /// The length of the longest statement, plus 2.
        pub statement_size: u64,
    }

    impl Capture for Stream<'_> {
        fn pass(&self, to: &mut Arguments<'_>) -> Result<()> {
            to.push(&self.text)?;
            to.push(&self.counters)?;
            to.push(&self.scratch)?;
            to.push(&self.statement_size)
        }
    }

    const MEM_SIZE: u32 = ::opencl3::memory::CL_MEM_SIZE;

    /// A borrowed buffer of any element type.
    #[derive(Clone, Copy, Debug)]
    struct Memory<'a>(::opencl3::types::cl_mem, PhantomData<&'a ()>);

    impl<'a> Memory<'a> {
        fn of<U>(buffer: &'a Buffer<U>) -> Self {
            Self(buffer.get(), PhantomData)
        }
    }

    fn bytes(element_size: usize, extents: &[usize]) -> Option<usize> {
        let grow = |size: usize, &extent| size.checked_mul(extent);
        extents.iter().try_fold(element_size, grow)
    }
}
