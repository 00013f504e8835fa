//! Kernels as symbols, code lenses and parameter tables.

use std::collections::BTreeMap;
use std::ops;

use lsp_types::{CodeLens, CodeLensParams, DocumentSymbolParams, Location, Range, SymbolKind};
use serde_json::{Value, json};
use syclcheck_analyzer::KernelReport;
use syclcheck_metadata::{NO_LOCATION, Parameter};

use super::{dataflow, distinct, needs};
use crate::check::{Checked, offsets};
use crate::text::is_word;

/// One lambda or functor of the document.
pub struct Kernel<'a> {
    /// A lambda's capture list, or a functor's name.
    head: ops::Range<usize>,
    pub range: Range,
    /// Never empty.
    instances: Vec<&'a KernelReport>,
}

/// The document's kernels in source order.
pub fn here(checked: &Checked) -> Vec<Kernel<'_>> {
    let mut by_place: BTreeMap<u32, Kernel> = BTreeMap::new();
    let all = checked.reports().flat_map(|report| &report.kernels);
    for report in all.filter(|report| checked.holds(report.span)) {
        let head = head(checked.text().as_str(), offsets(report.span));
        let kernel = by_place.entry(report.span.start).or_insert(Kernel {
            range: checked.text().range(head.clone()),
            head,
            instances: Vec::new(),
        });
        if kernel.instances.iter().all(|it| it.entry != report.entry) {
            kernel.instances.push(report);
        }
    }
    by_place.into_values().collect()
}

fn head(code: &str, span: ops::Range<usize>) -> ops::Range<usize> {
    let lambda = code.get(span.start..).filter(|rest| rest.starts_with('['));
    match lambda.and_then(|rest| rest.find(']')) {
        Some(length) => span.start..span.start + length + 1,
        None => span,
    }
}

impl Kernel<'_> {
    /// The kernel's name, without template arguments if there are several instantiations.
    fn name(&self) -> &str {
        let names = distinct(self.instances.iter().flat_map(|it| &it.entry.name));
        match names.as_slice() {
            [] => "unnamed kernel",
            [name] => name,
            [first, ..] => first.split('<').next().unwrap_or(first),
        }
    }

    fn summary(&self) -> String {
        match self.instances.as_slice() {
            [one] if !one.entry.complete => "parameters unknown".into(),
            [one] if one.entry.parameters.len() == 1 => "1 parameter".into(),
            [one] => format!("{} parameters", one.entry.parameters.len()),
            many => format!("{} instantiations", many.len()),
        }
    }

    /// Whether a word is the kernel's name, or the call that launches it.
    fn is_named_by(&self, code: &str, word: &ops::Range<usize>) -> bool {
        let spelled = &code[word.clone()];
        let names = self.instances.iter().flat_map(|it| &it.entry.name);
        let mut names = names.filter_map(|it| it.split('<').next()?.rsplit("::").next());
        let is_launch = spelled == "single_task" || spelled.starts_with("parallel_for");
        let between = code.get(word.end..self.head.start);
        names.any(|name| name == spelled && name.starts_with(is_word))
            || is_launch && between.is_some_and(|between| !between.contains(';'))
    }
}

pub fn lenses(checked: &Checked, _: &CodeLensParams) -> Vec<CodeLens> {
    let lens = |kernel: Kernel| {
        let title = format!("{}, {}: show dataflow", kernel.name(), kernel.summary());
        CodeLens {
            range: kernel.range,
            command: Some(dataflow::command(checked, title)),
            data: None,
        }
    };
    here(checked).into_iter().map(lens).collect()
}

/// As JSON, because lsp-types can't build a symbol without naming a deprecated field.
pub fn symbols(checked: &Checked, _: &DocumentSymbolParams) -> Vec<Value> {
    let symbol = |kernel: Kernel| {
        let (name, range, kind) = (kernel.name(), kernel.range, SymbolKind::FUNCTION);
        if checked.subject.client.nests_symbols {
            let detail = format!("kernel, {}", kernel.summary());
            json!({
                "name": name, "kind": kind, "detail": detail,
                "range": range, "selectionRange": range,
            })
        } else {
            let location = Location::new(checked.subject.document.uri.clone(), range);
            json!({ "name": name, "kind": kind, "location": location })
        }
    };
    here(checked).into_iter().map(symbol).collect()
}

/// For each instantiation of the kernels at an offset: the range that the hover applies to, and its
/// table.
pub fn descriptions(checked: &Checked, offset: usize) -> Vec<(ops::Range<usize>, String)> {
    let word = checked.text().word(offset);
    let mut found = Vec::new();
    for kernel in here(checked) {
        let range = if kernel.head.contains(&offset) {
            &kernel.head
        } else if kernel.is_named_by(checked.text().as_str(), &word) {
            &word
        } else {
            continue;
        };
        let instances = kernel.instances.iter();
        found.extend(instances.map(|it| (range.clone(), description(checked, it))));
    }
    found
}

fn description(checked: &Checked, report: &KernelReport) -> String {
    let kernel = &report.entry;
    let markup = checked.subject.client.markup;
    let mut title = markup.bold("kernel");
    title.extend(kernel.name.iter().map(|name| format!(" `{name}`")));
    title.extend(kernel.symbol.iter().map(|it| format!(", symbol `{it}`")));
    let body = if !kernel.complete {
        let reason = kernel.reason.as_deref().unwrap_or("no reason is known");
        let place = report.unknown_at.map(|span| checked.place(span));
        let place = place.map_or(String::new(), |place| format!(" ({place})"));
        format!("Its parameters are unknown: {reason}{place}.")
    } else if kernel.parameters.is_empty() {
        "It has no parameters.".into()
    } else {
        let head = ["#", "name", "role", "type", "passed as", "location"];
        markup.table(head, kernel.parameters.iter().enumerate().map(row))
    };
    let needs = needs::lines(checked, report);
    [vec![title, body], needs].concat().join("\n\n")
}

fn row((index, parameter): (usize, &Parameter)) -> [String; 6] {
    let mut passed = match (parameter.address_space, parameter.size) {
        (Some(space), _) => format!("{} pointer", space.name()),
        (None, Some(size)) => format!("{size} B"),
        (None, None) => String::new(),
    };
    passed.extend(parameter.read_only.then_some(", read-only"));
    passed.extend(parameter.no_alias.then_some(", no alias"));
    let type_name = parameter.type_name.as_ref();
    [
        index.to_string(),
        format!("`{}`", parameter.path.as_ref().unwrap_or(&parameter.name)),
        parameter.role.name().into(),
        type_name.map_or(String::new(), |name| format!("`{name}`")),
        passed,
        match parameter.buffer_location {
            NO_LOCATION => String::new(),
            location => location.to_string(),
        },
    ]
}
