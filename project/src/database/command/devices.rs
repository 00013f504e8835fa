//! The devices that a command compiles for, and the macros that name them.

use syclcheck_analyzer::preprocess::Pass;
use syclcheck_metadata::Target;

use super::flags::Flags;
use super::implied::Implied;
use super::{adaptive_cpp, passes};

/// Each device is one more analysis of the file.
const MAX_DEVICES: usize = 64;

/// The first part of each kind's triple, its target, and how the names of its devices start.
const KINDS: &[(&str, Option<Target>, &str)] = &[
    ("spir64_fpga", Some(Target::Spir64Fpga), "spir64_fpga"),
    ("spir64_gen", Some(Target::Spir64), "spir64_gen intel_gpu_"),
    ("spir64_x86_64", Some(Target::Spir64), "spir64_x86_64"),
    ("spir64", Some(Target::Spir64), "spir64 spirv64"),
    ("spir", Some(Target::Spir64), "spir"),
    (
        "nvptx64",
        Some(Target::Nvptx64),
        "nvptx nvidia_gpu_ cuda sm_",
    ),
    ("amdgcn", Some(Target::Amdgcn), "amdgcn amd_gpu_ hip gfx"),
    ("native_cpu", None, "native_cpu"),
];

/// The devices of one kind that get the same flags.
#[derive(Debug)]
pub(super) struct Device {
    kind: &'static str,
    /// `None` if the command names no target.
    pub target: Option<Target>,
    pub names: Vec<String>,
}

impl Device {
    /// Whether `-Xarch_NAME` or `-Xsycl-target-frontend=NAME` applies to this device.
    pub fn answers_to(&self, name: &str) -> bool {
        name.split('-').next() == Some(self.kind) || self.names.iter().any(|own| own == name)
    }

    pub fn is_32_bit(&self) -> bool {
        self.kind == "spir"
    }
}

/// The command's devices in the order of `Target::ALL`. Never empty.
pub(super) fn of(flags: &Flags) -> Result<Vec<Device>, String> {
    let mut names = named(flags);
    names.sort_unstable();
    names.dedup();
    let addressed =
        (flags.0.iter()).filter_map(|flag| flag.name.strip_prefix("-Xsycl-target-frontend="));
    let addressed: std::collections::HashSet<_> = addressed.collect();
    let mut devices: Vec<Device> = Vec::new();
    for name in names {
        let fits = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
        let Some(&(kind, target, _)) = KINDS.iter().find(|(_, _, starts)| fits(starts)) else {
            continue;
        };
        let stands_alone = |name: &str| addressed.contains(name);
        let is_alike = |it: &&mut Device| it.kind == kind && !stands_alone(&it.names[0]);
        match devices.iter_mut().find(is_alike) {
            Some(device) if !stands_alone(name) => device.names.push(name.into()),
            _ => devices.push(Device {
                kind,
                target,
                names: vec![name.into()],
            }),
        }
        if devices.len() > MAX_DEVICES {
            return Err(format!("past the limit of {MAX_DEVICES} devices"));
        }
    }
    devices.sort_by_key(|it| {
        Target::ALL
            .iter()
            .position(|&target| Some(target) == it.target)
    });
    if devices.is_empty() {
        devices.push(Device {
            kind: "spir64",
            target: None,
            names: Vec::new(),
        });
    }
    Ok(devices)
}

fn named(flags: &Flags) -> Vec<&str> {
    let lists = flags.values("-fsycl-targets --offload-targets --offload-arch");
    let fpga = flags.has("-fintelfpga").then_some("spir64_fpga");
    let names = lists.flat_map(|list| list.split(',')).chain(fpga);
    names.chain(adaptive_cpp::backends(flags)).collect()
}

/// DPC++ names a device's architecture in both passes.
pub(super) fn add_macros(implied: &mut Implied, flags: &Flags, device: &Device, pass: Pass) {
    if device.kind == "native_cpu" {
        implied.leave_unknown("__SYCL_NATIVE_CPU__ __NativeCPU__ __SPIR* SPIR*");
    }
    let for_backend = flags
        .0
        .iter()
        .filter(|it| it.name.starts_with("-Xsycl-target-backend"));
    let for_backend = Flags::read(&passes::words_of(for_backend.map(|it| it.value.as_str())));
    let mut names = named(flags);
    names.extend(for_backend.values("--offload-arch --cuda-gpu-arch"));
    let is_triple = |name: &&str| {
        let first = name.split('-').next();
        KINDS
            .iter()
            .any(|&(kind, ..)| first == Some(kind) && kind != "spir64_x86_64")
    };
    let architectures: Vec<_> = names
        .iter()
        .copied()
        .filter(|name| !is_triple(name))
        .collect();
    let is_cuda_pass = device.kind == "nvptx64" && pass == Pass::Device;
    let is_only_device = names.len() <= 1 + architectures.len();
    match architectures[..] {
        [] if !names.iter().any(|name| name.starts_with("nvptx")) => {}
        [only] if is_only_device && let Some(name) = architecture_macro(only) => {
            implied.define(&name);
            if let Some((_, version)) = only.split_once("sm_").filter(|_| is_cuda_pass) {
                let digits = version.trim_end_matches(char::is_alphabetic);
                implied.define(&format!("__SYCL_CUDA_ARCH__={digits}0"));
            }
            if names.len() > 1 {
                implied.leave_unknown("__SYCL_TARGET_*");
            }
        }
        _ => {
            implied.leave_unknown("__SYCL_TARGET_*");
            if is_cuda_pass && !architectures.is_empty() {
                implied.define_with_unknown_value("__SYCL_CUDA_ARCH__");
            }
        }
    }
}

fn architecture_macro(name: &str) -> Option<String> {
    let starts = |start| name.starts_with(start);
    let full_name = match name {
        "spir64_x86_64" => "intel_x86_64".into(),
        _ if starts("sm_") => format!("nvidia_gpu_{name}"),
        _ if starts("gfx") => format!("amd_gpu_{name}"),
        // An Intel GPU has several names, and its macro uses only one.
        _ if starts("nvidia_gpu_") || starts("amd_gpu_") => name.into(),
        _ => return None,
    };
    Some(format!("__SYCL_TARGET_{}__", full_name.to_uppercase()))
}
