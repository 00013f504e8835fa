//! What a program may be checked against: an FPGA board's memories, and devices.

/// A `global_mem` of a `board_spec.xml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BoardMemory {
    pub name: String,
    /// The total size of the memory's interfaces. None unless each has a size.
    pub bytes: Option<u64>,
    /// The words of the memory's `allocation_type`, such as `host`. Empty if it allows every type.
    pub allocation_types: Vec<String>,
}

/// An optional feature that a kernel's code may need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aspect {
    Fp16,
    Fp64,
    Atomic64,
}

impl Aspect {
    pub const ALL: [Aspect; 3] = [Aspect::Fp16, Aspect::Fp64, Aspect::Atomic64];

    /// The name in `sycl::aspect`.
    pub fn name(self) -> &'static str {
        match self {
            Aspect::Fp16 => "fp16",
            Aspect::Fp64 => "fp64",
            Aspect::Atomic64 => "atomic64",
        }
    }
}

/// A device's profile. A limit that it leaves out is not checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    pub name: String,
    pub aspects: Option<Vec<Aspect>>,
    pub sub_group_sizes: Option<Vec<u64>>,
    pub max_work_group_size: Option<u64>,
    /// In bytes.
    pub local_mem_size: Option<u64>,
}

impl Device {
    /// The figures are from intel/llvm's `DeviceConfigFile.td` and from public device listings.
    pub fn built_in() -> [Device; 4] {
        let device = |name: &str, aspects: &[Aspect], sub_groups: &[u64], items, kib: u64| Device {
            name: name.into(),
            aspects: Some(aspects.into()),
            sub_group_sizes: Some(sub_groups.into()),
            max_work_group_size: Some(items),
            local_mem_size: Some(kib * 1024),
        };
        let without_fp64 = [Aspect::Fp16, Aspect::Atomic64];
        [
            device("intel-arc-a", &without_fp64, &[8, 16, 32], 1024, 64),
            device("intel-iris-xe", &without_fp64, &[8, 16, 32], 512, 64),
            device("nvidia-a100", &Aspect::ALL, &[32], 1024, 163),
            device("amd-mi250", &Aspect::ALL, &[64], 1024, 64),
        ]
    }
}
