//! This rule is checked when the units' reports are merged, on the kernels of one program.

use rustc_hash::FxHashMap;
use syclcheck_front::source::{Sources, Span};

use crate::rules::{Group, Level, Manual, Rule};
use crate::{Diagnostic, Label};

pub static RULE: Rule = Rule::new(
    "duplicate-kernel-name",
    Group::Layout,
    Level::Error,
    "Two different kernels of one program get the same symbol.",
    MANUAL,
    |_| Vec::new(),
);

/// A kernel whose symbol is known.
#[derive(Clone, Copy)]
pub struct NamedKernel<'a> {
    pub symbol: &'a str,
    /// The kernel's name class, or its functor.
    pub name: Option<&'a str>,
    pub span: Span,
}

/// One finding for each kernel that has the symbol of an earlier one, by path and position.
pub fn findings<'a>(
    kernels: impl Iterator<Item = NamedKernel<'a>>,
    sources: &Sources,
) -> Vec<Diagnostic> {
    let mut kernels = Vec::from_iter(kernels);
    kernels.sort_by_key(|it| (sources.file(it.span.file).path().as_os_str(), it.span.start));
    // A header's kernel is the same in each unit, and in each copy of the header.
    let place = |span: Span| (sources.file(span.file).content_id(), span.start);
    let mut first_of: FxHashMap<&str, Span> = FxHashMap::default();
    let mut found = Vec::new();
    for kernel in kernels {
        let first = *first_of.entry(kernel.symbol).or_insert(kernel.span);
        if place(first) != place(kernel.span) {
            found.push(finding(kernel, first));
        }
    }
    found
}

fn finding(kernel: NamedKernel, first: Span) -> Diagnostic {
    let (shared, help) = match kernel.name {
        Some(name) => (format!("the name `{name}`"), "rename one of them"),
        None => (
            format!("the symbol `{}`", kernel.symbol),
            "name the kernels, or rename one of the functions that hold them",
        ),
    };
    Diagnostic {
        rule: RULE.name,
        message: format!(
            "two different kernels of one program have {shared}, so one may run in place of the other"
        ),
        span: kernel.span,
        labels: vec![Label {
            message: "the other kernel".into(),
            span: first,
        }],
        trace: Vec::new(),
        help: Some(help.into()),
        fix: None,
        is_conditional: false,
    }
}

const MANUAL: Manual = Manual {
    text: "
The runtime finds a kernel by its symbol. Two kernels get the same symbol if they have the same name class, if they are functors of the same name,
or if they are unnamed lambdas in `static` functions with the same name and parameters. An unnamed namespace does not keep them apart.

Within one file, the compiler rejects that. Where the two are in different files, DPC++ links them with no message, and runs one in place of the other.

Two files count as one program if the analysis follows a call from one into the other, if it \
follows calls from a third file into both, or if the compile database builds them
for one CMake target. See [Programs of many files](../programs.md). A kernel whose symbol is not \
known is not compared.",
    bad: "
class Step;

void add(sycl::queue &q, int *p) {
  q.single_task<Step>([=] { *p += 1; }).wait();
}

void halve(sycl::queue &q, int *p) {
  q.single_task<Step>([=] { *p /= 2; }).wait();
}",
    good: "
class Add;
class Halve;

void add(sycl::queue &q, int *p) {
  q.single_task<Add>([=] { *p += 1; }).wait();
}

void halve(sycl::queue &q, int *p) {
  q.single_task<Halve>([=] { *p /= 2; }).wait();
}",
};
