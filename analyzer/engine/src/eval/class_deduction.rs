//! Class template argument deduction.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast;

use super::Evaluator;
use crate::machine::value::{Operand, Value};
use crate::models::CallSite;
use crate::sema::entities::{Callee, Function, TemplateId};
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
        if let Resolution::Chosen(guide) =
            self.sema().resolve_overload(&guides, None, None, operands)
        {
            let instance = self.sema().instance_of(&guide);
            return self.declared_result(instance).unwrap_or(Type::UNKNOWN);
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
        let mut deduced: Vec<Rc<[_]>> = Vec::new();
        for syntax in constructors {
            let callee = Callee::Function(self.sema.entities.add_function(Function {
                syntax,
                scope: home,
                head: class.templates.last(),
                class: None,
            }));
            deduced.extend(
                self.sema()
                    .candidate(callee, &[], operands)
                    .map(|candidate| candidate.arguments),
            );
        }
        deduced.dedup();
        match deduced.as_slice() {
            [only] => self.sema.class_type(id, only.clone()),
            [] if operands.is_empty() => {
                Some(self.sema().instantiate(TemplateName::Class(id), &[], span))
                    .filter(|ty| !ty.is_invalid())
                    .unwrap_or(Type::UNKNOWN)
            }
            _ => Type::UNKNOWN,
        }
    }
}
