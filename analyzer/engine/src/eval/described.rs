//! Finds what `[[functions]]` in syclcheck.toml says of a function.

use syclcheck_front::options::DescribedFunction;
use syclcheck_front::syntax::ast::Symbol;

use crate::library::{Summary, Words};
use crate::sema::Tables;
use crate::sema::entities::FunctionId;
use crate::sema::scope::ScopeKind;

fn words(function: &DescribedFunction) -> Words<'_> {
    [&function.arguments, &function.returns, &function.waits].map(String::as_str)
}

/// The error says what is wrong with the words.
pub fn check_description(function: &DescribedFunction) -> Result<(), String> {
    Summary::parse(words(function)).map(drop)
}

/// The overloads of the function whose whole name is `path`, innermost name first.
pub(super) fn overloads(
    all: &[DescribedFunction],
    path: impl Iterator<Item = Symbol> + Clone,
) -> Vec<Words<'_>> {
    let is_named =
        |it: &&DescribedFunction| it.name.rsplit("::").eq(path.clone().map(|it| it.as_str()));
    all.iter().filter(is_named).map(words).collect()
}

/// Innermost first, without unnamed namespaces. Empty for a member of a local class.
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
