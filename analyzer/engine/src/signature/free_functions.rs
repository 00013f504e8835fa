//! Free-function kernels: functions that a property makes kernels, with the function's parameters.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::syntax::ast::{Expr, ExprKind, FunctionBody, Signature};
use syclcheck_metadata::{Kernel, Launch, Parameter};

use super::parameters::Builder;
use super::required_sizes::RequiredSizes;
use super::{KernelReport, Signatures, Surroundings};
use crate::library::Class;
use crate::models::HostFacts;
use crate::sema::captures::Gap;
use crate::sema::entities::{Callee, Certainty, Entity, FunctionId, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind};
use crate::sema::types::{Argument, Referent, Type};

/// A function's definition, and those of its declarations that have properties.
struct Candidate {
    instance: InstanceId,
    definition: FunctionId,
    declarations: Vec<FunctionId>,
}

/// What the properties of a function say.
#[derive(Default)]
struct Properties {
    launch: Option<(Launch, Option<u8>)>,
    /// Some property is unknown, and may make the function a kernel.
    has_unknown: bool,
}

impl<'a> Signatures<'_, 'a> {
    pub(super) fn free_function_reports(
        &mut self,
        usm_spaces: bool,
        unit: &Surroundings<'a>,
    ) -> Vec<KernelReport> {
        let (mut instances, mut reports) = (Vec::new(), Vec::new());
        for candidate in self.candidates() {
            if let Some(report) = self.free_function_report(&candidate, usm_spaces, unit) {
                instances.push(candidate.instance);
                reports.push(report);
            }
        }
        let symbols = self.free_function_symbols(&instances, unit);
        for (report, symbol) in reports.iter_mut().zip(symbols) {
            report.entry.symbol = symbol;
        }
        reports
    }

    /// Each non-template function with a property, and each used instance of a template with one.
    fn candidates(&mut self) -> Vec<Candidate> {
        let entities = &self.evaluator.sema.entities;
        let marked: Vec<_> = (0..entities.functions.len())
            .map(FunctionId)
            .filter(|&id| entities[id].class.is_none())
            .filter(|&id| self.evaluator.sema.is_own(entities[id].scope))
            .filter(|&id| {
                written_properties(&entities[id].syntax.signature)
                    .next()
                    .is_some()
            })
            .collect();
        if marked.is_empty() {
            return Vec::new();
        }
        let (templates, plain): (Vec<_>, Vec<_>) = marked
            .into_iter()
            .partition(|&id| entities[id].head.is_some());
        let mut by_name: FxHashMap<_, Vec<FunctionId>> = FxHashMap::default();
        for &id in &templates {
            let function = entities[id];
            by_name
                .entry((function.scope, function.syntax.name.last()))
                .or_default()
                .push(id);
        }
        let mut found: Vec<(InstanceId, FunctionId)> = Vec::new();
        for instance in (0..entities.instances.len()).map(InstanceId) {
            let entry = &self.evaluator.sema.entities[instance];
            let (Callee::Function(definition), true) = (entry.callee, entry.used > Certainty::No)
            else {
                continue;
            };
            let function = self.evaluator.sema.entities[definition];
            for &id in by_name
                .get(&(function.scope, function.syntax.name.last()))
                .into_iter()
                .flatten()
            {
                if self.declares(id, instance) {
                    found.push((instance, id));
                }
            }
        }
        // An explicit specialisation is compiled even where nothing uses it.
        let entities = &self.evaluator.sema.entities;
        let used: FxHashSet<_> = found.iter().map(|&(it, _)| entities[it].callee).collect();
        let is_unused = |id: &FunctionId| {
            entities[*id].is_specialization() && !used.contains(&Callee::Function(*id))
        };
        let unused: Vec<_> = templates.into_iter().filter(is_unused).collect();
        for id in plain.into_iter().chain(unused) {
            found.push((
                self.evaluator.instance_with_unknowns(Callee::Function(id)),
                id,
            ));
        }
        found.sort_by_key(|(instance, _)| instance.0);
        let entities = &self.evaluator.sema.entities;
        let candidate = |all: &[(InstanceId, FunctionId)]| match entities[all[0].0].callee {
            Callee::Function(id)
                if matches!(entities[id].syntax.body, FunctionBody::Present(_)) =>
            {
                Some(Candidate {
                    instance: all[0].0,
                    definition: id,
                    declarations: all.iter().map(|it| it.1).collect(),
                })
            }
            _ => None,
        };
        found
            .chunk_by(|a, b| a.0 == b.0)
            .filter_map(candidate)
            .collect()
    }

    /// Whether the instance belongs to this declaration of a template.
    fn declares(&mut self, id: FunctionId, instance: InstanceId) -> bool {
        let entities = &self.evaluator.sema.entities;
        let (entry, function) = (&entities[instance], entities[id]);
        if [entry.callee, entry.declared].contains(&Callee::Function(id)) {
            return true;
        }
        if function.is_specialization() || matches!(function.syntax.body, FunctionBody::Present(_))
        {
            return false;
        }
        let (explicit, parameters) = (
            Argument::flatten(&entry.arguments),
            entry.parameters.clone(),
        );
        (self.evaluator.sema()).function_taking(&[id], Some(&explicit), &parameters)
            == Some(instance)
    }

    /// `None` for a function that is not a kernel.
    fn free_function_report(
        &mut self,
        candidate: &Candidate,
        usm_spaces: bool,
        unit: &Surroundings<'a>,
    ) -> Option<KernelReport> {
        let (mut properties, mut sizes) = (Properties::default(), RequiredSizes::NONE);
        for &id in candidate.declarations.iter().chain([&candidate.definition]) {
            let scope = self.scope_of(id, candidate.instance);
            let signature = &self.evaluator.sema.entities[id].syntax.signature;
            written_properties(signature)
                .for_each(|it| self.add_property(it, scope, &mut properties));
            sizes = sizes.and(RequiredSizes::of_attributes(
                self.evaluator,
                signature,
                scope,
            ));
        }
        (properties.launch.is_some() || properties.has_unknown).then_some(())?;
        let span = self.evaluator.sema.entities[candidate.definition]
            .syntax
            .name
            .span;
        let parameters = match self.doubt_about(candidate, &properties) {
            Some(reason) => Err(Gap { reason, span }),
            None => self.function_parameters(candidate, usm_spaces),
        };
        let (mut entry, unknown_at) = match parameters {
            Ok(parameters) => (Kernel::complete(parameters), None),
            Err(gap) => (Kernel::incomplete(gap.reason), Some(gap.span)),
        };
        entry.name = Some(self.function_name(candidate.instance));
        entry.launch = properties.launch.map(|it| it.0);
        entry.dimensions = properties.launch.and_then(|it| it.1);
        sizes.add_to(&mut entry, unit);
        Some(KernelReport {
            span,
            entry,
            unknown_at,
        })
    }

    /// A scope that binds the declaration's template parameters to the instance's arguments.
    fn scope_of(&mut self, id: FunctionId, instance: InstanceId) -> ScopeId {
        let mut sema = self.evaluator.sema();
        let (function, arguments) = (sema.entities[id], sema.entities[instance].arguments.clone());
        let scope = sema.scopes.open(function.scope, ScopeKind::Parameters);
        if let Some(head) = function.head {
            sema.bind_parameters(head, &arguments, scope);
        }
        scope
    }

    fn add_property(&mut self, written: &'a Expr, scope: ScopeId, properties: &mut Properties) {
        let ty = self.evaluator.unevaluated(written, scope).ty;
        let types = &self.evaluator.sema.types;
        match types.library_item(ty).map(|item| item.name) {
            Some("single_task_kernel_key") => {
                properties.launch = Some((Launch::SingleTask, Some(0)))
            }
            Some("nd_range_kernel_key") => {
                let dimensions = types
                    .value_argument(ty, 0)
                    .and_then(|it| it.try_into().ok());
                properties.launch = Some((
                    Launch::NdRange,
                    dimensions.filter(|it| (1..=3).contains(it)),
                ));
            }
            _ if types.library_class(ty) == Some(Class::Property) => {}
            _ => {
                let is_librarys = matches!(&written.kind, ExprKind::Name(name)
                    if matches!(self.evaluator.sema().lookup(name, scope), Entity::UnlistedLibrary));
                properties.has_unknown |= !is_librarys;
            }
        }
    }

    fn doubt_about(&mut self, candidate: &Candidate, properties: &Properties) -> Option<String> {
        if let Some(reason) = self.doubt_about_unit() {
            return Some(reason);
        }
        let sema = self.evaluator.sema();
        let function = sema.entities[candidate.definition];
        let is_instantiated = function.head.is_some() && !function.is_specialization();
        let is_open = sema.entities[candidate.instance].used < Certainty::Surely
            || sema.has_vague_arguments(candidate.instance);
        let reason = match properties.launch {
            None => "it has a property that is not known, and that may make it a kernel",
            _ if is_instantiated && is_open => {
                "whether the compiler instantiates it, and with what, is not known"
            }
            _ => return None,
        };
        Some(reason.into())
    }

    fn function_parameters(
        &mut self,
        candidate: &Candidate,
        usm_spaces: bool,
    ) -> Result<Vec<Parameter>, Gap> {
        let entities = &self.evaluator.sema.entities;
        let (syntax, types) = (
            entities[candidate.definition].syntax,
            entities[candidate.instance].parameters.clone(),
        );
        let facts = HostFacts::default();
        let mut builder = Builder::new(self.evaluator, usm_spaces, &facts, &self.order);
        builder.function(&syntax.signature.parameters, &types)?;
        Ok(builder.finish())
    }

    fn function_name(&mut self, instance: InstanceId) -> String {
        let reference = self.evaluator.sema.types.reference(Type::UNKNOWN);
        let list = self
            .evaluator
            .sema
            .show_arguments(&[Argument::Address(reference, Referent::Function(instance))]);
        list[1..list.len() - 1].to_owned()
    }
}

/// The operands of `SYCL_EXT_ONEAPI_FUNCTION_PROPERTY`.
fn written_properties(signature: &Signature) -> impl Iterator<Item = &Expr> {
    // Headers also write the attribute itself, with literal names and values.
    let is_unrelated = |argument: &Expr| match &argument.kind {
        ExprKind::String(_, _, text) => text.is_some_and(|it| !it.ends_with("-kernel")),
        other => matches!(other, ExprKind::Integer(..) | ExprKind::Null),
    };
    let all = signature.attributes.iter();
    all.filter(|it| it.name == "add_ir_attributes_function")
        .filter(move |it| !it.arguments.iter().all(is_unrelated))
        .filter_map(|it| it.arguments.first())
}
