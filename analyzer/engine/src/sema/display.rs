//! Types and template arguments as C++ text.

use syclcheck_front::syntax::ast::Symbol;

use super::Tables;
use super::entities::Callee;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, Referent, TemplateName, Type, TypeKind};
use crate::library::Kind;

/// Nested types double in length with each level, so what lies deeper is left out.
const MAX_SHOWN_DEPTH: usize = 6;

impl Tables<'_> {
    pub fn show_type(&self, ty: Type) -> String {
        self.type_text(ty, 0)
    }

    /// The arguments in angle brackets; empty if there are none.
    pub fn show_arguments(&self, arguments: &[Argument]) -> String {
        self.arguments_text(arguments, 0)
    }

    fn type_text(&self, ty: Type, depth: usize) -> String {
        let inner = |ty: &Type| self.type_text(*ty, depth + 1);
        let text = match self.types.kind(ty) {
            _ if depth > MAX_SHOWN_DEPTH => "...".into(),
            TypeKind::Unknown | TypeKind::Invalid => return "?".into(),
            TypeKind::Null => "std::nullptr_t".into(),
            TypeKind::Builtin(builtin) => self.model.spelling(*builtin).name().into(),
            TypeKind::Pointer(to) => {
                return format!(
                    "{} *{}",
                    inner(to),
                    if ty.is_const() { "const" } else { "" }
                );
            }
            TypeKind::Reference(to) => format!("{} &", inner(to)),
            TypeKind::RvalueReference(to) => format!("{} &&", inner(to)),
            TypeKind::Array(..) => {
                let (mut element, mut bounds) = (ty, String::new());
                while let &TypeKind::Array(next, length) = self.types.kind(element) {
                    bounds += &format!(
                        "[{}]",
                        length.map(|length| length.to_string()).unwrap_or_default()
                    );
                    element = next;
                }
                inner(&element) + &bounds
            }
            TypeKind::Function(result, parameters, _) => {
                format!(
                    "{}({})",
                    inner(result),
                    parameters.iter().map(inner).collect::<Vec<_>>().join(", ")
                )
            }
            &TypeKind::Class(id) => {
                let class = &self.entities[id];
                let template = &self.entities[class.template];
                self.qualified(template.scope, template.name)
                    + &self.arguments_text(&class.arguments, depth)
            }
            &TypeKind::Enum(id) => {
                self.qualified(self.entities[id].scope, self.entities[id].syntax.name)
            }
            TypeKind::Closure(_) => "(lambda)".into(),
            TypeKind::Library(item, arguments) => {
                item.path().to_owned() + &self.arguments_text(arguments, depth)
            }
        };
        if ty.is_const() {
            format!("const {text}")
        } else {
            text
        }
    }

    fn arguments_text(&self, arguments: &[Argument], depth: usize) -> String {
        let one = |argument: &Argument| match *argument {
            Argument::Type(ty) => self.type_text(ty, depth + 1),
            Argument::Value(Type::BOOL, value) => (value != 0).to_string(),
            Argument::Value(ty, value) => self
                .library_enumerator(ty, value)
                .unwrap_or_else(|| value.to_string()),
            Argument::Address(ty, ref referent) => self.address_text(ty, referent, depth + 1),
            Argument::Template(TemplateName::Class(id)) => {
                self.qualified(self.entities[id].scope, self.entities[id].name)
            }
            Argument::Template(TemplateName::Alias(id)) => {
                self.entities[id].syntax.name.to_string()
            }
            Argument::Template(TemplateName::Library(item)) => item.path().into(),
            Argument::Pack(_) | Argument::Unknown => "?".into(),
        };
        match arguments {
            [] => String::new(),
            _ => format!(
                "<{}>",
                Argument::flatten(arguments)
                    .iter()
                    .map(one)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }

    fn address_text(&self, ty: Type, referent: &Referent, depth: usize) -> String {
        let name = match *referent {
            _ if depth > MAX_SHOWN_DEPTH => return "...".into(),
            Referent::Null => return "nullptr".into(),
            Referent::Variable(id) => {
                let variable = &self.entities[id];
                self.qualified(variable.scope, Some(variable.syntax.name.last()))
            }
            Referent::Function(instance)
                if let Callee::Function(id) = self.entities[instance].declared =>
            {
                let function = self.entities[id];
                self.qualified(function.scope, Some(function.syntax.name.last()))
                    + &self.arguments_text(&self.entities[instance].arguments, depth)
            }
            _ => return "?".into(),
        };
        match self.types.is_reference(ty) {
            true => name,
            false => format!("&{name}"),
        }
    }

    fn library_enumerator(&self, ty: Type, value: i128) -> Option<String> {
        let item = self.types.library_item(ty)?;
        let Kind::Enum(enumerators) = item.kind else {
            return None;
        };
        let (name, _) = enumerators
            .iter()
            .find(|(_, known)| i128::from(*known) == value)?;
        Some(format!("{}::{name}", item.path()))
    }

    /// The name, qualified by its namespaces and classes up to the nearest function.
    fn qualified(&self, scope: ScopeId, name: Option<Symbol>) -> String {
        let mut text = name.map_or("(unnamed)", |name| name.as_str()).to_owned();
        for id in self.scopes.outwards(scope) {
            let owner = match self.scopes.kind(id) {
                ScopeKind::Namespace { name, .. } => name,
                ScopeKind::Class(class) => self.entities[self.entities[class].template].name,
                ScopeKind::Call(_) => break,
                _ => None,
            };
            if let Some(owner) = owner {
                text = format!("{owner}::{text}");
            }
        }
        text
    }

    pub fn kernel_name(&self, ty: Type, name: Option<Type>) -> Option<String> {
        let named = name.unwrap_or(ty).unqualified();
        (!named.is_unknown() && !matches!(self.types.kind(named), TypeKind::Closure(_)))
            .then(|| self.show_type(named))
    }
}
