//! Class template argument deduction.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast;

use super::Evaluator;
use crate::machine::value::{Operand, Value};
use crate::models::CallSite;
use crate::sema::deduce::{Deduction, Match};
use crate::sema::entities::{Function, TemplateId};
use crate::sema::overload::Resolution;
use crate::sema::types::{TemplateName, Type};

impl<'a> Evaluator<'a> {
    pub(super) fn construct_deduced(
        &mut self,
        template: TemplateName,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> (Type, Value) {
        let site = CallSite {
            is_deduced: true,
            ..*site
        };
        let ty = match template {
            TemplateName::Library(item) => self.models().deduce_library(item, operands, &site),
            TemplateName::Class(id) => self.deduce_class(id, operands, site.span),
            TemplateName::Alias(_) => Type::UNKNOWN,
        };
        if let (TemplateName::Class(id), Type::UNKNOWN) = (template, ty) {
            let name = self.sema.entities[id].name.unwrap_or_default();
            self.note_unknown_callee(name, operands, site.span);
        }
        (ty, self.construct(ty, operands, &site))
    }

    fn deduce_class(&mut self, id: TemplateId, operands: &[Operand], span: Span) -> Type {
        if let [only] = operands
            && self
                .sema
                .class_of(only.ty)
                .is_some_and(|class| self.sema.entities[class].template == id)
        {
            return only.ty.unqualified();
        }
        let (name, definition, home) = (
            self.sema.entities[id].name.unwrap_or_default(),
            self.sema.entities[id].definition,
            self.sema.entities[id].scope,
        );
        let guides = self
            .sema
            .entities
            .guides
            .get(&name)
            .cloned()
            .unwrap_or_default();
        match self.sema().resolve_overload(&guides, None, None, operands) {
            Resolution::Chosen(guide) => {
                let instance = self.sema().instance_of(&guide);
                return self.declared_result(instance).unwrap_or(Type::UNKNOWN);
            }
            Resolution::Ambiguous => return Type::UNKNOWN,
            Resolution::NoneViable => {}
        }
        let Some(class) = definition else {
            return Type::UNKNOWN;
        };
        let constructors = class
            .members
            .iter()
            .flatten()
            .filter_map(|member| match member {
                ast::Declaration::Function(function)
                    if function.name.last() == name && function.templates.is_empty() =>
                {
                    Some(function)
                }
                _ => None,
            });
        let Some(head) = class.templates.last() else {
            return Type::UNKNOWN;
        };
        let known = self.sema.entities.implicit_guides.get(&id).cloned();
        let implicit = known.unwrap_or_else(|| {
            let guide = |syntax| {
                self.sema.entities.add_function(Function {
                    syntax,
                    scope: home,
                    head: Some(head),
                    class: None,
                })
            };
            constructors.map(guide).collect()
        });
        self.sema
            .entities
            .implicit_guides
            .insert(id, implicit.clone());
        match self
            .sema()
            .resolve_overload(&implicit, None, None, operands)
        {
            Resolution::Chosen(chosen) => {
                let ty = self.sema.class_type(id, chosen.arguments.clone());
                // A constructor template may fit better, unless this one fits exactly.
                match self.deduce_by_templates(id, class, operands) {
                    Some(Some(other)) if other != ty => Type::UNKNOWN,
                    None if !chosen.fits_exactly() => Type::UNKNOWN,
                    _ => ty,
                }
            }
            Resolution::NoneViable
                if let Some(Some(ty)) = self.deduce_by_templates(id, class, operands) =>
            {
                ty
            }
            Resolution::NoneViable if implicit.is_empty() && !operands.is_empty() => self
                .deduce_aggregate(id, class, operands)
                .unwrap_or(Type::UNKNOWN),
            Resolution::NoneViable if operands.is_empty() => {
                Some(self.sema().instantiate(TemplateName::Class(id), &[], span))
                    .filter(|ty| !ty.is_invalid())
                    .unwrap_or(Type::UNKNOWN)
            }
            _ => Type::UNKNOWN,
        }
    }

    /// The class that the constructor templates deduce, if any takes the operands. None if that
    /// is unknown, or if they disagree.
    fn deduce_by_templates(
        &mut self,
        id: TemplateId,
        class: &'a ast::Class,
        operands: &[Operand],
    ) -> Option<Option<Type>> {
        let (name, home) = (self.sema.entities[id].name?, self.sema.entities[id].scope);
        let mut found = None;
        for member in class.members.iter().flatten() {
            let ast::Declaration::Function(function) = member else {
                continue;
            };
            if function.name.last() != name || function.templates.is_empty() {
                continue;
            }
            let mut deduction = Deduction::new(class.templates.last(), home);
            let mut verdict = Match::Yes;
            for (position, parameter) in function.signature.parameters.iter().enumerate() {
                let (ty, rest) = (&parameter.ty, operands.get(position..).unwrap_or_default());
                let mut sema = self.sema();
                // `T &&` is no forwarding reference where `T` is the class's.
                verdict = verdict.min(match rest.first() {
                    _ if parameter.pack => sema.deduce_pack(
                        Node::Type(ty),
                        rest.len(),
                        &mut deduction,
                        |sema, at, it| sema.deduce_from_value(ty, rest[at].ty, false, it),
                    ),
                    Some(operand) => sema.deduce_from_value(ty, operand.ty, false, &mut deduction),
                    None => break,
                });
            }
            (verdict != Match::Maybe).then_some(())?;
            let finished =
                (verdict == Match::Yes).then(|| self.sema().finish_deduction(deduction, false));
            let Some((arguments, _)) = finished.flatten() else {
                continue;
            };
            let ty = self.sema.class_type(id, arguments);
            let mut constructors = self.sema().body_of(ty)?.constructors.clone();
            constructors.retain(|&id| std::ptr::eq(self.sema.entities[id].syntax, function));
            if let Resolution::Chosen(_) =
                self.sema()
                    .resolve_overload(&constructors, None, None, operands)
            {
                (*found.get_or_insert(ty) == ty).then_some(())?;
            }
        }
        Some(found)
    }

    /// Deduces an aggregate's arguments from its members, if each has one operand.
    fn deduce_aggregate(
        &mut self,
        id: TemplateId,
        class: &'a ast::Class,
        operands: &[Operand],
    ) -> Option<Type> {
        let mut fields = Vec::new();
        for member in class.members.iter().flatten() {
            match member {
                ast::Declaration::Variable(it) if !it.specifiers.is_static => fields.push(&it.ty),
                ast::Declaration::Function(it) if it.signature.result.is_none() => return None,
                _ => {}
            }
        }
        let is_elided = |ty: &&ast::TypeExpr| matches!(ty, ast::TypeExpr::Array(..));
        (class.bases.is_empty() && operands.len() <= fields.len() && !fields.iter().any(is_elided))
            .then_some(())?;
        let mut deduction = Deduction::new(class.templates.last(), self.sema.entities[id].scope);
        for (field, operand) in fields.into_iter().zip(operands) {
            let verdict = self
                .sema()
                .deduce_from_value(field, operand.ty, false, &mut deduction);
            (verdict == Match::Yes).then_some(())?;
        }
        let (arguments, _) = self.sema().finish_deduction(deduction, false)?;
        Some(self.sema.class_type(id, arguments))
    }
}
