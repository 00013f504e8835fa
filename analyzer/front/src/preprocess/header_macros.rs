//! The macros that a header which is never entered may define, beyond those with a known value.
//!
//! A name that ends in `*` is a prefix. The prefixes are narrow, so that a program's own `M_TILE` or
//! `MAX_DEPTH` fits none.

use super::header_names::{HeaderKind, classify, fits, is_in};

/// Any header that is not entered may include the C and C++ library, and with it much of POSIX.
const STANDARD: &str = "__cpp_lib_* __GLIBC* _GLIBCXX* _PSTL_* __USE_* __BYTE_ORDER __BIG_ENDIAN \
    __LITTLE_ENDIAN __PDP_ENDIAN __FLOAT_WORD_ORDER __STDC_IEC_* __STDC_ISO_* __bool_true_* _POSIX* \
    _XOPEN_* _SC_* _PC_* _CS_* _DEFAULT_SOURCE _LARGEFILE* _ISOC* _IOFBF _IOLBF _IONBF _STDINT_H \
    _STDIO_H _STDLIB_H _STRING_H _MATH_H _UNISTD_H BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN PDP_ENDIAN \
    ATOMIC_BOOL_* ATOMIC_CHAR* ATOMIC_FLAG_INIT ATOMIC_INT_* ATOMIC_LLONG_* ATOMIC_LONG_* \
    ATOMIC_POINTER_* ATOMIC_SHORT_* ATOMIC_VAR_INIT CLOCK_BOOTTIME* CLOCK_MONOTONIC* CLOCK_PROCESS_* \
    CLOCK_REALTIME* CLOCK_TAI CLOCK_THREAD_* CLONE_* CPU_ALLOC* CPU_CLR* CPU_COUNT CPU_ISSET* CPU_SET* \
    CPU_ZERO* DBL_* FLT_* LDBL_* DECIMAL_DIG FD_* FE_* FP_ILOGB* FPE_* HUGE_VAL* LC_* MATH_ERR* M_1_PI* \
    M_2_PI* M_2_SQRTPI* M_Ef* M_El M_LN* M_LOG10E* M_LOG2E* M_PI* M_SQRT* PRIX* PRId* PRIi* PRIo* PRIu* \
    PRIx* SCNd* SCNi* SCNo* SCNu* SCNx* INT_FAST* INT_LEAST* UINT_FAST* UINT_LEAST* INT_WIDTH LONG_BIT \
    LONG_LONG_M* ULONG_LONG_MAX WORD_BIT SSIZE_MAX WCHAR_M* WINT_M* WEOF MB_CUR_MAX MB_LEN_MAX NAME_MAX \
    LINE_MAX HOST_NAME_MAX IOV_MAX PIPE_BUF FOPEN_MAX TMP_MAX L_tmpnam P_tmpdir TIME_UTC TIMER_ABSTIME \
    ITIMER_* PTHREAD_* SCHED_* SEEK_* SEM_FAILED STDERR_FILENO STDIN_FILENO STDOUT_FILENO F_OK R_OK \
    W_OK X_OK S_I* SYS_* __NR_* SA_* SIG_* NSIG MINSIGSTKSZ SIGABRT SIGALRM SIGBUS SIGCHLD SIGCONT \
    SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGKILL SIGPIPE SIGPOLL SIGPROF SIGPWR SIGQUIT SIGRTM* SIGSEGV \
    SIGSTK* SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTT* SIGURG SIGUSR* SIGVTALRM SIGWINCH SIGX* \
    WEXIT* WIF* WNOHANG WSTOP* WTERMSIG WUNTRACED E2BIG EACCES EADDR* EAFNOSUPPORT EAGAIN EALREADY \
    EBAD* EBUSY ECANCELED ECHILD ECONN* EDEADL* EDESTADDRREQ EDOM EDQUOT EEXIST EFAULT EFBIG EHOST* \
    EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE \
    ENAMETOOLONG ENET* ENFILE ENO* ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPIPE EPROTO* ERANGE \
    EROFS ESHUTDOWN ESPIPE ESRCH ESTALE ETIME* ETXTBSY EWOULDBLOCK EXDEV alloca assert be16toh be32toh \
    be64toh errno htobe* htole* le16toh le32toh le64toh math_errhandling offsetof setjmp stderr stdin \
    stdout va_* BOOL_MAX SNAN* TEMP_FAILURE_RETRY UTIME_* st_atime st_ctime st_mtime timeradd \
    timersub";

const POSIX: &str = "AF_* AI_* AT_* DT_* EAI_* FALLOC_* FIO* FNM_* F_* GLOB_* INADDR_* INET* IPPROTO_* \
    IPV6_* IP_* LOCK_EX LOCK_NB LOCK_SH LOCK_UN MADV_* MAP_* MCL_* MFD_* MREMAP_* MSG_* MS_* M_ARENA_* \
    M_MMAP_* M_TRIM_* NI_* O_* PF_* POLL* POSIX_* PRIO_* PROT_* PR_* REG_* RLIM* RTLD_* RUSAGE_* SHUT_* \
    SIOC* SOCK_* SOL_* SOMAXCONN SO_* TCP_* TCSA* TIOC* WCOREDUMP _DIRENT_HAVE_* bswap_* htonl htons \
    ntohl ntohs";

const OPENCL: &str = "CL_* cl_khr_* cl_ext_* cl_intel_*";

/// Headers, in lower case, and their macros.
const BY_HEADER: [(&str, &str); 14] = [
    (
        "sys/param.h",
        "MAX MIN MAXHOSTNAMELEN MAXPATHLEN NBBY HZ howmany powerof2 roundup",
    ),
    ("syslog.h sys/syslog.h", "LOG_*"),
    (
        "cpuid.h intrin.h immintrin.h x86intrin.h xmmintrin.h emmintrin.h smmintrin.h",
        "_MM_* _CMP_* _mm_* _mm256_* _mm512_* bit_*",
    ),
    ("cl/* opencl/*", OPENCL),
    ("gl/* opengl/*", "GL_* GLU* GLEW_* GLX_* FREEGLUT*"),
    ("level_zero/* ze_api.h", "ZE_* ZES_* ZET_*"),
    (
        "cuda* cublas* curand* cufft* cusparse* cusolver*",
        "CUDA* CU_* CUBLAS_* CURAND_* CUFFT_* CUSPARSE_* CUSOLVER_*",
    ),
    ("hip/*", "HIP_* __HIP_*"),
    ("mpi.h", "MPI* OMPI_* OPEN_MPI I_MPI_*"),
    (
        "mkl* oneapi/mkl* oneapi/math* dpct/*",
        "MKL_* INTEL_MKL_* __INTEL_MKL* ONEMKL_* ONEMATH_*",
    ),
    (
        "tbb/* oneapi/tbb* oneapi/dpl/* dpstd/*",
        "TBB_* __TBB_* ONEDPL_* _ONEDPL_*",
    ),
    ("dnnl* oneapi/dnnl/*", "DNNL_*"),
    ("oneapi/ccl* oneapi/dal*", "CCL_* ONEDAL_*"),
    ("dpct/* syclcompat*", "DPCT_COMPAT* SYCLCOMPAT_*"),
];

/// These headers define too many names to list.
const ANY_NAME: &str = "windows.h winsock2.h d3d1* dxgi* linux/* asm/* mach/* elf.h termios.h";

/// What the headers of one unit that are not entered may define.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct HeaderMacros {
    /// A bit for each of `all_lists`.
    lists: u32,
}

fn all_lists() -> impl Iterator<Item = &'static str> {
    (BY_HEADER.iter().map(|it| it.1)).chain([POSIX, OPENCL, STANDARD])
}

impl HeaderMacros {
    pub(super) fn of(header: &str) -> HeaderMacros {
        use HeaderKind::*;
        let kind = classify(header);
        let by_kind = [
            kind == System,
            matches!(kind, Sycl | MaybeSycl | Toolkit),
            true,
        ];
        let own = BY_HEADER.iter().map(|(headers, _)| is_in(headers, header));
        let bits = own.chain(by_kind).enumerate();
        HeaderMacros {
            lists: bits.map(|(at, is_set)| u32::from(is_set) << at).sum(),
        }
    }

    pub(super) fn add(&mut self, other: HeaderMacros) {
        self.lists |= other.lists;
    }

    pub(super) fn may_hold(&self, name: &str) -> bool {
        // Every pattern has at least two characters, and searching for those is faster than
        // splitting a list.
        let Some(start) = name.get(..2) else {
            return false;
        };
        let mut lists = (all_lists().enumerate()).filter(|(at, _)| self.lists >> at & 1 == 1);
        lists.any(|(_, list)| {
            let mut starts = list
                .match_indices(start)
                .map(|(at, _)| at)
                .filter(|&at| at == 0 || list.as_bytes()[at - 1] == b' ');
            starts.any(|at| {
                list[at..]
                    .split(' ')
                    .next()
                    .is_some_and(|pattern| fits(name, pattern))
            })
        })
    }
}

pub(super) fn may_define_any_name(header: &str) -> bool {
    is_in(ANY_NAME, header)
}
