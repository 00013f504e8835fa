//! What a header's name alone says about it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeaderKind {
    /// Certainly a header of the SYCL library.
    Sycl,
    /// Named like the SYCL library's, but projects have folders called `sycl` too.
    MaybeSycl,
    /// A header of a library that is built on SYCL and ships with its compiler.
    Toolkit,
    /// ISO C or C++.
    Standard,
    /// Comes with Linux or the compiler.
    System,
    /// A header of another system or a vendor's kit. It is not reported if missing, nor assumed to
    /// exist.
    Optional,
    Other,
}

impl HeaderKind {
    pub(super) fn is_system(self) -> bool {
        matches!(
            self,
            HeaderKind::Standard | HeaderKind::System | HeaderKind::Optional
        )
    }
}

/// The headers that bring in all of SYCL, relative to the library's include folder.
pub(super) const UMBRELLAS: [&str; 3] = ["sycl/sycl.hpp", "CL/sycl.hpp", "SYCL/sycl.hpp"];

// In these lists a name that ends in `*` is a prefix.

const SYCL: &str = "sycl/sycl.hpp cl/sycl.hpp cl/sycl/* sycl/cl/* sycl/ext/* sycl/khr/* \
    hipsycl/* adaptivecpp/* trisycl/* trisycl.hpp simsycl/*";

const MAYBE_SYCL: &str = "sycl/* sycl.hpp";

const TOOLKIT: &str = "oneapi/dpl/* oneapi/mkl* oneapi/math* oneapi/ccl* oneapi/dal* dpct/* \
    dpstd/* syclcompat* mkl_sycl* mkl_blas_sycl.hpp mkl_rng_sycl* dnnl_sycl* oneapi/dnnl/dnnl_sycl*";

const STANDARD: &str = "algorithm any array atomic barrier bit bitset cassert ccomplex cctype \
    cerrno cfenv cfloat charconv chrono cinttypes ciso646 climits clocale cmath codecvt compare \
    complex concepts condition_variable coroutine csetjmp csignal cstdalign cstdarg cstdbool \
    cstddef cstdint cstdio cstdlib cstring ctgmath ctime cuchar cwchar cwctype deque exception \
    execution expected filesystem flat_map flat_set format forward_list fstream functional future \
    generator initializer_list iomanip ios iosfwd iostream istream iterator latch limits list \
    locale map mdspan memory memory_resource mutex new numbers numeric optional ostream print queue \
    random ranges ratio regex scoped_allocator semaphore set shared_mutex source_location span \
    spanstream sstream stack stacktrace stdexcept stdfloat stop_token streambuf string string_view \
    strstream syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map \
    unordered_set utility valarray variant vector version assert.h complex.h ctype.h errno.h fenv.h \
    float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h signal.h stdalign.h stdarg.h \
    stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h tgmath.h time.h uchar.h \
    wchar.h wctype.h";

/// The system headers that both Linux and Windows have.
const SYSTEM: &str = "cpuid.h fcntl.h malloc.h memory.h mm_malloc.h omp.h sys/stat.h sys/types.h \
    sys/timeb.h experimental/* immintrin.h x86intrin.h mmintrin.h xmmintrin.h emmintrin.h \
    pmmintrin.h tmmintrin.h smmintrin.h nmmintrin.h cl/cl* cl/opencl*";

const LINUX: &str = "sys/* bits/* linux/* asm/* arpa/* net/* netinet/* tr1/* alloca.h byteswap.h \
    cxxabi.h dirent.h dlfcn.h elf.h endian.h err.h execinfo.h features.h fnmatch.h getopt.h glob.h \
    grp.h libgen.h link.h netdb.h poll.h pthread.h pwd.h regex.h sched.h semaphore.h spawn.h \
    strings.h syslog.h termios.h unistd.h utime.h";

const WINDOWS: &str = "windows.h winsock2.h conio.h direct.h intrin.h io.h process.h tchar.h \
    crtdbg.h d3d1* dxgi*";

const OPTIONAL: &str = "mach/* mach-o/* arm_neon.h opencl/* opengl/* gl/* level_zero/* ze_api.h \
    cuda.h cuda_runtime* cuda_fp16.h cuda_bf16.h cublas* curand* cufft* cusparse* cusolver* hip/* \
    mpi.h mkl.h mkl_* tbb/* oneapi/tbb* oneapi/dnnl/* ittnotify.h";

struct Lists {
    names: FxHashMap<&'static str, HeaderKind>,
    /// The first prefix that matches decides.
    prefixes: Vec<(&'static str, HeaderKind)>,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let mut lists = Lists {
        names: FxHashMap::default(),
        prefixes: Vec::new(),
    };
    for (list, kind) in [
        (SYCL, HeaderKind::Sycl),
        (MAYBE_SYCL, HeaderKind::MaybeSycl),
        (STANDARD, HeaderKind::Standard),
        (TOOLKIT, HeaderKind::Toolkit),
        (SYSTEM, HeaderKind::System),
        (LINUX, HeaderKind::System),
        (WINDOWS, HeaderKind::Optional),
        (OPTIONAL, HeaderKind::Optional),
    ] {
        for entry in list.split_ascii_whitespace() {
            match entry.strip_suffix('*') {
                Some(prefix) => lists.prefixes.push((prefix, kind)),
                None => _ = lists.names.insert(entry, kind),
            }
        }
    }
    lists
});

/// Takes a name with `/` between its parts.
pub(super) fn classify(name: &str) -> HeaderKind {
    let lower_case = name.to_ascii_lowercase();
    let by_prefix = || {
        let mut prefixes = LISTS.prefixes.iter();
        prefixes.find_map(|(prefix, kind)| lower_case.starts_with(prefix).then_some(kind))
    };
    match LISTS.names.get(lower_case.as_str()).or_else(by_prefix) {
        // `<String.h>` and `<Memory>` may be a project's own.
        Some(HeaderKind::Standard) if name != lower_case => HeaderKind::Other,
        kind => kind.copied().unwrap_or(HeaderKind::Other),
    }
}

/// Whether the compiler finds a system header with no flag.
pub(super) fn comes_with_system(name: &str, is_windows: bool) -> bool {
    let own = if is_windows { WINDOWS } else { LINUX };
    classify(name) == HeaderKind::Standard || is_in(SYSTEM, name) || is_in(own, name)
}

/// Whether a system header's name is that of a large library, which is not worth entering.
pub(super) fn is_of_a_kit(name: &str) -> bool {
    name.contains('/') || name == "omp.h" || is_in(OPTIONAL, name)
}

/// Whether a header that is not entered declares code that uses a device by itself.
pub(super) fn is_device_kit(name: &str) -> bool {
    const KITS: &str = "cl/cl* cl/opencl* opencl/* level_zero/* ze_api.h cuda* cublas* curand* \
        cufft* cusparse* cusolver* hip/* mkl* oneapi/dnnl/*";
    classify(name) == HeaderKind::Toolkit || is_in(KITS, name)
}

pub(super) fn is_in(list: &str, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut entries = list.split_ascii_whitespace();
    entries.any(|entry| fits(&name, entry))
}

/// A pattern that ends in `*` is a prefix.
pub(super) fn fits(name: &str, pattern: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => name == pattern,
    }
}
