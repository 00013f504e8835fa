//! Variables and structured bindings, with their initializers.

use super::Lowering;
use super::declaration::Context;
use super::declarator::Declarator;
use super::specifiers::Head;
use crate::syntax::ast::{Bindings, Declaration, Initializer, TypeExpr, Variable};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::scan::Place;
use crate::syntax::word::Word;

impl Lowering<'_> {
    pub(super) fn variable(
        &mut self,
        declarator: Declarator,
        within: Extent,
        head: &Head,
        context: &Context,
    ) -> Parsed<(Declaration, usize)> {
        let code = self.code;
        let mut at = declarator.end;
        let end = code.find(at..within.end, Word::Comma).unwrap_or(within.end);
        let mut bit_width = None;
        if at < end && code.word(at) == Word::Colon && context.place == Place::Class {
            let width_end = code.find(at..end, Word::Assign).unwrap_or(end);
            bit_width = Some(self.expression(at + 1..width_end));
            at = width_end;
        }
        let name = match declarator.name {
            Some(name) => self.name(name)?,
            None if bit_width.is_some() => self.empty_name(at),
            None => return Err(Failure::Syntax),
        };
        let ty = declarator.ty.ok_or(Failure::Syntax)?;
        let initializer = match ty {
            TypeExpr::DecltypeAuto if at + 1 < end && code.word(at) == Word::Assign => {
                Some(Initializer::Copy(self.with_parentheses(at + 1..end)))
            }
            _ => self.initializer(at..end)?,
        };
        let variable = Variable {
            templates: context.templates.clone(),
            specifiers: head.specifiers,
            name,
            ty,
            initializer,
            bit_width,
            layout: declarator.layout,
            span: code.span(within.start..end),
            statement: None,
            type_span: code.span(head.type_extent.clone()),
        };
        Ok((Declaration::Variable(variable), end))
    }

    fn initializer(&mut self, extent: Extent) -> Parsed<Option<Initializer>> {
        let code = self.code;
        if extent.is_empty() {
            return Ok(None);
        }
        let value = code.skip(extent.start, Word::Assign);
        let has_equals = value > extent.start;
        let is_arguments = match code.word(value) {
            Word::OpenBrace => true,
            Word::OpenParen => !has_equals,
            _ => false,
        };
        if is_arguments && code.after(value) == extent.end {
            return Ok(Some(Initializer::Arguments(self.arguments(value))));
        }
        require(has_equals)?;
        Ok(Some(Initializer::Copy(self.expression(value..extent.end))))
    }

    /// `auto &[a, b] = e`.
    pub(super) fn bindings(&mut self, extent: Extent, head: &Head) -> Parsed<Option<Bindings>> {
        let code = self.code;
        let open = code.pointers_end(head.end);
        if code.word(open) != Word::OpenBracket {
            return Ok(None);
        }
        let mut ty = head.ty.clone().ok_or(Failure::Syntax)?;
        if open > head.end {
            ty = self.pointer_to(ty, head.end..open);
        }
        let mut names = Vec::new();
        for name in code.list(code.inside(open)) {
            require(name.len() == 1 && code.word(name.start) == Word::Identifier)?;
            names.push(code.symbol(name.start));
        }
        let initializer = match self.initializer(code.after(open)..extent.end)? {
            Some(Initializer::Copy(value)) => Some(value),
            Some(Initializer::Arguments(mut arguments)) => {
                require(arguments.values.len() == 1)?;
                arguments.values.pop()
            }
            None => None,
        };
        Ok(Some(Bindings {
            ty,
            names,
            initializer,
            span: code.span(extent),
        }))
    }
}
