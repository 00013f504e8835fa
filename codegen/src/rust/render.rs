//! Writes one binding, laid out as rustfmt would, so that no build needs rustfmt.

use heck::ToUpperCamelCase;
use syclcheck_metadata::{NO_LOCATION, Parameter};

use super::Binding;
use super::fields::Field;
use crate::names::{printable, source_name};

const MAX_WIDTH: usize = 100;

pub fn binding(binding: &Binding<'_>, name: &str) -> String {
    let kernel = binding.known.kernel;
    let subject = match &kernel.name {
        Some(name) => format!("The kernel {}", code_span(name)),
        None => "An unnamed kernel".into(),
    };
    let place = code_span(&kernel.place());
    let borrows = binding.fields.iter().any(Field::borrows);
    let (declared, elided) = if borrows { ("<'a>", "<'_>") } else { ("", "") };
    let mut fields: String = binding.fields.iter().map(field).collect();
    if !fields.is_empty() {
        fields.insert(0, '\n');
    }
    let symbol = format!("\"{}\";", binding.known.symbol.escape_default());
    let symbol = member("const SYMBOL: &'static str =", &symbol);
    let table = table(&binding.fields);
    let pass = pass(&binding.fields);
    format!(
        "
/// {subject}, from {place}.
#[allow(dead_code)]
#[derive(Clone, Copy, Debug)]
pub struct {name}{declared} {{{fields}}}

impl launch::Launch for {name}{elided} {{
{symbol}    const PARAMETERS: &'static [launch::Parameter] = &[{table}];

{pass}}}
"
    )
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
    let statement = |field: &Field<'_>| format!("        to.push(&self.{})?;\n", field.name);
    let statements: String = fields.iter().map(statement).collect();
    format!(
        "    fn pass(&self, {receiver}: &mut launch::Arguments<'_>) -> launch::Result<()> {{
{statements}        Ok(())
    }}
"
    )
}

/// Markdown code that `text` can't close, so that it can't become a link, a tag or a doctest.
fn code_span(text: &str) -> String {
    match printable(text).replace('`', "\\u{60}") {
        text if text.is_empty() => "` `".into(),
        text => format!("`{text}`"),
    }
}
