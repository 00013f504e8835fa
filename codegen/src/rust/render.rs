//! Writes one binding, laid out as rustfmt would, so that no build needs rustfmt.

use heck::ToUpperCamelCase;
use syclcheck_metadata::{Kernel, Launch, NO_LOCATION, Parameter};

use super::Binding;
use super::fields::Field;
use crate::names::{printable, source_name};

const MAX_WIDTH: usize = 100;

pub fn binding(binding: &Binding<'_>, name: &str) -> String {
    let kernel = binding.known.kernel;
    let doc = kernel_doc(kernel);
    let borrows = binding.fields.iter().any(Field::borrows);
    let (declared, elided) = if borrows { ("<'a>", "<'_>") } else { ("", "") };
    let mut fields: String =
        (binding.fields.iter().filter(|it| it.is_given()).map(field)).collect();
    if !fields.is_empty() {
        fields.insert(0, '\n');
    }
    let symbol = format!("\"{}\";", binding.known.symbol.escape_default());
    let symbol = member("const SYMBOL: &'static str =", &symbol);
    let table = table(&binding.fields);
    let required = required_size(kernel);
    let pass = pass(&binding.fields);
    let held = held_pointers(&binding.fields);
    let runs_over = match kernel.dimensions {
        Some(count) => format!("impl launch::RunsOver<{count}> for {name}{elided} {{}}"),
        None => format!("impl<const ANY: usize> launch::RunsOver<ANY> for {name}{elided} {{}}"),
    };
    // `runs_over` is the longest line with the name in it. rustfmt has many ways to break such
    // lines.
    let skip = match runs_over.len() > MAX_WIDTH {
        true => "#[rustfmt::skip]\n",
        false => "",
    };
    format!(
        "
{doc}#[allow(dead_code)]
#[derive(Clone, Copy, Debug)]
{skip}pub struct {name}{declared} {{{fields}}}

{skip}impl launch::Launch for {name}{elided} {{
{symbol}    const PARAMETERS: &'static [launch::Parameter] = &[{table}];
{required}
{pass}{held}}}

{skip}{runs_over}
"
    )
}

fn kernel_doc(kernel: &Kernel) -> String {
    let subject = match (&kernel.name, &kernel.function) {
        (Some(name), _) => format!("The kernel {}", code_span(name)),
        (None, Some(function)) => format!("An unnamed kernel in {}", code_span(&function.name)),
        (None, None) => "An unnamed kernel".into(),
    };
    let mut doc = format!("/// {subject}, from {}.\n", code_span(&kernel.place()));
    doc += match kernel.launch {
        Some(Launch::SingleTask) => "/// It is a single task.\n",
        Some(Launch::Range) => "/// It runs over a range.\n",
        Some(Launch::NdRange | Launch::Hierarchical) => "/// It runs in work groups.\n",
        _ => "",
    };
    if let Some(size @ 1..) = kernel.required_sub_group_size {
        doc += &format!("/// It needs a device with sub-groups of {size}.\n");
    }
    doc
}

fn required_size(kernel: &Kernel) -> String {
    match kernel.required_work_group_size.as_deref() {
        Some(extents @ [_, ..]) => member(
            "const WORK_GROUP_SIZE: &'static [usize] =",
            &format!("&{extents:?};"),
        ),
        _ => String::new(),
    }
}

fn field(field: &Field<'_>) -> String {
    let first = field.first;
    let mut facts = vec![format!(
        "The {} {}",
        field.noun,
        code_span(source_name(first))
    )];
    if let Some(type_name) = &first.type_name {
        let relation = first.address_space.map_or("of type", |_| "to");
        facts.push(format!("{relation} {}", code_span(type_name)));
    }
    facts.extend(
        first
            .address_space
            .map(|space| format!("in `{space}` memory")),
    );
    facts.extend(location(first).map(|index| format!("at buffer location {index}")));
    let mut doc = format!("    /// {}.\n", facts.join(", "));
    if first.read_only {
        doc += "    /// The kernel only reads it.\n";
    }
    if first.no_alias {
        doc += "    /// No other argument may reach its memory.\n";
    }
    if first.no_offset == Some(true) {
        doc += "    /// Its offset must be zero.\n";
    }
    let declaration = format!("pub {}:", field.name);
    doc + &member(&declaration, &format!("{},", field.rust_type))
}

/// A line of a struct or an impl. rustfmt breaks it only if the second half then fits.
fn member(left: &str, right: &str) -> String {
    let one_line = format!("    {left} {right}");
    let second_line = format!("        {right}");
    if one_line.len() > MAX_WIDTH && second_line.len() <= MAX_WIDTH {
        format!("    {left}\n{second_line}\n")
    } else {
        one_line + "\n"
    }
}

fn table(fields: &[Field<'_>]) -> String {
    let entries: Vec<_> = fields
        .iter()
        .flat_map(|field| field.parameters.iter().map(|p| entry(&field.name, p)))
        .collect();
    match entries.as_slice() {
        [] => String::new(),
        [only] => only.replace('\n', "\n    "),
        _ => {
            let lines: String = entries.iter().map(|entry| format!("\n{entry},")).collect();
            lines.replace('\n', "\n        ") + "\n    "
        }
    }
}

fn entry(name: &str, parameter: &Parameter) -> String {
    let role = parameter.role.name();
    let space = parameter.address_space.map_or("None".into(), |space| {
        let variant = space.name().to_upper_camel_case();
        format!("Some(launch::AddressSpace::{variant})")
    });
    let (number, location) = (parameter.address_space_number, location(parameter));
    format!(
        "launch::Parameter {{
    name: \"{name}\",
    role: \"{role}\",
    address_space: {space},
    address_space_number: {number:?},
    buffer_location: {location:?},
}}"
    )
}

fn location(parameter: &Parameter) -> Option<i32> {
    Some(parameter.buffer_location).filter(|&index| index != NO_LOCATION)
}

fn pass(fields: &[Field<'_>]) -> String {
    let receiver = if fields.is_empty() { "_" } else { "to" };
    let statements: String = fields.iter().map(statement).collect();
    format!(
        "    fn pass(&self, {receiver}: &mut launch::Arguments<'_>) -> launch::Result<()> {{
{statements}        Ok(())
    }}
"
    )
}

fn statement(field: &Field<'_>) -> String {
    let (name, first) = (&field.name, field.first);
    if let (Some(bits), Some(size), Some(text)) =
        (first.constant_bits(), first.size, &first.constant)
    {
        let (text, width) = (printable(text), 8 * size);
        return format!("        // {name} = {text}\n        to.push(&{bits:#x}_u{width})?;\n");
    }
    let has_no_offset = first.no_offset == Some(true) && field.noun == "accessor";
    let method = if has_no_offset {
        "push_no_offset"
    } else {
        "push"
    };
    format!("        to.{method}(&self.{name})?;\n")
}

fn held_pointers(fields: &[Field<'_>]) -> String {
    let statement = |field: &Field<'_>| {
        let is_bytes = field.rust_type.starts_with("capture::Bytes");
        let offsets = field.first.pointer_offsets.as_ref().filter(|_| is_bytes)?;
        let name = &field.name;
        (!offsets.is_empty()).then(|| {
            format!("        all.extend(unsafe {{ self.{name}.pointers(&{offsets:?}) }});\n")
        })
    };
    match fields.iter().filter_map(statement).collect::<String>() {
        statements if statements.is_empty() => statements,
        statements => format!(
            "
    #[rustfmt::skip]
    unsafe fn held_pointers(&self) -> launch::Pointers {{
        let mut all = launch::Pointers::new();
{statements}        all
    }}
"
        ),
    }
}

/// Markdown code that `text` can't close, so that it can't become a link, a tag or a doctest.
fn code_span(text: &str) -> String {
    match printable(text).replace('`', "\\u{60}") {
        text if text.is_empty() => "` `".into(),
        text => format!("`{text}`"),
    }
}
