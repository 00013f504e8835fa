//! The macros that tell what the host's processor can do.

use super::flags::{Flag, Flags};
use super::implied::Implied;

/// Each instruction set, as after `-m`, with those that it includes.
const FEATURES: &[(&str, &str)] = &[
    ("mmx", ""),
    ("sse", ""),
    ("sse2", ""),
    ("sse3", ""),
    ("ssse3", "sse3"),
    ("sse4.1", "ssse3"),
    ("sse4.2", "sse4.1 popcnt crc32"),
    ("avx", "sse4.2 xsave"),
    ("avx2", "avx"),
    ("fma", "avx"),
    ("f16c", "avx"),
    ("avx512f", "avx2 fma f16c evex512"),
    ("avx512bw", "avx512f"),
    ("avx512cd", "avx512f"),
    ("avx512dq", "avx512f"),
    ("aes", ""),
    ("bmi", ""),
    ("bmi2", ""),
    ("crc32", ""),
    ("lzcnt", ""),
    ("movbe", ""),
    ("pclmul", ""),
    ("popcnt", ""),
    ("xsave", ""),
];

/// The processors whose instruction sets are all listed here. Any other may have any set.
const PROCESSORS: &[(&str, &str)] = &[
    ("x86-64", ""),
    ("x86-64-v2", "sse4.2 lahf_sahf"),
    ("x86-64-v3", "avx2 fma f16c bmi bmi2 lzcnt movbe lahf_sahf"),
];

/// These `-m` flags add no instruction set.
const NEUTRAL: &str = "-m64 -mtune -mllvm -mcmodel -mfpmath -mcx16 -mprefer-vector-width \
    -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mms-bitfields -mno-ms-bitfields";

const ALL_MACROS: &str = "__ADX__ __AES__ __AMX_* __APX_* __AVX* __BMI* __CCMP__ __CF__ __CLDEMOTE__ \
    __CLFLUSHOPT__ __CLWB__ __CLZERO__ __CMPCCXADD__ __CRC32__ __EGPR__ __ENQCMD__ __EVEX* __F16C__ \
    __FMA* __FSGSBASE__ __GFNI__ __HRESET__ __INVPCID__ __KL__ __LAHF_SAHF__ __LWP__ __LZCNT__ \
    __MOV* __MWAITX__ __NDD__ __NF__ __PCLMUL__ __PCONFIG__ __PKU__ __POPCNT__ __PPX__ \
    __PREFETCHI__ __PRFCHW__ __PTWRITE__ __PUSH2POP2__ __RAOINT__ __RDP* __RDRND__ __RDSEED__ \
    __RTM__ __SERIALIZE__ __SGX__ __SHA* __SHSTK__ __SM3__ __SM4__ __SSE3__ __SSE4* __SSSE3__ \
    __TBM__ __TSXLDTRK__ __UINTR__ __USERMSR__ __VAES__ __VPCLMULQDQ__ __WAITPKG__ __WBNOINVD__ \
    __WIDEKL__ __XOP__ __XSAVE* __ZU__ __atom* __corei7* __core2* __nocona* __znver*";

const BASIC_MACROS: &str = "__FXSR__ __MMX__ __SSE*";

pub(super) fn add_macros(implied: &mut Implied, flags: &Flags) {
    let is_machine =
        |flag: &&Flag| flag.name.starts_with("-m") && !flag.is(NEUTRAL) && !flag.is("-march");
    let machine_flags: Vec<_> = flags.0.iter().filter(is_machine).collect();
    if machine_flags
        .iter()
        .any(|it| it.name.starts_with("-mno-") || it.is("-mgeneral-regs-only"))
    {
        implied.leave_unknown(ALL_MACROS);
        return implied.leave_unknown(BASIC_MACROS);
    }
    let listed = |table: &[(&str, &'static str)], name: &str| {
        table
            .iter()
            .find(|(own, _)| *own == name)
            .map(|&(_, sets)| sets)
    };
    // Intel's `-xHost` shares its name with `-x c++`.
    let is_language =
        |name: &str| name.starts_with("c++") || ["c", "cuda", "hip", "none"].contains(&name);
    let mut processors = flags.all("-march -x -fast");
    let processor = processors.rfind(|flag| !is_language(&flag.value));
    let own_sets = processor.map_or(Some(""), |flag| listed(PROCESSORS, &flag.value));
    let (known, others): (Vec<_>, Vec<_>) = (machine_flags.iter().map(|flag| &flag.name[2..]))
        .partition(|name| listed(FEATURES, name).is_some());
    if own_sets.is_none() || !others.is_empty() {
        implied.leave_unknown(ALL_MACROS);
    }
    let mut open: Vec<_> = own_sets
        .unwrap_or_default()
        .split_whitespace()
        .chain(known)
        .collect();
    let mut sets = std::collections::BTreeSet::new();
    while let Some(set) = open.pop() {
        if sets.insert(set) {
            open.extend(listed(FEATURES, set).unwrap_or_default().split_whitespace());
        }
    }
    for set in sets {
        implied.define(&format!("__{}__", set.replace('.', "_").to_uppercase()));
    }
}
