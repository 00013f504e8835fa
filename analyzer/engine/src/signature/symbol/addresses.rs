//! Terms for functions and variables as template arguments.

use std::rc::Rc;

use syclcheck_front::syntax::ast::Exceptions;

use super::functions::is_tagged;
use super::resolved::identifier;
use super::term::{Function, Part, Term};
use super::{Namer, address, writer};
use crate::sema::entities::{InstanceId, StaticId};
use crate::sema::types::{Referent, Type, TypeKind};

const ADDRESS_OF: Term = Term::Code("ad");

impl Namer<'_, '_> {
    /// `ty` is the template parameter's.
    pub fn address(&mut self, ty: Type, referent: &Referent) -> Option<Term> {
        let types = &self.evaluator.sema.types;
        let (to, is_pointer) = match *types.kind(ty) {
            TypeKind::Pointer(to) => (to, true),
            TypeKind::Reference(to) => (to, false),
            TypeKind::Null => (ty, true),
            _ => return None,
        };
        let pieces = match *referent {
            Referent::Null => return Some(Term::Value(Rc::new(self.resolved(ty)?), 0)),
            Referent::Function(instance) => self.function_pieces(instance, ty, to)?,
            Referent::Variable(id) => self.variable_pieces(id, to)?,
            Referent::Overloads(..) => return None,
        };
        match &pieces[..] {
            _ if is_pointer => Some(Term::Address(pieces.into())),
            [_, entity] => Some(entity.clone()),
            _ => None,
        }
    }

    /// A pointer that drops `noexcept` is spelled as a conversion.
    fn function_pieces(&mut self, instance: InstanceId, ty: Type, to: Type) -> Option<Vec<Term>> {
        let sema = &self.evaluator.sema;
        let (_, signature, _) = sema.callee_parts(sema.entities[instance].declared);
        let mut pieces = match (signature.exceptions, sema.types.kind(to)) {
            (Exceptions::Allowed, _) => Vec::new(),
            (Exceptions::RuledOut, TypeKind::Function(_, _, true)) => {
                vec![Term::Code("cv"), self.resolved(ty)?]
            }
            _ => return None,
        };
        self.evaluator.declared_result(instance);
        pieces.extend([ADDRESS_OF, Term::Entity(self.function(instance)?)]);
        Some(pieces)
    }

    /// An array's first element is spelled as a part of it.
    fn variable_pieces(&mut self, id: StaticId, to: Type) -> Option<Vec<Term>> {
        let (entity, own) = self.variable(id)?;
        match *self.evaluator.sema.types.kind(own) {
            _ if own == to => Some(vec![ADDRESS_OF, entity]),
            TypeKind::Array(..) if self.evaluator.sema.types.element(own) == to => {
                let (open, close) = (Term::Code("so"), Term::Code("E"));
                Some(vec![ADDRESS_OF, open, self.resolved(to)?, entity, close])
            }
            _ => None,
        }
    }

    /// A variable of a namespace or a class, and its type.
    pub fn variable(&mut self, id: StaticId) -> Option<(Term, Type)> {
        let variable = &self.evaluator.sema.entities[id];
        let (syntax, scope) = (variable.syntax, variable.scope);
        let (name, specifiers) = (syntax.name.last(), syntax.specifiers);
        let ty = self.evaluator.sema().resolve_type(&syntax.ty, scope);
        let element = self.evaluator.sema.types.innermost_element(ty);
        let is_tagged = is_tagged(self.resolved(element)?);
        let sema = &self.evaluator.sema;
        if is_tagged || specifiers.c_linkage || sema.scopes.instance(scope).is_some() {
            return None;
        }
        let is_constant = (ty.is_const() || specifiers.is_constexpr) && !ty.is_volatile();
        let is_internal = sema.is_namespace(scope)
            && !self.is_in_unnamed_namespace(scope)
            && (specifiers.is_static
                || is_constant && !specifiers.is_inline && !self.outline.external.contains(&name));
        let prefix = if is_internal { "L" } else { "" };
        let text = format!("{prefix}{}", writer::source_name(identifier(name)?));
        let entity = Function {
            name: Term::Name(
                self.parent(scope)?
                    .with(Part::Function(text, address(syntax))),
            ),
            qualifiers: "",
            signature: Vec::new(),
        };
        Some((
            Term::Entity(Rc::new(entity)),
            ty.const_if(specifiers.is_constexpr),
        ))
    }
}
