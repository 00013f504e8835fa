//! What the `acpp` script adds to a command, and the macros that AdaptiveCpp's headers derive from
//! that.

use syclcheck_analyzer::command::Compiler;
use syclcheck_analyzer::preprocess::Pass;
use syclcheck_metadata::Target;

use super::devices::Device;
use super::flags::Flags;
use super::implied::Implied;

/// The backends, such as `omp`, `cuda` and `generic`. Empty if the installation's default decides.
pub(super) fn backends(flags: &Flags) -> Vec<&str> {
    let targets = flags.last("--acpp-targets --hipsycl-targets --opensycl-targets");
    let targets = targets.into_iter().flat_map(|flag| flag.value.split(';'));
    let backends =
        targets.filter_map(|it| it.trim_matches(['"', '\'', ' ']).split([':', '.']).next());
    backends.collect()
}

/// Only the backends with a Clang plugin say which compiler the script runs.
pub(super) fn compiler(flags: &Flags) -> Compiler {
    let needs_clang = |backend: &&str| matches!(*backend, "generic" | "sscp" | "cuda" | "hip");
    match backends(flags).iter().any(needs_clang) {
        true => Compiler::Clang,
        false => Compiler::Unknown,
    }
}

pub(super) fn add_macros(implied: &mut Implied, flags: &Flags, device: &Device, pass: Pass) {
    implied.standard = Some("c++17");
    implied.define("__ACPP__ __ADAPTIVECPP__ __HIPSYCL__ __OPENSYCL__");
    implied.undefine("__INTEL_LLVM_COMPILER __INTEL_CLANG_COMPILER");
    implied.leave_unknown("__ACPP_* __HIPSYCL_*");
    if flags.has("--acpp-stdpar") {
        implied.define(
            "__ACPP_STDPAR__ __ADAPTIVECPP_STDPAR__ __HIPSYCL_STDPAR__ __OPENSYCL_STDPAR__",
        );
    }
    let backends = backends(flags);
    let has = |backend| backends.contains(&backend);
    let (is_generic, has_cuda, has_hip) = (has("generic") || has("sscp"), has("cuda"), has("hip"));
    if backends.is_empty() || has("cuda-nvcxx") {
        implied.leave_unknown("_OPENMP __SYCL_SINGLE_SOURCE__ __CUDA* __HIP* __NVCOMPILER*");
        return;
    }
    if has("omp") {
        implied.define("__ACPP_ENABLE_OMPHOST_TARGET__ __HIPSYCL_ENABLE_OMPHOST_TARGET__");
        implied.define_with_unknown_value("_OPENMP");
    }
    for (backend, is_on) in [
        ("LLVM_SSCP", is_generic),
        ("CUDA", has_cuda),
        ("HIP", has_hip),
    ] {
        let names = format!("__ACPP_ENABLE_{backend}_TARGET__ __HIPSYCL_ENABLE_{backend}_TARGET__");
        implied.set(&names, is_on);
    }
    implied.set(
        "__SYCL_SINGLE_SOURCE__",
        is_generic && !has_cuda && !has_hip,
    );
    if has_cuda || has_hip {
        implied.leave_unknown("__CUDA* __HIP*");
        implied.define("__host__= __device__=");
    }

    // Only CUDA and HIP have a separate device pass. The generic backend compiles everything in
    // one.
    let on_device = |target| pass == Pass::Device && device.target == Some(target);
    let (is_cuda_pass, is_hip_pass) = (on_device(Target::Nvptx64), on_device(Target::Amdgcn));
    let is_device_only = is_cuda_pass || is_hip_pass;
    implied.set("__SYCL_DEVICE_ONLY__ SYCL_DEVICE_ONLY", is_device_only);
    implied.set("__NVPTX__ __CUDA_ARCH__", is_cuda_pass);
    implied.set("__AMDGCN__ __AMDGPU__ __HIP_DEVICE_COMPILE__", is_hip_pass);
    if is_cuda_pass {
        implied.define_with_unknown_value("__CUDA_ARCH__");
    }
    if !(is_generic && (has_cuda || has_hip)) {
        for (suffix, holds) in [
            ("", is_device_only || is_generic),
            ("_HOST", !is_device_only),
            ("_CUDA", is_cuda_pass),
            ("_HIP", is_hip_pass),
            ("_SSCP", is_generic),
        ] {
            let rest = format!("LIBKERNEL_IS_DEVICE_PASS{suffix}={}", u8::from(holds));
            implied.define(&format!("ACPP_{rest} HIPSYCL_{rest}"));
        }
    }
}
