//! Finds what `[[functions]]` in syclcheck.toml, or a built-in table, says of a declared function.

use syclcheck_front::options::DescribedFunction;
use syclcheck_front::syntax::ast::{Declaration, Symbol, Unit};

use crate::library::{self, Function, Gives, Kind, Summary, Waits, Words};
use crate::sema::Tables;
use crate::sema::entities::FunctionId;
use crate::sema::scope::ScopeKind;

pub(super) fn words(function: &DescribedFunction) -> Words<'_> {
    [&function.arguments, &function.returns, &function.waits].map(String::as_str)
}

/// Validates a `[[functions]]` entry. The error says what is wrong with it.
pub fn check_description(function: &DescribedFunction) -> Result<(), String> {
    Summary::parse(words(function)).map(drop)
}

/// The described overloads of the function whose qualified name is `path`, innermost name first.
pub(super) fn overloads(
    all: &[DescribedFunction],
    path: impl Iterator<Item = Symbol> + Clone,
) -> Vec<Words<'_>> {
    let is_named =
        |it: &&DescribedFunction| it.name.rsplit("::").eq(path.clone().map(|it| it.as_str()));
    all.iter().filter(is_named).map(words).collect()
}

pub(super) fn is_described(all: &[DescribedFunction], tables: &Tables, id: FunctionId) -> bool {
    !all.is_empty() && !overloads(all, path_of(tables, id).into_iter()).is_empty()
}

pub(super) fn is_compat(namespace: &str) -> bool {
    matches!(namespace, "dpct" | "syclcompat")
}

/// Whether the unit contains its own copy of dpct or syclcompat as source.
pub(super) fn has_own_compat(unit: &Unit) -> bool {
    let is_copy = |it: &Declaration| matches!(it, Declaration::Namespace { name: Some(name), .. } if is_compat(name));
    unit.declarations.iter().any(|it| is_copy(it))
}

/// The built-in overloads for a device, queue or memory function in a project's copy of dpct, whose
/// source hides its effects behind locks and maps. The copy's other functions are evaluated from
/// source.
pub(super) fn of_copied_compat(path: &[Symbol]) -> Option<&'static [Words<'static>]> {
    let (namespace, name) = match path {
        [.., outermost] if !is_compat(outermost) => return None,
        [name, library] => (*library, name),
        [name, class, library] => (
            Symbol::joined(&[library.as_str(), "::", class.as_str()]),
            name,
        ),
        _ => return None,
    };
    let Kind::Function(Function::Summarized(overloads)) =
        library::find(namespace.as_str(), name.as_str())?.kind
    else {
        return None;
    };
    let summary = Summary::parse(*overloads.first()?).ok()?;
    let only_computes = matches!(summary.gives, Gives::Data | Gives::Like(_))
        && summary.waits == Waits::Nothing
        && summary.action().is_none();
    (path.len() == 3 || !only_computes).then_some(overloads)
}

/// The function's qualified name, innermost first and without unnamed namespaces. Empty for a
/// member of a local class.
pub(super) fn path_of(tables: &Tables, id: FunctionId) -> Vec<Symbol> {
    let (entities, function) = (&tables.entities, tables.entities[id]);
    let mut path = vec![function.syntax.name.last()];
    for scope in tables.scopes.outwards(function.scope) {
        match tables.scopes.kind(scope) {
            ScopeKind::Namespace { name, .. } => path.extend(name),
            ScopeKind::Class(class) => path.extend(entities[entities[class].template].name),
            ScopeKind::Call(_) => return Vec::new(),
            _ => {}
        }
    }
    path
}
