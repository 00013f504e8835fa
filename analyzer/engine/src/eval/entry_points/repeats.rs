//! Limits how often an abridged analysis goes through one function.
//!
//! A library instantiates a template for dozens of element types and tile sizes, and calls one
//! costly helper from every entry point. The first few of those find nearly all that is there.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use syclcheck_front::options::Effort;
use syclcheck_front::source::Span;

use crate::eval::Evaluator;
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{Form, Operand, Value};
use crate::sema::Tables;
use crate::sema::entities::{Callee, FunctionId, InstanceId};
use crate::sema::types::{Argument, Referent, TemplateName, Type, TypeKind};

/// The steps that the repeats of a function may take before no new instantiation of it is analysed.
const INSTANTIATION_STEPS: u64 = 15_000;
/// The steps that they may take before no call of it is followed.
const CALL_STEPS: u64 = 60_000;
/// The same in the run of `main`, whose findings may need any call.
const MAIN_CALL_STEPS: u64 = 250_000;
/// Once a unit has spent so many steps on code that doesn't run, it looks through only one
/// instantiation of each template.
const VISIT_STEPS: u64 = 20_000;
/// The same for a function that does no SYCL work, such as a logger or a test framework's.
const HELPER_STEPS: u64 = 12_000;
/// A function whose calls take no more steps on average is always followed. The limits for a helper
/// and for an entry point follow.
const CHEAP_CALL_STEPS: u64 = 1_000;
const CHEAP_HELPER_STEPS: u64 = 200;
const CHEAP_RUN_STEPS: u64 = 400;
/// How many template arguments, at any depth, tell two variants apart.
const MAX_ARGUMENTS: usize = 128;

/// A function, with the classes, lambdas, functions and enumerators that it is given. Those may
/// bring other code, while numbers and scalar types seldom do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant(u64);

#[derive(Default)]
struct Record {
    calls: u64,
    /// Of all calls but the first.
    repeated_steps: u64,
    /// The graph has a call of it that no discarded trial of a loop has made.
    is_in_graph: bool,
}

#[derive(Default)]
pub struct Repeats {
    /// The name spans of the functions that have records. The others need no `Variant`.
    functions: FxHashSet<Span>,
    records: FxHashMap<Variant, Record>,
    /// The variants in the order in which they got into the graph.
    in_graph: Vec<Variant>,
    visit_steps: u64,
}

impl Repeats {
    /// For `discard_since`.
    pub fn mark(&self) -> usize {
        self.in_graph.len()
    }

    /// The calls since the mark were part of a trial whose events are dropped.
    pub fn discard_since(&mut self, mark: usize) {
        for variant in self.in_graph.drain(mark..) {
            self.records.entry(variant).or_default().is_in_graph = false;
        }
    }
}

/// Whether a call is left out, with a note.
pub fn omits_call(
    evaluator: &mut Evaluator,
    instance: InstanceId,
    operands: &[Operand],
    span: Span,
) -> bool {
    let Some(id) = limited_callee(evaluator, instance) else {
        return false;
    };
    let is_spent = record(evaluator, id, instance, operands).is_some_and(|it| {
        let (limit, cheap) = match evaluator.sema.entities[instance].ran {
            _ if evaluator.imports.is_main_run => (MAIN_CALL_STEPS, CHEAP_CALL_STEPS),
            _ if is_helper(evaluator, id, operands) => (HELPER_STEPS, CHEAP_HELPER_STEPS),
            true => (CALL_STEPS, CHEAP_CALL_STEPS),
            false => (INSTANTIATION_STEPS, CHEAP_CALL_STEPS),
        };
        it.is_in_graph && it.repeated_steps > limit.max(it.calls * cheap)
    });
    let is_opaque = |it: &Operand| {
        let class = evaluator.sema.types.library_class(it.ty);
        matches!(class, Some(Class::Function | Class::Handler))
    };
    if !is_spent || operands.iter().any(is_opaque) {
        return false;
    }
    let name = evaluator.sema.entities[id].syntax.name.last();
    evaluator.note_unfollowed(&[name], span);
    let reason = format!(
        "`{name}` was analysed several times already, so this call is not followed, \
         and what it is given counts as unknown"
    );
    note(evaluator, span, &reason);
    true
}

/// Counts a call that began when `before` steps were spent.
pub fn count_call(
    evaluator: &mut Evaluator,
    instance: InstanceId,
    operands: &[Operand],
    before: u64,
) {
    let Some(id) = limited_callee(evaluator, instance) else {
        return;
    };
    let steps = evaluator.ledger.budgets.spent() - before;
    if steps > CHEAP_HELPER_STEPS || has_records(evaluator, id) {
        count(evaluator, id, instance, operands, steps, true);
    }
}

/// Runs an instantiation as an entry point, or looks through it if it is not `live`, unless enough
/// others of its template have been.
pub fn unless_spent<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: InstanceId,
    live: bool,
    run: impl FnOnce(&mut Evaluator<'a>),
) {
    let id = match evaluator.sema.entities[instance].callee {
        Callee::Function(id) if evaluator.options.effort != Effort::Full => id,
        _ => return run(evaluator),
    };
    let limit = |it: &Record| INSTANTIATION_STEPS.max(it.calls * CHEAP_RUN_STEPS);
    let is_spent = record(evaluator, id, instance, &[])
        .is_some_and(|it| it.repeated_steps > limit(it) && (it.is_in_graph || !live))
        || !live && has_enough_visits(evaluator, id);
    if is_spent {
        let reason =
            "several instantiations of this template were analysed, and the others are not";
        let name = evaluator.sema.entities[id].syntax.name.span;
        return note(evaluator, name, reason);
    }
    let before = evaluator.steps_used();
    run(evaluator);
    let steps = evaluator.steps_used().saturating_sub(before);
    evaluator.agenda.entry_points.repeats.visit_steps += if live { 0 } else { steps };
    count(evaluator, id, instance, &[], steps, live);
}

fn has_enough_visits(evaluator: &Evaluator, id: FunctionId) -> bool {
    evaluator.agenda.entry_points.repeats.visit_steps > VISIT_STEPS && has_records(evaluator, id)
}

/// None for a call that is always followed.
fn limited_callee(evaluator: &Evaluator, instance: InstanceId) -> Option<FunctionId> {
    let mode = evaluator.machine.mode;
    if evaluator.machine.command.is_some()
        || !mode.is_live()
        || mode.constant_required
        || evaluator.options.effort == Effort::Full
    {
        return None;
    }
    match evaluator.sema.entities[instance].callee {
        Callee::Function(id) => Some(id),
        Callee::Closure(_) => None,
    }
}

/// Whether neither the function nor what it is given is seen to do SYCL work.
fn is_helper(evaluator: &Evaluator, id: FunctionId, operands: &[Operand]) -> bool {
    let (name, types) = (
        evaluator.sema.entities[id].syntax.name.last(),
        &evaluator.sema.types,
    );
    let is_code = |it: &Operand| {
        matches!(types.kind(it.ty), TypeKind::Closure(_))
            || matches!(it.form, Form::Value(Value::Functions(..)))
    };
    !evaluator.relevance.may_work(name)
        && !evaluator.imports.relevance.works_visibly(name)
        && !operands.iter().any(is_code)
}

fn has_records(evaluator: &Evaluator, id: FunctionId) -> bool {
    let name = evaluator.sema.entities[id].syntax.name.span;
    (evaluator.agenda.entry_points.repeats.functions).contains(&name)
}

fn record<'e>(
    evaluator: &'e Evaluator,
    id: FunctionId,
    instance: InstanceId,
    operands: &[Operand],
) -> Option<&'e Record> {
    let variant = has_records(evaluator, id).then(|| variant(evaluator, id, instance, operands))?;
    evaluator.agenda.entry_points.repeats.records.get(&variant)
}

fn count(
    evaluator: &mut Evaluator,
    id: FunctionId,
    instance: InstanceId,
    operands: &[Operand],
    steps: u64,
    live: bool,
) {
    let variant = variant(evaluator, id, instance, operands);
    let repeats = &mut evaluator.agenda.entry_points.repeats;
    (repeats.functions).insert(evaluator.sema.entities[id].syntax.name.span);
    let record = repeats.records.entry(variant).or_default();
    record.repeated_steps += if record.calls > 0 { steps } else { 0 };
    record.calls += 1;
    if live && !std::mem::replace(&mut record.is_in_graph, true) {
        repeats.in_graph.push(variant);
    }
}

fn note(evaluator: &mut Evaluator, span: Span, reason: &str) {
    evaluator.machine.graph.coverage.omitted.calls = true;
    evaluator.note_skipped(span, reason);
}

fn variant(
    evaluator: &Evaluator,
    id: FunctionId,
    instance: InstanceId,
    operands: &[Operand],
) -> Variant {
    let (tables, function) = (&evaluator.sema, evaluator.sema.entities[id]);
    let mut code = CodeHasher {
        tables,
        hasher: FxHasher::default(),
        arguments_left: MAX_ARGUMENTS,
    };
    code.add_function(id);
    if let Some(class) = function.class {
        code.add_arguments(&tables.entities[class].arguments);
    }
    code.add_arguments(&tables.entities[instance].arguments);
    for operand in operands {
        if let Form::Value(Value::Functions(all, _)) = &operand.form {
            all.iter().for_each(|&it| code.add_function(it));
        }
    }
    Variant(code.hasher.finish())
}

/// Hashes the code that template arguments name, by where it is written.
struct CodeHasher<'t, 'a> {
    tables: &'t Tables<'a>,
    hasher: FxHasher,
    arguments_left: usize,
}

impl CodeHasher<'_, '_> {
    fn add_function(&mut self, id: FunctionId) {
        (self.tables.entities[id].syntax.name.span).hash(&mut self.hasher);
    }

    fn add_arguments(&mut self, arguments: &[Argument]) {
        let tables = self.tables;
        for argument in arguments {
            let Some(left) = self.arguments_left.checked_sub(1) else {
                return;
            };
            self.arguments_left = left;
            match argument {
                &Argument::Type(ty) => self.add_type(ty),
                Argument::Pack(elements) => self.add_arguments(elements),
                &Argument::Value(ty, value)
                    if matches!(tables.types.kind(ty), TypeKind::Enum(_)) =>
                {
                    value.hash(&mut self.hasher)
                }
                &Argument::Address(_, Referent::Function(instance))
                    if let Callee::Function(id) = tables.entities[instance].callee =>
                {
                    self.add_function(id)
                }
                Argument::Template(TemplateName::Class(id)) => id.hash(&mut self.hasher),
                _ => {}
            }
        }
    }

    fn add_type(&mut self, ty: Type) {
        let tables = self.tables;
        match *tables.types.kind(ty) {
            TypeKind::Pointer(inner)
            | TypeKind::Reference(inner)
            | TypeKind::RvalueReference(inner)
            | TypeKind::Array(inner, _) => self.add_type(inner),
            TypeKind::Closure(id) => tables.entities[id].syntax.introducer.hash(&mut self.hasher),
            TypeKind::Class(id) => {
                let class = &tables.entities[id];
                let definition = tables.entities[class.template].definition;
                definition.map(|it| it.span).hash(&mut self.hasher);
                self.add_arguments(&class.arguments);
            }
            TypeKind::Library(_, ref arguments) => self.add_arguments(arguments),
            _ => {}
        }
    }
}
