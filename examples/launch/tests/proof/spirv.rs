//! Reads the kernels' signatures from the text that `llvm-spirv -to-text` prints.

use std::collections::{BTreeMap, HashMap};

#[derive(Debug, PartialEq)]
pub struct Kernel {
    pub parameters: Vec<Parameter>,
    /// The required sizes, by the names of LLVM's metadata.
    pub required: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    /// The type and attributes as LLVM spells them, with an aggregate as an array of bytes.
    pub declaration: String,
    /// 0 for a value.
    pub address_space: u32,
    pub buffer_location: i32,
}

/// An instruction's name, then its operands.
type Instruction<'a> = &'a [&'a str];

/// Each entry point, by its symbol.
pub fn kernels(text: &str) -> BTreeMap<String, Kernel> {
    let without_length = |line| str::split_whitespace(line).skip(1).collect();
    let lines: Vec<Vec<&str>> = text.lines().map(without_length).collect();
    let mut module = Module::default();
    let mut entries = Vec::new();
    let mut function = "";
    for instruction in &lines {
        match instruction[..] {
            ["EntryPoint", _, id, symbol, ..] => entries.push((symbol.trim_matches('"'), id)),
            ["ExecutionMode", id, ..] => {
                module.modes.entry(id).or_default().push(&instruction[2..])
            }
            ["Function", _, id, ..] => function = id,
            ["FunctionParameter", of_type, id] => {
                let parameters = module.parameters.entry(function).or_default();
                parameters.push((of_type, id));
            }
            ["Decorate", id, ..] => module
                .decorations
                .entry(id)
                .or_default()
                .push(&instruction[2..]),
            ["Constant", _, id, ..] => drop(module.definitions.insert(id, instruction)),
            [name, id, ..] if name.starts_with("Type") => {
                module.definitions.insert(id, instruction);
            }
            _ => {}
        }
    }
    let signature = |(symbol, id): (&str, &str)| {
        let parameters = module.parameters.get(id).into_iter().flatten();
        let parameters = parameters.map(|(of_type, id)| module.parameter(of_type, id));
        let kernel = Kernel {
            parameters: parameters.collect(),
            required: module.required(id),
        };
        (symbol.to_owned(), kernel)
    };
    entries.into_iter().map(signature).collect()
}

#[derive(Default)]
struct Module<'a> {
    definitions: HashMap<&'a str, Instruction<'a>>,
    decorations: HashMap<&'a str, Vec<Instruction<'a>>>,
    modes: HashMap<&'a str, Vec<Instruction<'a>>>,
    /// Each function's parameters, as type and id.
    parameters: HashMap<&'a str, Vec<(&'a str, &'a str)>>,
}

/// SPIR-V's function parameter attributes, but for `ByVal`.
const ATTRIBUTES: [(&str, &str); 4] = [
    ("0", " zeroext"),
    ("1", " signext"),
    ("4", " noalias"),
    ("6", " readonly"),
];

/// The decorations that DPC++ makes of an annotated parameter's string attributes.
const ANNOTATIONS: [(&str, &str); 9] = [
    ("MMHostInterfaceAddressWidthINTEL", "awidth"),
    ("ConduitKernelArgumentINTEL", "conduit"),
    ("MMHostInterfaceDataWidthINTEL", "dwidth"),
    ("MMHostInterfaceLatencyINTEL", "latency"),
    ("MMHostInterfaceMaxBurstINTEL", "maxburst"),
    ("MMHostInterfaceReadWriteModeINTEL", "read-write-mode"),
    ("RegisterMapKernelArgumentINTEL", "register-map"),
    ("StableKernelArgumentINTEL", "stable"),
    ("MMHostInterfaceWaitRequestINTEL", "wait-request"),
];

impl Module<'_> {
    fn required(&self, id: &str) -> BTreeMap<String, Vec<String>> {
        let size = |mode: &Instruction| {
            let name = match mode[0] {
                "17" => "reqd_work_group_size",
                "35" => "intel_reqd_sub_group_size",
                _ => return None,
            };
            let extents = mode[1..].iter().map(|it| it.to_string());
            Some((name.to_owned(), extents.collect()))
        };
        self.modes
            .get(id)
            .into_iter()
            .flatten()
            .filter_map(size)
            .collect()
    }

    fn parameter(&self, of_type: &str, id: &str) -> Parameter {
        let (mut declaration, address_space) = match *self.definitions[of_type] {
            ["TypeInt", _, bits, _] => (format!("i{bits}"), 0),
            ["TypeFloat", _, "32"] => ("float".into(), 0),
            ["TypeFloat", _, "64"] => ("double".into(), 0),
            ["TypeImage", _, _, ref form @ ..] => (
                format!("target(\"spirv.Image\", void, {})", form.join(", ")),
                0,
            ),
            ["TypeSampler", _] => ("target(\"spirv.Sampler\")".into(), 0),
            ["TypePointer", _, _, pointee] if self.operands(id, "FuncParamAttr").contains(&"2") => {
                let size = self.layout(pointee).0;
                let alignment = self.operands(id, "Alignment")[0];
                (format!("ptr byval([{size} x i8]) align {alignment}"), 0)
            }
            ["TypePointer", _, storage, _] => {
                let space = address_space(storage);
                (format!("ptr addrspace({space})"), space)
            }
            ref other => panic!("unexpected parameter type {other:?}"),
        };
        for (number, attribute) in ATTRIBUTES {
            if self.operands(id, "FuncParamAttr").contains(&number) {
                declaration += attribute;
            }
        }
        // Every pointer has its elements' alignment, which in these kernels is at most 8.
        let alignment = self.operands(id, "Alignment").pop();
        let is_annotated = |bytes: &&str| address_space > 0 && bytes.parse::<u32>().unwrap() > 8;
        if let Some(bytes) = alignment.filter(is_annotated) {
            declaration += &format!(" \"sycl-alignment\"=\"{bytes}\"");
        }
        for (decoration, name) in ANNOTATIONS {
            declaration += &match self.operands(id, decoration)[..] {
                [] => continue,
                [""] => format!(" \"sycl-{name}\""),
                [value, ..] => format!(" \"sycl-{name}\"=\"{value}\""),
            };
        }
        let locations = self.operands(id, "BufferLocationINTEL");
        Parameter {
            declaration,
            address_space,
            buffer_location: locations.first().map_or(-1, |n| n.parse().unwrap()),
        }
    }

    fn operands(&self, id: &str, decoration: &str) -> Vec<&str> {
        let all = self.decorations.get(id).into_iter().flatten();
        all.filter(|found| found[0] == decoration)
            .map(|found| found.get(1).copied().unwrap_or_default())
            .collect()
    }

    /// Size and alignment in bytes.
    fn layout(&self, of_type: &str) -> (u64, u64) {
        match *self.definitions[of_type] {
            ["TypeInt" | "TypeFloat", _, bits, ..] => {
                let bytes = bits.parse::<u64>().unwrap() / 8;
                (bytes, bytes)
            }
            ["TypePointer", ..] => (8, 8),
            ["TypeArray", _, element, length] => {
                let (size, alignment) = self.layout(element);
                (
                    size * self.definitions[length][3].parse::<u64>().unwrap(),
                    alignment,
                )
            }
            ["TypeStruct", _, ref members @ ..] => {
                let (mut end, mut widest) = (0_u64, 1);
                for (size, alignment) in members.iter().map(|member| self.layout(member)) {
                    end = end.next_multiple_of(alignment) + size;
                    widest = widest.max(alignment);
                }
                (end.next_multiple_of(widest), widest)
            }
            ref other => panic!("unexpected member type {other:?}"),
        }
    }
}

/// LLVM's number for a storage class.
fn address_space(storage: &str) -> u32 {
    match storage {
        "5" => 1,
        "4" => 3,
        "5936" => 5,
        "5937" => 6,
        other => panic!("unexpected storage class {other}"),
    }
}
