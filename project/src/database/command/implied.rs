//! The macros that flags other than `-D` define or remove. `.ci/driver` checks them against icpx.

use syclcheck_analyzer::MacroFlag;
use syclcheck_analyzer::command::{Compiler, Language, UNKNOWN_VALUE};
use syclcheck_analyzer::preprocess::Pass;

use super::flags::{Flag, Flags};
use super::{Context, cpu};

/// The macros that flags imply. The lists of names that its methods take are separated by spaces.
#[derive(Default)]
pub(super) struct Implied {
    pub macros: Vec<MacroFlag>,
    pub unknown: Vec<&'static str>,
    /// The default standard, if no flag gives one.
    pub standard: Option<&'static str>,
}

impl Implied {
    /// Each is `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, definitions: &str) {
        let each = definitions.split_whitespace();
        self.macros
            .extend(each.map(|it| MacroFlag::Define(it.into())));
    }

    pub fn define_with_unknown_value(&mut self, name: &str) {
        self.define(&format!("{name}={UNKNOWN_VALUE}"));
    }

    pub fn undefine(&mut self, names: &str) {
        let each = names.split_whitespace();
        self.macros
            .extend(each.map(|it| MacroFlag::Undefine(it.into())));
    }

    pub fn set(&mut self, names: &str, are_defined: bool) {
        match are_defined {
            true => self.define(names),
            false => self.undefine(names),
        }
    }

    fn forget(&mut self, names: &'static str) {
        let is_named = |name: &str| names.split(' ').any(|it| it == name);
        self.macros
            .retain(|(MacroFlag::Define(it) | MacroFlag::Undefine(it))| !is_named(it));
        self.leave_unknown(names);
    }

    /// A name that ends in `*` is a prefix. A macro that is defined or removed here stays known.
    pub fn leave_unknown(&mut self, patterns: &'static str) {
        self.unknown.extend(patterns.split_whitespace());
    }
}

/// Each row has a flag, the flags that undo it, the macros that it defines, and those that it
/// removes.
#[rustfmt::skip]
const SWITCHES: &[[&str; 4]] = &[
    ["-pthread", "-no-pthread", "_REENTRANT", ""],
    ["-fno-rtti", "-frtti", "", "__GXX_RTTI __cpp_rtti _CPPRTTI"],
    ["-fno-rtti-data", "-frtti", "", "_CPPRTTI"],
    ["-Wno-deprecated", "-Wdeprecated", "", "__DEPRECATED"],
    ["-fchar8_t", "-fno-char8_t", "__cpp_char8_t=202207L", ""],
    ["-fno-char8_t", "-fchar8_t", "", "__cpp_char8_t"],
    ["-fno-aligned-allocation -fno-aligned-new", "-faligned-allocation -faligned-new", "", "__cpp_aligned_new"],
    ["-fno-sized-deallocation", "-fsized-deallocation", "", "__cpp_sized_deallocation"],
    ["-fno-threadsafe-statics", "-fthreadsafe-statics", "", "__cpp_threadsafe_static_init"],
    ["-ffreestanding", "-fhosted", "__STDC_HOSTED__=0", ""],
    ["-fno-wchar", "", "", "_NATIVE_WCHAR_T_DEFINED _WCHAR_T_DEFINED"],
    ["-fno-sycl-unnamed-lambda -fsycl-host-compiler", "-fsycl-unnamed-lambda", "", "__SYCL_UNNAMED_LAMBDA__"],
    ["-fno-sycl-id-queries-fit-in-int", "-fsycl-id-queries-fit-in-int", "", "__SYCL_ID_QUERIES_FIT_IN_INT__"],
    ["-fpreview-breaking-changes", "", "__INTEL_PREVIEW_BREAKING_CHANGES", ""],
    ["-municode", "", "UNICODE", ""],
];

/// The macros that a flag may change in ways that are not modelled. The flags are prefixes.
#[rustfmt::skip]
const UNCERTAIN: &[[&str; 2]] = &[
    ["-fopenacc -acc", "_OPENACC"],
    ["-fiopenmp-simd -qopenmp-simd", "__INTEL_HOST_OPENMP"],
    ["-fstack-protector -fstack-security-check", "__SSP*"],
    ["-fcf-protection", "__CET__"],
    ["-fblocks", "__BLOCKS__"],
    ["-fsanitize", "__SANITIZE_*"],
    ["-fprofile- -fcs-profile- --coverage", "__LLVM_INSTR_PROFILE_*"],
    ["-fdefine-target-os-macros", "TARGET_OS_* TARGET_IPHONE_*"],
    ["-fseh-exceptions -fsjlj-exceptions", "__SEH__ __USING_SJLJ_*"],
    ["-fgnuc-version", "__GNUC* __GNUG__ __GXX_*"],
    ["-fnew-alignment", "__STDCPP_DEFAULT_NEW_ALIGNMENT__"],
    ["-mthread-model", "__STDCPP_THREADS__"],
    ["-fms-extensions -fno-ms-extensions", "_MSC_EXTENSIONS _NATIVE_* _WCHAR_T_DEFINED"],
    ["-mlong-double -fintel-long-double-size -malign-double", "__SIZEOF_LONG_DOUBLE__ __LONG_DOUBLE_* LDBL_*"],
    ["-fwchar-type -fsigned-wchar -fno-signed-wchar", "__SIZEOF_WCHAR_T__ __WCHAR_*"],
    ["-mkernel -fapple-kext", "__STDC_HOSTED__ __EXCEPTIONS __GXX_RTTI __cpp_exceptions __cpp_rtti"],
    ["-undef", "__* _GNU_SOURCE _LP64 linux unix"],
];

/// The drivers differ on whether these count when they are given for one pass.
const DECIDED_EARLY: &[[&str; 2]] = &[
    ["-O", "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__"],
    ["-frtti -fno-rtti", "__GXX_RTTI __cpp_rtti _CPPRTTI"],
];

const MICROSOFT_DIALECT: &str = "_MSC_* _MSVC_* _CPP* _NATIVE_* _WCHAR_T_DEFINED __GNUC* __GNUG__ \
    __GXX_* __EXCEPTIONS __STDC__ __STRICT_ANSI__";

/// The macros that name a system, a processor or the size of a type.
const PLATFORM: &str = "linux unix i386 __linux* __gnu_linux__ __unix* __ELF__ __APPLE* __MACH__ \
    __ANDROID* __FreeBSD__ __CYGWIN__ _WIN* __WIN* WIN32 WIN64 __MINGW* _M_* __x86_64* __amd64* \
    __i386* __i686* __aarch64__ __AARCH64* __arm* __ARM_* __FUNCTION_MULTI_* __powerpc* __PPC* __ppc* _ARCH_* __ALTIVEC__ \
    __VSX__ __riscv* __loongarch* __s390* __FXSR__ __MMX__ __SSE* __AVX* __FLOAT128__ _LP64 __LP64__ \
    _ILP32 __ILP32__ __SIZEOF_* __BIGGEST_* __BYTE_ORDER__ __LITTLE_* __BIG_* __CHAR_UNSIGNED__ \
    __LONG_* __POINTER_* __PTRDIFF_* __SIZE_* __INTPTR_* __UINTPTR_* __WCHAR_* __WORDSIZE __FP_FAST_* \
    __STDCPP_DEFAULT_* __GLIBC* _GNU_SOURCE CHAR_MIN CHAR_MAX LONG_MIN LONG_MAX ULONG_MAX SIZE_MAX \
    INTPTR_* UINTPTR_* PTRDIFF_* LDBL_* RAND_MAX";

pub(super) fn read(flags: &Flags, context: Context) -> Implied {
    let is_windows = context.platform.is_windows;
    let is_gnu = context.language == Language::Cpp && !is_windows;
    let mut implied = Implied {
        standard: is_gnu.then_some("gnu++17"),
        ..Implied::default()
    };
    for [on, off, defined, removed] in SWITCHES {
        if flags.switch(on, off) == Some(true) {
            implied.define(defined);
            implied.undefine(removed);
        }
    }
    for [starts, patterns] in UNCERTAIN {
        let fits = |flag: &Flag| starts.split(' ').any(|start| flag.name.starts_with(start));
        if flags.0.iter().any(fits) {
            implied.leave_unknown(patterns);
        }
    }
    match context.platform.foreign {
        Some(_) => implied.leave_unknown(PLATFORM),
        None => cpu::add_macros(&mut implied, flags),
    }
    if flags.switch("-fms-compatibility", "-fno-ms-compatibility") == Some(!is_windows) {
        implied.leave_unknown(MICROSOFT_DIALECT);
    }
    if flags.values("-x").any(|it| matches!(it, "cuda" | "hip")) {
        implied.leave_unknown("__CUDA* __HIP*");
    }
    if flags.last("-stdlib").is_some_and(|it| it.value == "libc++") {
        implied.undefine("__GLIBCXX__");
        implied.leave_unknown("_LIBCPP_*");
    }
    if flags.has("-qmkl") && context.language == Language::Sycl {
        implied.define("MKL_ILP64");
    }
    exceptions(&mut implied, flags, context);
    optimisation(&mut implied, flags, context);
    fast_math(&mut implied, flags, context);
    open_mp(&mut implied, flags, context);
    match is_windows {
        true => microsoft(&mut implied, flags, context),
        false => position_independence(&mut implied, flags),
    }
    for [names, macros] in DECIDED_EARLY {
        if flags.all(names).any(|flag| flag.is_for_one_pass) {
            implied.forget(macros);
        }
    }
    implied
}

fn exceptions(implied: &mut Implied, flags: &Flags, context: Context) {
    let on = "-fexceptions -fcxx-exceptions -fasync-exceptions";
    let given = flags.switch(on, "-fno-exceptions -fno-cxx-exceptions");
    if !given.unwrap_or(!context.is_cl) {
        implied.undefine("__EXCEPTIONS __cpp_exceptions _CPPUNWIND");
    }
}

fn optimisation(implied: &mut Implied, flags: &Flags, context: Context) {
    let is_sycl_device = context.language == Language::Sycl && context.pass == Pass::Device;
    let debugging = flags
        .0
        .iter()
        .rfind(|flag| flag.name.starts_with("-g") && !flag.name.starts_with("-gcc"));
    let level = match (flags.last("-O -fast"), context.compiler, debugging) {
        (Some(flag), ..) => flag.value.as_str(),
        (None, Compiler::Intel, None) => "2",
        (None, Compiler::Intel, Some(flag)) if flag.is("-g") => "0",
        (None, Compiler::Clang | Compiler::NotClang, _) if !is_sycl_device => "0",
        (None, Compiler::Clang, None) => "2",
        _ => return implied.leave_unknown("__OPTIMIZE__ __NO_INLINE__"),
    };
    implied.set("__OPTIMIZE__", level != "0");
    implied.set("__OPTIMIZE_SIZE__", matches!(level, "s" | "z"));
    let inlines = flags.switch(
        "-finline -finline-functions",
        "-fno-inline -fno-inline-functions",
    );
    implied.set("__NO_INLINE__", level == "0" || inlines == Some(false));
}

fn fast_math(implied: &mut Implied, flags: &Flags, context: Context) {
    const PARTS: [&str; 6] = [
        "-math",
        "fp-model",
        "-honor-",
        "signed-zeros",
        "approx-func",
        "fp-contract",
    ];
    let is_fast =
        |flag: &Flag| flag.is("-ffast-math -fast") || flag.is("-O") && flag.value == "fast";
    let is_relevant = |flag: &&Flag| is_fast(flag) || PARTS.iter().any(|it| flag.name.contains(it));
    let Some(last) = flags.0.iter().rfind(is_relevant) else {
        return;
    };
    let is_overruled = last.is("-O") && flags.last("-O") != Some(last);
    let is_precise =
        last.name.ends_with("fp-model") && matches!(&*last.value, "precise" | "strict");
    if is_fast(last) && !is_overruled {
        implied.define("__FAST_MATH__");
        if context.compiler != Compiler::Intel {
            implied.leave_unknown("__FINITE_MATH_ONLY__");
        }
    } else if !is_precise && !last.is("-fno-fast-math") {
        implied.leave_unknown("__FAST_MATH__ __FINITE_MATH_ONLY__");
    }
}

fn open_mp(implied: &mut Implied, flags: &Flags, context: Context) {
    let is_intels = flags.switch("-fiopenmp -qopenmp", "-fno-iopenmp -qno-openmp") == Some(true);
    // Clang compiles no OpenMP for GCC's runtime.
    let is_clangs = (flags.last("-fopenmp -fno-openmp"))
        .is_some_and(|flag| flag.is("-fopenmp") && flag.value != "libgomp");
    if is_intels {
        implied.define("__INTEL_HOST_OPENMP");
    }
    if is_intels || is_clangs {
        let version = flags.last("-fopenmp-version").map(|it| it.value.as_str());
        match (version, context.compiler) {
            (Some("45"), _) => implied.define("_OPENMP=201511"),
            (Some("50"), _) => implied.define("_OPENMP=201811"),
            (Some("51"), _) | (None, Compiler::Intel) => implied.define("_OPENMP=202011"),
            (Some("52"), _) => implied.define("_OPENMP=202111"),
            _ => implied.define_with_unknown_value("_OPENMP"),
        }
    }
}

fn position_independence(implied: &mut Implied, flags: &Flags) {
    let Some(flag) = flags.last("-fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie")
    else {
        return;
    };
    implied.undefine("__PIC__ __pic__ __PIE__ __pie__");
    let level = if flag.is("-fPIC -fPIE") { 2 } else { 1 };
    if flag.is("-fPIC -fpic -fPIE -fpie") {
        implied.define(&format!("__PIC__={level} __pic__={level}"));
    }
    if flag.is("-fPIE -fpie") {
        implied.define(&format!("__PIE__={level} __pie__={level}"));
    }
}

fn microsoft(implied: &mut Implied, flags: &Flags, context: Context) {
    let runtime = flags.last("-fms-runtime-lib").map(|it| it.value.as_str());
    let is_sycl = context.language == Language::Sycl;
    implied.set(
        "_DEBUG",
        runtime.is_some_and(|it| it.ends_with("_dbg")) || flags.has("-LDd"),
    );
    if context.pass == Pass::Host && (is_sycl || context.is_cl || runtime.is_some()) {
        implied.define("_MT");
        implied.set("_DLL", runtime.map_or(is_sycl, |it| it.starts_with("dll")));
    }
    if let Some(flag) = flags.last("-fms-compatibility-version -fmsc-version") {
        let digits: String = flag.value.chars().filter(|&it| it != '.').take(4).collect();
        match digits.len() == 4 && digits.parse::<u32>().is_ok() {
            true => implied.define(&format!("_MSC_VER={digits}")),
            false => implied.define_with_unknown_value("_MSC_VER"),
        }
        implied.define_with_unknown_value("_MSC_FULL_VER");
    }
}

pub(super) fn sanitizers(flags: &Flags) -> Vec<String> {
    let mut on = std::collections::BTreeSet::new();
    for flag in flags.all("-fsanitize -fno-sanitize") {
        for name in flag.value.split(',') {
            match (flag.is("-fsanitize"), name) {
                (true, _) => _ = on.insert(name),
                (false, "all") => on.clear(),
                (false, _) => _ = on.remove(name),
            }
        }
    }
    on.into_iter().map(String::from).collect()
}
