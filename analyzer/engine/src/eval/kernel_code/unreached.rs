//! Lists the device functions that no known launch reaches, by their written names.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::FileId;
use syclcheck_front::syntax::ast::{self, Declaration, FunctionBody, Symbol, TypeExpr};

use crate::eval::Evaluator;
use crate::sema::entities::{Callee, Certainty, FunctionId, InstanceId, TemplateId};
use crate::sema::types::{Argument, TemplateName};

pub type Functions = FxHashSet<*const ast::Function>;

/// The unreached device functions, each with the first instance that the program uses. Those that
/// no other function mentions come first, since they may call the rest.
///
/// A template of a file other than `own` counts only if it is used, or has a barrier.
pub fn functions(
    cpp: &mut Evaluator<'_>,
    own: FileId,
    inlined: &Functions,
) -> Vec<(FunctionId, Option<InstanceId>)> {
    let members = declare_members(cpp, own, inlined);
    let (sema, mut used) = (&cpp.sema, FxHashMap::default());
    let is_device_code = |syntax: &ast::Function| {
        let address = std::ptr::from_ref(syntax);
        (takes_group(syntax) || members.contains(&address)) && !inlined.contains(&address)
    };
    for (position, instance) in sema.entities.instances.iter().enumerate() {
        if let (Callee::Function(id), Certainty::Surely) = (instance.callee, instance.used)
            && is_device_code(sema.entities[id].syntax)
        {
            used.entry(id).or_insert(InstanceId(position));
        }
    }
    let is_wanted = |id: &FunctionId| {
        let function = sema.entities[*id];
        is_device_code(function.syntax)
            && sema.is_own(function.scope)
            && (function.syntax.name.span.file == own
                || used.contains_key(id)
                || function.head.is_none() && !sema.is_in_template(function.scope)
                || has_barrier(function.syntax))
    };
    let all = (0..sema.entities.functions.len()).map(FunctionId);
    let mut functions =
        Vec::from_iter(all.filter(is_wanted).map(|id| (id, used.get(&id).copied())));
    functions.sort_by_key(|&(id, instance)| {
        let name = sema.entities[id].syntax.name.last();
        (
            name != "operator()" && cpp.relevance.is_mentioned(name),
            instance.is_none(),
        )
    });
    functions
}

/// Completes the unused classes that have device code. Returns their members that take a group, or
/// that have a barrier in a class that holds a group.
fn declare_members(cpp: &mut Evaluator<'_>, own: FileId, inlined: &Functions) -> Functions {
    let mut all = Functions::default();
    for id in (0..cpp.sema.entities.templates.len()).map(TemplateId) {
        let template = &cpp.sema.entities[id];
        let Some(class) = template
            .definition
            .filter(|_| cpp.sema.is_own(template.scope))
        else {
            continue;
        };
        let members = || class.members.iter().flatten();
        let holds_group =
            members().any(|it| matches!(it, Declaration::Variable(it) if is_group(&it.ty)));
        let is_wanted = |function: &ast::Function| match takes_group(function) {
            true => class.span.file == own || has_barrier(function),
            false => holds_group && has_barrier(function),
        };
        let known = all.len();
        for member in members() {
            if let Declaration::Function(function) = member
                && is_wanted(function)
                && !inlined.contains(&std::ptr::from_ref::<ast::Function>(function))
            {
                all.insert(std::ptr::from_ref::<ast::Function>(function));
            }
        }
        if all.len() > known {
            let count = template.heads.first().map_or(0, |it| it.parameters.len());
            let arguments = vec![Argument::Unknown; count];
            let ty = (cpp.sema()).instantiate(TemplateName::Class(id), &arguments, class.span);
            cpp.sema().body_of(ty);
        }
    }
    all
}

fn is_group(ty: &TypeExpr) -> bool {
    matches!(ty.without_const_reference(), TypeExpr::Named(name)
        if matches!(name.last().as_str(), "nd_item" | "group" | "sub_group"))
}

fn takes_group(function: &ast::Function) -> bool {
    matches!(function.body, FunctionBody::Present(_))
        && function
            .signature
            .parameters
            .iter()
            .any(|it| is_group(&it.ty))
}

fn has_barrier(function: &ast::Function) -> bool {
    let FunctionBody::Present(body) = &function.body else {
        return false;
    };
    let names = ["barrier", "group_barrier"].map(Symbol::from);
    for token in body.tokens() {
        if names.contains(&token.text) {
            return true;
        }
    }
    false
}
