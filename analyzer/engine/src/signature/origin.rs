//! The function that an unnamed kernel is written in.

use syclcheck_metadata::Function;

use crate::library::Class;
use crate::sema::Tables;
use crate::sema::entities::{Callee, InstanceId};
use crate::sema::scope::ScopeKind;
use crate::sema::types::{Argument, Type, TypeKind};

/// How many times a lambda among the template arguments is described by its own function.
const MAX_DEPTH: usize = 3;

/// `None` for a lambda outside any function, and for any other type.
pub fn function_around(tables: &Tables<'_>, lambda: Type) -> Option<Function> {
    describe(tables, lambda, 0)
}

fn describe(tables: &Tables<'_>, lambda: Type, depth: usize) -> Option<Function> {
    let &TypeKind::Closure(id) = tables.types.kind(lambda) else {
        return None;
    };
    let mut scopes: Vec<_> = tables.scopes.outwards(tables.entities[id].scope).collect();
    scopes.reverse();
    let (mut names, mut arguments, mut is_in_function) = (Vec::new(), Vec::new(), false);
    for scope in scopes {
        match tables.scopes.kind(scope) {
            ScopeKind::Namespace { name, .. } => names.extend(name),
            ScopeKind::Class(class) => {
                let class = &tables.entities[class];
                names.extend(tables.entities[class.template].name);
                arguments.extend_from_slice(&class.arguments);
            }
            ScopeKind::Call(instance) => {
                if let Callee::Function(function) = tables.entities[instance].callee {
                    names.push(tables.entities[function].syntax.name.last());
                    is_in_function = true;
                }
                arguments.extend(telling_arguments(tables, instance));
            }
            _ => {}
        }
    }
    let names: Vec<_> = names.iter().map(|name| name.as_str()).collect();
    let arguments = Argument::flatten(&arguments);
    let arguments = arguments.iter().map(|it| spell(tables, it, depth));
    is_in_function.then(|| Function::new(names.join("::"), arguments.collect()))
}

/// The template arguments that distinguish instances: not an unnamed `enable_if`, nor the `auto &`
/// handler.
fn telling_arguments(tables: &Tables<'_>, instance: InstanceId) -> Vec<Argument> {
    let instance = &tables.entities[instance];
    let (head, ..) = tables.callee_parts(instance.callee);
    let is_telling = |&(position, argument): &(usize, &Argument)| {
        let parameter = head.and_then(|head| head.parameters.get(position));
        let ty = tables.types.referee(argument.ty());
        parameter.is_none_or(|it| it.name.is_some())
            && tables.types.library_class(ty) != Some(Class::Handler)
    };
    let telling = instance.arguments.iter().enumerate().filter(is_telling);
    telling.map(|(_, argument)| argument.clone()).collect()
}

fn spell(tables: &Tables<'_>, argument: &Argument, depth: usize) -> String {
    let ty = tables.types.referee(argument.ty());
    let around = (depth < MAX_DEPTH).then(|| describe(tables, ty, depth + 1));
    match around.flatten() {
        Some(it) if it.template_arguments.is_empty() => format!("lambda in {}", it.name),
        Some(it) => format!(
            "lambda in {}<{}>",
            it.name,
            it.template_arguments.join(", ")
        ),
        None => {
            let list = tables.show_arguments(std::slice::from_ref(argument));
            let inside = list.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
            inside.unwrap_or_default().to_owned()
        }
    }
}
