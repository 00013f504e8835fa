//! Which functions may lead to SYCL work, judging by the names in their bodies.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::{Token, TokenKind};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, Symbol};
use syclcheck_graph::Event;

use super::Evaluator;
use super::unseen::hidden_copies::MEMBER_COPY;

const LAUNCHES: &[&str] = &[
    "submit",
    "parallel_for",
    "single_task",
    "parallel_for_work_group",
    "nd_launch",
    "submit_with_event",
];

const OTHER_WORK: &[&str] = &[
    "buffer",
    "accessor",
    "host_accessor",
    "get_access",
    "get_host_access",
    "malloc_device",
    "malloc_host",
    "malloc_shared",
    "aligned_alloc_device",
    "aligned_alloc_host",
    "aligned_alloc_shared",
    "usm_allocator",
    "buffer_location",
    "dpct",
    "syclcompat",
    "mkl",
    "dpl",
];

/// Bounds the cost of comparing each alias with all the names.
const MAX_WORK_NAMES: usize = 256;

#[derive(Default)]
pub struct Relevance {
    pub launching: FxHashSet<Symbol>,
    pub working: FxHashSet<Symbol>,
    /// The names that some other function's body mentions.
    mentioned: FxHashSet<Symbol>,
}

/// The names that are SYCL work by themselves.
pub(super) struct Seeds {
    pub launches: Vec<Symbol>,
    /// The library's names, and the unit's aliases for them.
    pub work: Vec<Symbol>,
    /// The functions that take a queue, a handler or a buffer.
    pub receivers: Vec<Symbol>,
}

impl Seeds {
    pub fn of(unit: &ast::Unit, functions: &[&ast::Function]) -> Seeds {
        let symbols = |names: &[&str]| names.iter().map(|&it| Symbol::from(it)).collect::<Vec<_>>();
        let launches = symbols(LAUNCHES);
        let mut work = [launches.clone(), symbols(OTHER_WORK)].concat();
        let mut handles = symbols(&["queue", "handler", "buffer"]);
        for declaration in &unit.declarations {
            add_aliases(declaration, &mut work);
            add_aliases(declaration, &mut handles);
        }
        let receivers = functions.iter().filter(|it| takes_any(it, &handles));
        Seeds {
            launches,
            work,
            receivers: receivers.map(|it| it.name.last()).collect(),
        }
    }
}

impl Relevance {
    /// `known` names the functions that contain a command, or that the user describes.
    pub fn of(unit: &ast::Unit, known: impl Iterator<Item = Symbol>) -> Relevance {
        let mut functions = Vec::new();
        for declaration in &unit.declarations {
            collect_functions(declaration, &mut functions);
        }
        let Seeds {
            launches,
            mut work,
            receivers,
        } = Seeds::of(unit, &functions);
        work.extend(known);
        let callers = callers_by_name(&functions, &work);
        work.extend(receivers);
        let mentioned = callers.iter().filter(|(_, callers)| !callers.is_empty());
        Relevance {
            working: reaching(work, &callers),
            launching: reaching(launches, &callers),
            mentioned: mentioned.map(|(&name, _)| name).collect(),
        }
    }

    pub fn may_work(&self, name: Symbol) -> bool {
        self.working.contains(&name)
    }

    pub fn is_mentioned(&self, name: Symbol) -> bool {
        self.mentioned.contains(&name)
    }
}

/// The functions that lead to a launch without a member call.
/// Names such as `get` and `resize` otherwise link nearly every function to one.
pub(super) fn launching_plainly(unit: &ast::Unit) -> FxHashSet<Symbol> {
    let mut functions = Vec::new();
    (unit.declarations.iter()).for_each(|it| collect_functions(it, &mut functions));
    let launches = Vec::from_iter(LAUNCHES.iter().map(|&it| Symbol::from(it)));
    let names = functions.iter().map(|it| it.name.last());
    let mut callers: Callers = (names.chain(launches.clone()).map(|it| (it, Vec::new()))).collect();
    for function in &functions {
        let (FunctionBody::Present(body), own) = (&function.body, function.name.last()) else {
            continue;
        };
        for pair in body.tokens().windows(2) {
            if let Some(known) = callers.get_mut(&pair[1].text)
                && (!matches!(&*pair[0].text, "." | "->") || launches.contains(&pair[1].text))
            {
                known.push(own);
            }
        }
    }
    reaching(launches, &callers)
}

/// For each name, the functions whose bodies mention it.
type Callers = FxHashMap<Symbol, Vec<Symbol>>;

fn callers_by_name(functions: &[&ast::Function], library: &[Symbol]) -> Callers {
    let names = functions.iter().map(|function| function.name.last());
    let names = names.chain(library.iter().copied());
    let mut callers: Callers = names.map(|name| (name, Vec::new())).collect();
    for function in functions {
        let (FunctionBody::Present(body), own) = (&function.body, function.name.last()) else {
            continue;
        };
        for &name in body.names() {
            if name != own
                && let Some(known) = callers.get_mut(&name)
                && known.last() != Some(&own)
                && (name != "buffer" || names_buffer_type(body.tokens()))
            {
                known.push(own);
            }
        }
    }
    callers
}

/// C code often names a variable `buffer`. The SYCL type is followed by its arguments, a name or an
/// initializer.
fn names_buffer_type(tokens: &[Token]) -> bool {
    tokens.windows(2).any(|pair| {
        pair[0].text == "buffer"
            && (pair[1].kind == TokenKind::Identifier
                || matches!(&*pair[1].text, "<" | "(" | "{" | "::" | "&"))
    })
}

/// The names, and all functions that lead to one.
fn reaching(mut open: Vec<Symbol>, callers: &Callers) -> FxHashSet<Symbol> {
    let mut all: FxHashSet<Symbol> = open.iter().copied().collect();
    while let Some(name) = open.pop() {
        open.extend(callers[&name].iter().filter(|&&caller| all.insert(caller)));
    }
    all
}

/// Whether one of the names is a function that the unit declares and does not define.
pub(super) fn lacks_any_body(unit: &ast::Unit, names: &FxHashSet<Symbol>) -> bool {
    let mut functions = Vec::new();
    if !names.is_empty() {
        (unit.declarations.iter()).for_each(|it| collect_functions(it, &mut functions));
    }
    let mut unmatched: FxHashMap<Symbol, i32> = FxHashMap::default();
    for function in functions
        .iter()
        .filter(|it| names.contains(&it.name.last()))
    {
        *unmatched.entry(function.name.last()).or_default() += match function.body {
            FunctionBody::Absent => 1,
            _ => -1,
        };
    }
    unmatched.values().any(|&count| count > 0)
}

fn takes_any(function: &ast::Function, types: &[Symbol]) -> bool {
    let is_sycl = |name: &ast::Name| types.contains(&name.last());
    let mut parameters = function.signature.parameters.iter();
    parameters.any(|parameter| Node::Type(&parameter.ty).any_name(is_sycl))
}

/// Adds the type aliases whose definitions mention one of the names.
fn add_aliases(declaration: &Declaration, names: &mut Vec<Symbol>) {
    match declaration {
        Declaration::Namespace { members, .. } => {
            members.iter().for_each(|it| add_aliases(it, names))
        }
        Declaration::Alias(alias)
            if names.len() < MAX_WORK_NAMES
                && Node::Type(&alias.ty).any_name(|it| names.contains(&it.last())) =>
        {
            names.push(alias.name)
        }
        _ => {}
    }
}

pub(super) fn collect_functions<'a>(
    declaration: &'a Declaration,
    all: &mut Vec<&'a ast::Function>,
) {
    match declaration {
        Declaration::Namespace { members, .. } => members
            .iter()
            .for_each(|member| collect_functions(member, all)),
        Declaration::Class(class) => class
            .members
            .iter()
            .flatten()
            .for_each(|member| collect_functions(member, all)),
        Declaration::Function(function) => all.push(function),
        _ => {}
    }
}

impl Evaluator<'_> {
    pub(super) fn may_work(&self, names: &[Symbol]) -> bool {
        let program = &self.imports.relevance;
        (names.iter()).any(|&name| self.relevance.may_work(name) || program.may_work(name))
    }

    /// Notes that code with these names is not followed, and so may hide launches and copies.
    pub fn note_unfollowed(&mut self, names: &[Symbol], span: Span) {
        self.launches.has_hidden |= self.may_launch(names);
        let copies = || names.iter().any(|name| *name == MEMBER_COPY);
        if self.may_work(names) || self.machine.planning.is_on && copies() {
            self.machine.emit(Event::UnseenWork, span);
        }
    }

    pub(super) fn may_launch(&self, names: &[Symbol]) -> bool {
        let program = &self.imports.relevance;
        (names.iter())
            .any(|name| self.relevance.launching.contains(name) || program.may_launch(*name))
    }
}
