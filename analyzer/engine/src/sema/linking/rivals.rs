//! Filters the units that may hold a definition by their syntax, before any of them is declared.

use std::sync::Arc;

use syclcheck_front::syntax::ast::{
    self, Declaration, FunctionBody, Symbol, TemplateArgumentKind, TypeExpr,
};

use super::identity::is_definition;
use super::{Importer, OtherUnit, Wanted};

/// The units that define something of the wanted name. None where two of them define the same thing,
/// or one may do so in text that was not parsed.
pub fn plausible_definers<'a>(
    importer: &'a dyn Importer,
    wanted: &Wanted,
    program_has_main: bool,
) -> Vec<&'a OtherUnit> {
    let (mut definers, mut earlier) = (Vec::new(), Vec::new());
    for unit in importer.candidates(wanted) {
        if unit.has_main && program_has_main {
            continue;
        }
        let mut search = Search {
            wanted,
            unit,
            path: Vec::new(),
            found: Vec::new(),
            is_unparsed: false,
        };
        search.visit(&unit.tree.declarations);
        let is_hidden = search.is_unparsed && search.found.is_empty();
        if is_hidden || search.found.iter().any(|it| earlier.contains(it)) {
            return Vec::new();
        }
        definers.extend((!search.found.is_empty()).then_some(unit));
        earlier.append(&mut search.found);
    }
    definers
}

struct Search<'a> {
    wanted: &'a Wanted,
    unit: &'a OtherUnit,
    /// The namespaces around the current declaration.
    path: Vec<Symbol>,
    /// Each definition's qualifiers, and the spelling that distinguishes it from its overloads.
    found: Vec<(Vec<Symbol>, String)>,
    is_unparsed: bool,
}

impl Search<'_> {
    fn visit(&mut self, declarations: &[Arc<Declaration>]) {
        let wanted = self.wanted;
        for declaration in declarations {
            match &**declaration {
                Declaration::Namespace {
                    name: Some(name),
                    members,
                    ..
                } => {
                    self.path.push(*name);
                    self.visit(members);
                    self.path.pop();
                }
                Declaration::Function(it)
                    if it.name.last() == wanted.name
                        && wanted.is_function
                        && !it.specifiers.is_static
                        && matches!(
                            it.body,
                            FunctionBody::Present(_) | FunctionBody::Defaulted
                        ) =>
                {
                    let types = it.signature.parameters.iter().map(|it| spelling(&it.ty));
                    let (types, is_const) = (Vec::from_iter(types), it.signature.is_const);
                    self.add(&it.name, format!("{types:?}{is_const}"));
                }
                Declaration::Variable(it)
                    if it.name.last() == wanted.name
                        && !wanted.is_function
                        && !it.specifiers.is_internal
                        && is_definition(it) =>
                {
                    self.add(&it.name, String::new())
                }
                Declaration::Unparsed(text) => {
                    self.is_unparsed |=
                        text.span.file == self.unit.file && text.identifiers.contains(&wanted.name)
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &ast::Name, parameters: String) {
        let qualifiers = &name.segments[..name.segments.len().saturating_sub(1)];
        let mut path = self.path.clone();
        path.extend(qualifiers.iter().map(|it| it.identifier));
        // A `using namespace` or an inline namespace lets a definition leave names out.
        let mut around = self.wanted.path.iter();
        let fits = path.iter().all(|name| around.any(|it| it == name));
        if fits && (!self.wanted.is_member || !qualifiers.is_empty()) {
            self.found.push((path, arguments(name) + &parameters));
        }
    }
}

/// The type's spelling without namespaces, which two files may write differently.
pub(super) fn spelling(ty: &TypeExpr) -> String {
    match ty {
        TypeExpr::Builtin(builtin) => format!("{builtin:?}"),
        TypeExpr::Named(name) | TypeExpr::Elaborated(name) => {
            format!("{}{}", name.last(), arguments(name))
        }
        TypeExpr::Const(inner) => spelling(inner) + " const",
        TypeExpr::Volatile(inner) | TypeExpr::Restrict(inner) => spelling(inner),
        TypeExpr::Pointer(inner) | TypeExpr::Array(inner, _) => spelling(inner) + "*",
        TypeExpr::Reference(inner) => spelling(inner) + "&",
        TypeExpr::RvalueReference(inner) => spelling(inner) + "&&",
        _ => "?".into(),
    }
}

fn arguments(name: &ast::Name) -> String {
    let all = name.segments.iter().flat_map(|it| &it.arguments).flatten();
    all.map(|argument| match &argument.kind {
        TemplateArgumentKind::Type(ty) => format!("<{}>", spelling(ty)),
        TemplateArgumentKind::Expression(value) => match value.kind {
            ast::ExprKind::Integer(value, ..) => format!("<{value}>"),
            _ => "<?>".into(),
        },
    })
    .collect()
}
