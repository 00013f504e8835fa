//! Functions: parameters, what follows them, and the body.

use super::Lowering;
use super::declaration::Context;
use super::declarator::{Declarator, Form};
use super::specifiers::Head;
use crate::syntax::LazyBody;
use crate::syntax::ast::{
    Arguments, Builtin, Declaration, Exceptions, Function, FunctionBody, KernelAttribute, Name,
    Parameter, Receiver, Signature, TypeExpr,
};
use crate::syntax::code::{Code, Extent, PlacedAttribute};
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::word::{AMPERSAND, AND, Word};

impl Code<'_> {
    /// The index past the parameters that start `within`, with their qualifiers and trailing return
    /// type.
    pub(super) fn signature_end(self, within: Extent) -> usize {
        let mut at = self.after(within.start);
        while at < within.end {
            at = match self.word(at) {
                Word::Const | Word::Volatile | Word::Restrict | AMPERSAND | AND => at + 1,
                Word::Noexcept | Word::Throw => self.skip(at + 1, Word::OpenParen),
                Word::Identifier if self.is_function_suffix(at) => at + 1,
                Word::Arrow => self.result_end(at + 1..within.end),
                Word::Requires => self.constraint_end(at),
                _ => break,
            };
        }
        at
    }

    fn result_end(self, within: Extent) -> usize {
        use Word::*;
        let ends = |&at: &usize| match self.word(at) {
            OpenBrace | Assign | Semicolon | Requires | Try | Comma | CloseParen | TooDeep => true,
            _ => matches!(self.text(at), "override" | "final"),
        };
        self.outermost(within.clone())
            .find(ends)
            .unwrap_or(within.end)
    }
}

impl Lowering<'_> {
    /// `extent` is the parameters, if they start it, and what follows them.
    pub(super) fn signature(&mut self, extent: Extent) -> Parsed<Signature> {
        let code = self.code;
        let mut signature = Signature::default();
        if code.word(extent.start) == Word::OpenParen {
            self.parameters(extent.start, &mut signature)?;
        }
        let arrow = code.find(extent.clone(), Word::Arrow);
        let qualifiers = extent.start..arrow.unwrap_or(extent.end);
        signature.is_const = code.find(qualifiers.clone(), Word::Const).is_some();
        let mut words = code.outermost(qualifiers.clone());
        signature.exceptions =
            match words.find(|&at| matches!(code.word(at), Word::Noexcept | Word::Throw)) {
                None => Exceptions::Allowed,
                Some(at) if code.word(at + 1) == Word::OpenParen => Exceptions::Conditional,
                Some(_) => Exceptions::RuledOut,
            };
        let is_rare = |at| {
            matches!(code.word(at), Word::Volatile | Word::Restrict) || code.text(at) == "static"
        };
        let clause = code.find(extent.clone(), Word::Requires);
        signature.requires = clause.map(|at| self.constraint(at));
        for at in code.outermost(qualifiers.start..qualifiers.end.min(clause.unwrap_or(usize::MAX)))
        {
            signature.has_rare_suffix |= is_rare(at);
            match code.word(at) {
                AMPERSAND => signature.receiver = Receiver::Lvalue,
                AND => signature.receiver = Receiver::Rvalue,
                _ => {}
            }
        }
        if let Some(arrow) = arrow {
            let end = code.result_end(arrow + 1..extent.end);
            signature.result = Some(self.type_id(arrow + 1..end)?);
        }
        Ok(signature)
    }

    /// The kernel attributes that stood before one of these tokens, outside any bracket.
    pub(super) fn kernel_attributes(&self, tokens: Extent) -> Vec<KernelAttribute> {
        let lower = |placed: &PlacedAttribute| {
            let mut own = Lowering::new(&placed.arguments, self.depth);
            let list = own.code.list(own.code.inside(0));
            KernelAttribute {
                name: placed.name,
                arguments: list.map(|argument| own.expression(argument)).collect(),
            }
        };
        if self
            .stream
            .kernel_attributes_before(tokens.clone())
            .is_empty()
        {
            return Vec::new();
        }
        let placed = |at| self.stream.kernel_attributes_before(at..at + 1);
        self.code
            .outermost(tokens)
            .flat_map(placed)
            .map(lower)
            .collect()
    }

    fn parameters(&mut self, open: usize, signature: &mut Signature) -> Parsed<()> {
        let code = self.code;
        for extent in code.list(code.inside(open)) {
            if extent.len() == 1 && code.word(extent.start) == Word::Ellipsis {
                signature.variadic = true;
                continue;
            }
            let end = code.find(extent.clone(), Word::Assign);
            let mut parameter = self.parameter(extent.start..end.unwrap_or(extent.end))?;
            parameter.default = end.map(|equals| self.expression(equals + 1..extent.end));
            parameter.span = code.span(extent);
            signature.parameters.push(parameter);
        }
        if let [only] = &signature.parameters[..]
            && matches!(only.ty, TypeExpr::Builtin(Builtin::Void))
        {
            signature.parameters.clear();
        }
        Ok(())
    }

    /// A parameter without its default.
    pub(super) fn parameter(&mut self, extent: Extent) -> Parsed<Parameter> {
        let mut head = self.head(extent.clone(), None)?;
        let declarator =
            self.declarator(head.end..extent.end, head.ty.take(), &head, Form::Parameter)?;
        require(declarator.end == extent.end)?;
        let name = declarator.name.clone();
        require(name.as_ref().is_none_or(|name| name.len() == 1))?;
        let (pack, ty) = (declarator.pack, declarator.into_type()?);
        Ok(Parameter {
            name: name.map(|name| self.code.symbol(name.start)),
            pack,
            concept: ty
                .holds_auto()
                .then(|| self.concept_before_auto(extent.clone()))
                .flatten(),
            ty,
            default: None,
            span: self.code.span(extent),
        })
    }

    /// Returns the function, and the index after it.
    pub(super) fn function(
        &mut self,
        declarator: Declarator,
        end: usize,
        head: &Head,
        context: &Context,
    ) -> Parsed<(Declaration, usize)> {
        let code = self.code;
        let (Some(name), Some(mut signature)) = (declarator.name, declarator.signature) else {
            return Err(Failure::Syntax);
        };
        let is_guide = declarator.ty.is_none() && signature.result.is_some();
        let conversion = code
            .outermost(name.clone())
            .find(|&at| code.is_conversion(at));
        signature.result = match conversion {
            Some(keyword) => Some(self.type_id(keyword + 1..name.end)?),
            None => signature.result.or(declarator.ty),
        };
        // `MACRO(x);` is not a constructor.
        let is_constructor = name.len() > 1 || context.class == Some(code.symbol(name.start));
        require(signature.result.is_some() || is_constructor)?;
        let mut function = Function {
            templates: context.templates.clone(),
            specifiers: head.specifiers,
            name: self.name(name)?,
            signature,
            member_initializers: Vec::new(),
            body: FunctionBody::Absent,
        };
        let next = self.definition(declarator.end..end, &mut function)?;
        Ok(match is_guide {
            true => (Declaration::Guide(function), next),
            false => (Declaration::Function(function), next),
        })
    }

    /// `TEST(a, "b") { .. }`, where the macro's header is missing: a function without parameters.
    pub(super) fn macro_function(&mut self, extent: Extent) -> Option<Declaration> {
        let (code, at) = (self.code, extent.start);
        let body = code.macro_body(at)?;
        Some(Declaration::Function(Function {
            templates: Vec::new(),
            specifiers: Default::default(),
            name: self.name(at..at + 1).ok()?,
            signature: Signature {
                result: Some(TypeExpr::Builtin(Builtin::Void)),
                ..Signature::default()
            },
            member_initializers: Vec::new(),
            body: self.lazy_body(body..code.after(body)),
        }))
    }

    fn lazy_body(&self, extent: Extent) -> FunctionBody {
        FunctionBody::Present(LazyBody::new(self.stream.clone(), extent, self.depth))
    }

    fn definition(&mut self, within: Extent, function: &mut Function) -> Parsed<usize> {
        let (code, start) = (self.code, within.start);
        if within.is_empty() || code.word(start) == Word::Comma {
            return Ok(start);
        }
        if code.word(start) == Word::Assign {
            function.body = match code.word(start + 1) {
                Word::Default => FunctionBody::Defaulted,
                Word::Delete => FunctionBody::Deleted,
                Word::Number => FunctionBody::Absent,
                _ => return Err(Failure::Syntax),
            };
            return Ok(start + 2);
        }
        let mut at = code.skip(start, Word::Try);
        let is_try = at > start;
        while matches!(code.word(at), Word::Colon | Word::Comma) {
            let (initializer, next) = self.member_initializer(at + 1)?;
            function.member_initializers.push(initializer);
            at = next;
        }
        require(code.word(at) == Word::OpenBrace)?;
        let end = code.handlers_end(code.after(at));
        require(is_try == (end > code.after(at)))?;
        function.body = self.lazy_body(at..end);
        Ok(end)
    }

    fn member_initializer(&mut self, start: usize) -> Parsed<((Name, Arguments), usize)> {
        let code = self.code;
        let open = code.name_end(start).ok_or(Failure::Syntax)?;
        require(matches!(code.word(open), Word::OpenParen | Word::OpenBrace))?;
        let initializer = (self.name(start..open)?, self.arguments(open));
        Ok((initializer, code.skip(code.after(open), Word::Ellipsis)))
    }
}
