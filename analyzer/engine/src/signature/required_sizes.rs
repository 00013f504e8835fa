//! The work-group and sub-group sizes that a kernel's attributes and properties require.

use rustc_hash::FxHashMap;
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{Declaration, Signature, TypeExpr};
use syclcheck_graph::{CommandId, CommandKind, Launch};
use syclcheck_metadata::Kernel;

use super::{Signatures, Surroundings};
use crate::eval::Evaluator;
use crate::ledger::Cancel;
use crate::library::Class;
use crate::machine::value::Operand;
use crate::models::CallSite;
use crate::sema::entities::{ClassId, Entity};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type, TypeKind};

/// Each field is empty if nothing is required, and `None` if that is unknown.
#[derive(Clone, PartialEq)]
pub struct RequiredSizes {
    pub work_group: Option<Vec<u64>>,
    pub sub_group: Option<Vec<u64>>,
}

impl Signatures<'_, '_> {
    /// Fills the graph's `invocations`, where the runs have kept their kernels' objects.
    pub fn record_kernel_code(&mut self, own: FileId, cancel: Cancel) {
        crate::eval::record_kernels(self.evaluator, own, cancel, |evaluator, kernel, lists| {
            let required = RequiredSizes::of(evaluator, kernel, lists);
            let sub_group = required.sub_group.into_iter().flatten().next();
            (required.work_group.unwrap_or_default(), sub_group)
        });
    }

    /// Adds the required sizes to the graph's launches. Launches without work-groups get them only
    /// with `--device` or for an editor.
    pub fn note_required_sizes(&mut self) {
        let evaluator = &mut *self.evaluator;
        let mut known = FxHashMap::default();
        let wants_all = evaluator.options.insights || !evaluator.options.devices.is_empty();
        for position in 0..evaluator.launches.records.len() {
            let record = &evaluator.launches.records[position];
            let is_wanted = |&id: &CommandId| matches!(&evaluator.machine.graph[id].kind, CommandKind::Kernel(it) if wants_all || it.launch == Launch::WorkGroups);
            let Some(id) = record.command.filter(is_wanted) else {
                continue;
            };
            let required = known
                .entry((record.ty, record.shape.property_lists.clone()))
                .or_insert_with_key(|(ty, lists)| RequiredSizes::of(evaluator, *ty, lists));
            if let CommandKind::Kernel(kernel) = &mut evaluator.machine.graph[id].kind {
                kernel.required_work_group = required.work_group.clone().unwrap_or_default();
                kernel.required_sub_group = required.sub_group.iter().flatten().next().copied();
            }
        }
    }
}

impl RequiredSizes {
    const UNKNOWN: Self = Self {
        work_group: None,
        sub_group: None,
    };
    pub const NONE: Self = Self {
        work_group: Some(Vec::new()),
        sub_group: Some(Vec::new()),
    };

    /// `lists` are the types of the properties that the launch gives.
    pub fn of(evaluator: &mut Evaluator<'_>, kernel: Type, lists: &[Type]) -> Self {
        let mut found = match *evaluator.sema.types.kind(kernel) {
            TypeKind::Closure(id) => {
                let lambda = &evaluator.sema.entities[id];
                let (syntax, scope) = (lambda.syntax, lambda.scope);
                Self::of_attributes(evaluator, &syntax.signature, scope)
            }
            TypeKind::Class(id) => Self::of_call_operators(evaluator, id)
                .and(Self::of_get_method(evaluator, kernel, id)),
            _ => Self::UNKNOWN,
        };
        for &list in lists {
            found = found.and(Self::of_properties(evaluator, list));
        }
        found
    }

    pub fn add_to(self, entry: &mut Kernel, unit: &Surroundings<'_>) {
        // A macro of a missing header may expand to an attribute.
        let is_proved = |sizes: &Vec<u64>| !sizes.is_empty() || !unit.misses_headers;
        entry.required_work_group_size = self.work_group.filter(is_proved);
        let sub_group = self.sub_group.filter(is_proved);
        entry.required_sub_group_size = sub_group.map(|it| it.first().copied().unwrap_or(0));
    }

    pub fn and(self, other: Self) -> Self {
        let both = |first: Option<Vec<u64>>, second: Option<Vec<u64>>| match (first?, second?) {
            (first, second) if second.is_empty() || first == second => Some(first),
            (first, second) => first.is_empty().then_some(second),
        };
        Self {
            work_group: both(self.work_group, other.work_group),
            sub_group: both(self.sub_group, other.sub_group),
        }
    }

    pub fn of_attributes<'a>(
        evaluator: &mut Evaluator<'a>,
        signature: &'a Signature,
        scope: ScopeId,
    ) -> Self {
        let mut found = Self::NONE;
        for attribute in &signature.attributes {
            let values = attribute.arguments.iter();
            let mut own = Self::NONE;
            let mut given = || {
                sizes(
                    values
                        .clone()
                        .map(|it| evaluator.constant_integer(it, scope)),
                )
            };
            match attribute.name.as_str() {
                "reqd_work_group_size" => own.work_group = given(),
                "reqd_sub_group_size" | "intel_reqd_sub_group_size" => own.sub_group = given(),
                // The device decides the first, and the compiler the second.
                "named_sub_group_size" | "sycl_explicit_simd" => own.sub_group = None,
                "add_ir_attributes_function" if let [property] = &attribute.arguments[..] => {
                    let property = Argument::Type(evaluator.unevaluated(property, scope).ty);
                    let list = evaluator
                        .sema
                        .library("sycl::ext::oneapi::experimental::properties", &[property]);
                    own = Self::of_properties(evaluator, list);
                }
                _ => {}
            }
            found = found.and(own);
        }
        found
    }

    /// It is unknown which overload is the kernel, so they must all agree.
    fn of_call_operators(evaluator: &mut Evaluator<'_>, class: ClassId) -> Self {
        let name = "operator()".into();
        let Entity::Functions(all) = evaluator.sema().find_in_class(class, name) else {
            return Self::UNKNOWN;
        };
        let mut each = Vec::new();
        for &id in all.iter() {
            let function = evaluator.sema.entities[id];
            let signature = &function.syntax.signature;
            let mut own = Self::of_attributes(evaluator, signature, function.scope);
            let owner = function.class.unwrap_or(class);
            for (declaration, scope, _) in evaluator.sema().outside_definitions(owner, name) {
                let Declaration::Function(outside) = declaration else {
                    continue;
                };
                let added = Self::of_attributes(evaluator, &outside.signature, scope);
                if all.len() > 1 && added != Self::NONE {
                    return Self::UNKNOWN;
                }
                own = own.and(added);
            }
            each.push(own);
        }
        each.dedup();
        (each.pop().filter(|_| each.is_empty())).unwrap_or(Self::UNKNOWN)
    }

    /// A functor gives its properties by `get(properties_tag) const`.
    fn of_get_method(evaluator: &mut Evaluator<'_>, functor: Type, class: ClassId) -> Self {
        let name = "get".into();
        let all = match evaluator.sema().find_in_class(class, name) {
            Entity::Functions(all) => all,
            Entity::Missing | Entity::Field(..) => return Self::NONE,
            _ => return Self::UNKNOWN,
        };
        let mut found = Self::NONE;
        for &id in all.iter() {
            let function = evaluator.sema.entities[id];
            let signature = &function.syntax.signature;
            let [only] = signature.parameters.as_slice() else {
                continue;
            };
            let is_tag = matches!(only.ty.without_const_reference(),
                TypeExpr::Named(written) if written.last() == "properties_tag");
            if is_tag && (signature.is_const || function.syntax.specifiers.is_static) {
                let span = Span::default();
                let (object, tag) = (Operand::of_type(functor, span), Operand::unknown(span));
                let (list, _) = evaluator.in_constant_context(function.scope, |it| {
                    (it.call_method(&object, name, None, &[tag], &CallSite::at(span))).ty
                });
                found = found.and(Self::of_properties(evaluator, list));
            } else {
                let parameter = evaluator.sema().resolve_type(&only.ty, function.scope);
                if evaluator.sema.types.referee(parameter).is_unknown() {
                    return Self::UNKNOWN;
                }
            }
        }
        found
    }

    fn of_properties(evaluator: &Evaluator<'_>, list: Type) -> Self {
        let types = &evaluator.sema.types;
        if types.library_class(list) != Some(Class::Properties) {
            return Self::UNKNOWN;
        }
        let of_one = |property: &Argument| {
            let values = types.library_arguments(property.ty());
            let given = || sizes(values.iter().map(Argument::value));
            let mut own = Self::NONE;
            match types.library_item(property.ty()).map(|item| item.name) {
                Some("work_group_size_key") => own.work_group = given(),
                Some("sub_group_size_key") => own.sub_group = given(),
                Some(_) => {}
                None => own = Self::UNKNOWN,
            }
            own
        };
        let all = types.library_arguments(list);
        all.iter().map(of_one).fold(Self::NONE, Self::and)
    }
}

/// One to three sizes, all known and positive.
fn sizes(values: impl Iterator<Item = Option<i128>>) -> Option<Vec<u64>> {
    let size = |value: Option<i128>| u64::try_from(value?).ok().filter(|&size| size > 0);
    let all: Vec<u64> = values.map(size).collect::<Option<_>>()?;
    (1..=3).contains(&all.len()).then_some(all)
}
