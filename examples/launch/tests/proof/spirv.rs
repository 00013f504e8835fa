//! Reads the kernels' parameters from the text that `llvm-spirv -to-text` prints.

use std::collections::{BTreeMap, HashMap};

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

/// The parameters of each entry point, by its symbol.
pub fn kernels(text: &str) -> BTreeMap<String, Vec<Parameter>> {
    let without_length = |line| str::split_whitespace(line).skip(1).collect();
    let lines: Vec<Vec<&str>> = text.lines().map(without_length).collect();
    let mut module = Module::default();
    let mut entries = Vec::new();
    let mut function = "";
    for instruction in &lines {
        match instruction[..] {
            ["EntryPoint", _, id, symbol, ..] => entries.push((symbol.trim_matches('"'), id)),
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
        (symbol.to_owned(), parameters.collect())
    };
    entries.into_iter().map(signature).collect()
}

#[derive(Default)]
struct Module<'a> {
    definitions: HashMap<&'a str, Instruction<'a>>,
    decorations: HashMap<&'a str, Vec<Instruction<'a>>>,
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

impl Module<'_> {
    fn parameter(&self, of_type: &str, id: &str) -> Parameter {
        let (mut declaration, address_space) = match *self.definitions[of_type] {
            ["TypeInt", _, bits, _] => (format!("i{bits}"), 0),
            ["TypeFloat", _, "32"] => ("float".into(), 0),
            ["TypeFloat", _, "64"] => ("double".into(), 0),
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
            .map(|found| found[1])
            .collect()
    }

    /// Size and alignment in bytes.
    fn layout(&self, of_type: &str) -> (u64, u64) {
        match *self.definitions[of_type] {
            ["TypeInt" | "TypeFloat", _, bits, ..] => {
                let bytes = bits.parse::<u64>().unwrap() / 8;
                (bytes, bytes)
            }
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
