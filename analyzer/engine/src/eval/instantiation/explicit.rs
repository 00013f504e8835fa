//! Explicit instantiations and specialisations, and `extern template`.

use rustc_hash::FxHashSet;
use syclcheck_front::syntax::ast::{self, Declaration};

use crate::eval::Evaluator;
use crate::sema::entities::{Callee, Certainty, Entity, FunctionId, InstanceId};
use crate::sema::scope::ScopeId;
use crate::sema::types::Type;

/// The functions that the unit's explicit instantiations use.
pub(in crate::eval) fn explicit_instances(evaluator: &mut Evaluator) -> Vec<InstanceId> {
    let mut all = Vec::new();
    for (declaration, scope) in evaluator.sema.entities.explicit_instantiations.clone() {
        let Some((name, found)) = instances_named_by(evaluator, declaration, scope) else {
            continue;
        };
        let is_class = matches!(declaration, Declaration::Class(_));
        if found.is_none() && (is_class || evaluator.may_instantiate(&[name.last()])) {
            let reason = "this explicit instantiation could not be resolved";
            evaluator.launches.note_gap(name.span, reason.into());
        }
        all.extend(found.into_iter().flatten());
    }
    all.extend(specialized_members(evaluator));
    for &instance in &all {
        evaluator.note_use(instance, Certainty::Surely);
    }
    all
}

/// The launching members that are specialised for one class, and so are no templates.
fn specialized_members(evaluator: &mut Evaluator) -> Vec<InstanceId> {
    let outside = evaluator.sema.entities.outside_members.values().flatten();
    let mut all = Vec::from_iter(
        outside.filter_map(|&(declaration, scope)| match declaration {
            Declaration::Function(function)
                if !function.templates.is_empty()
                    && function.templates.iter().all(|it| it.parameters.is_empty())
                    && evaluator.instantiation.launchers.holds(function) =>
            {
                Some((function, scope))
            }
            _ => None,
        }),
    );
    all.sort_by_key(|(function, scope)| (scope.point, function.name.span.start));
    let instance = |(function, scope)| instantiated_function(evaluator, function, scope);
    all.into_iter().filter_map(instance).collect()
}

/// Finds the launching functions that `extern template` keeps the compiler from instantiating.
pub(in crate::eval) fn find_external_instances(evaluator: &mut Evaluator) {
    let (entities, mut external) = (&evaluator.sema.entities, FxHashSet::default());
    if entities.extern_instantiations.is_empty() || evaluator.instantiation.launchers.is_empty() {
        return;
    }
    let declared = entities.extern_instantiations.iter().map(|&it| (it, true));
    let defined = entities
        .explicit_instantiations
        .iter()
        .map(|&it| (it, false));
    for ((declaration, scope), is_extern) in Vec::from_iter(declared.chain(defined)) {
        if matches!(declaration, Declaration::Function(it) if !evaluator.may_instantiate(&[it.name.last()]) && it.name.segments.len() == 1)
        {
            continue;
        }
        let found = instances_named_by(evaluator, declaration, scope).and_then(|it| it.1);
        for instance in found.into_iter().flatten() {
            match is_extern && may_be_external(evaluator, instance) {
                true => external.insert(instance),
                false => external.remove(&instance),
            };
        }
    }
    evaluator.instantiation.external = external;
}

/// An inline function, or one whose result is deduced, is instantiated in spite of `extern`.
fn may_be_external(evaluator: &Evaluator, instance: InstanceId) -> bool {
    let entry = &evaluator.sema.entities[instance];
    let (Callee::Function(defined), Callee::Function(declared)) = (entry.callee, entry.declared)
    else {
        return false;
    };
    let is_inline = |id: FunctionId| {
        let specifiers = evaluator.sema.entities[id].syntax.specifiers;
        specifiers.is_inline || specifiers.is_constexpr
    };
    let function = evaluator.sema.entities[defined];
    let is_in_class = function.class.is_some() && function.syntax.name.segments.len() == 1;
    evaluator.is_launcher(defined)
        && !(is_inline(defined)
            || is_inline(declared)
            || is_in_class
            || function.is_specialization())
        && !function
            .syntax
            .signature
            .result
            .as_ref()
            .is_some_and(|it| it.holds_auto())
}

/// The name in an explicit instantiation, and the functions that it instantiates if those can
/// be resolved.
fn instances_named_by<'a>(
    evaluator: &mut Evaluator<'a>,
    declaration: &'a Declaration,
    scope: ScopeId,
) -> Option<(&'a ast::Name, Option<Vec<InstanceId>>)> {
    match declaration {
        Declaration::Function(function) => {
            let instance = instantiated_function(evaluator, function, scope);
            Some((&function.name, instance.map(|it| vec![it])))
        }
        Declaration::Class(class) if let Some(name) = &class.name => {
            let entity = evaluator.sema().lookup(name, scope);
            let ty = evaluator.sema().named_type(entity, name, scope);
            Some((name, instantiated_members(evaluator, ty)))
        }
        _ => None,
    }
}

pub(in crate::eval) fn instantiated_function<'a>(
    evaluator: &mut Evaluator<'a>,
    function: &'a ast::Function,
    scope: ScopeId,
) -> Option<InstanceId> {
    let (name, signature) = (&function.name, &function.signature);
    let mut home = scope;
    let mut all = match evaluator.sema().lookup(name, scope) {
        Entity::Functions(all) if signature.result.is_some() => all.to_vec(),
        _ => {
            let count = name.segments.len().checked_sub(1)?;
            let Entity::Type(class) = evaluator.sema().lookup_qualifier(name, count, scope) else {
                return None;
            };
            evaluator.sema().body_of(class)?.constructors.clone()
        }
    };
    all.retain(|&id| evaluator.sema.entities[id].syntax.signature.is_const == signature.is_const);
    // What follows a member's name is looked up in its class.
    if let Some(member) = all.first().map(|&id| evaluator.sema.entities[id])
        && member.class.is_some()
    {
        home = member.scope;
    }
    let explicit = evaluator.in_scope(scope, |this| this.explicit_arguments(name));
    let mut types = (evaluator.sema()).parameter_types(&signature.parameters, &[], scope);
    if types.iter().any(|&ty| evaluator.sema.types.is_vague(ty)) {
        types = evaluator
            .sema()
            .parameter_types(&signature.parameters, &[], home);
    }
    evaluator
        .sema()
        .function_taking(&all, explicit.as_deref(), &types)
}

/// The member functions of a class and of its nested classes. None if the class is unknown.
fn instantiated_members(evaluator: &mut Evaluator, ty: Type) -> Option<Vec<InstanceId>> {
    if evaluator.sema.types.library_item(ty).is_some() {
        return Some(Vec::new());
    }
    let body = evaluator.sema().body_of(ty)?;
    let mut functions = body.constructors.clone();
    functions.extend(body.destructor);
    let mut all = Vec::new();
    for member in body.syntax.members.iter().flatten() {
        let name = match member {
            Declaration::Function(function) => function.name.last(),
            Declaration::Class(class) if let Some(name) = &class.name => name.last(),
            _ => continue,
        };
        match evaluator.sema.scopes.get(body.scope, name).cloned() {
            Some(Entity::Functions(named)) => functions.extend(named.iter()),
            Some(Entity::Type(inner)) if inner != ty => {
                all.extend(instantiated_members(evaluator, inner).unwrap_or_default())
            }
            _ => {}
        }
    }
    functions.retain(|&id| !evaluator.is_template(id));
    functions.sort_unstable_by_key(|id| id.0);
    functions.dedup();
    all.extend(
        (functions.into_iter()).map(|id| evaluator.instance_with_unknowns(Callee::Function(id))),
    );
    Some(all)
}
