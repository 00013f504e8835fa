//! One declaration, in any scope.

use super::Lowering;
use super::declarator::{Declarator, Form};
use super::specifiers::Head;
use crate::syntax::ast::{
    Alias, Declaration, Specifiers, Symbol, TemplateHead, TypeExpr, Variable,
};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, MAX_PHRASE_LENGTH, Parsed, require};
use crate::syntax::scan::Place;
use crate::syntax::word::Word;

/// What a declaration inherits from its surroundings.
#[derive(Clone)]
pub struct Context {
    pub place: Place,
    /// The name of the enclosing class.
    pub class: Option<Symbol>,
    pub specifiers: Specifiers,
    pub templates: Vec<TemplateHead>,
}

impl Context {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            class: None,
            specifiers: Specifiers::default(),
            templates: Vec::new(),
        }
    }
}

impl Lowering<'_> {
    /// `extent` ends with the `;` or the function body.
    pub(super) fn declaration(
        &mut self,
        extent: Extent,
        context: Context,
        output: &mut Vec<Declaration>,
    ) {
        if context.place == Place::Namespace
            && let Some(function) = self.macro_function(extent.clone())
        {
            return output.push(function);
        }
        let ends = matches!(
            self.code.word_before(extent.end),
            Word::Semicolon | Word::CloseBrace | Word::MissingBrace
        );
        let result = require(ends)
            .and_then(|()| self.below(1, |this| this.declare(extent.clone(), context, output)));
        if let Err(failure) = result {
            output.push(Declaration::Unparsed(self.code.unparsed(extent, failure)));
        }
    }

    /// Like `declaration`, but the `;` may be absent, as in a condition.
    pub(super) fn declare(
        &mut self,
        extent: Extent,
        mut context: Context,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        let code = self.code;
        let end = extent.end - usize::from(code.word_before(extent.end) == Word::Semicolon);
        let mut at = extent.start;
        while code.word(at) == Word::Template && code.word(at + 1) == Word::OpenAngle {
            let (head, next) = self.template_head(at + 1)?;
            context.templates.push(head);
            at = next;
        }
        match code.word(at) {
            Word::Semicolon | Word::StaticAssert | Word::Asm => Ok(()),
            Word::Concept => {
                output.push(self.concept(at + 1..end, context)?);
                Ok(())
            }
            Word::Specifier if code.word(at + 1) == Word::Template => {
                let kind = Declaration::ExternInstantiation;
                self.instantiation(at + 2..extent.end, kind, context, output)
            }
            Word::Template => self.instantiation(
                at + 1..extent.end,
                Declaration::Instantiation,
                context,
                output,
            ),
            Word::Using => self.using(at + 1..end, context, output),
            Word::Namespace => {
                require(code.word(at + 1) == Word::Identifier)?;
                require(code.word(at + 2) == Word::Assign)?;
                let target = self.whole_name(at + 3..end)?;
                output.push(Declaration::NamespaceAlias(code.symbol(at + 1), target));
                Ok(())
            }
            _ => {
                let mut head = self.head(at..end, Some(&context))?;
                output.extend(head.definition.take());
                if head.end >= end {
                    return self.without_declarators(head, &context, output);
                }
                self.declarators(at..extent.end, end, head, &context, output)
            }
        }
    }

    fn instantiation(
        &mut self,
        extent: Extent,
        kind: fn(Box<Declaration>) -> Declaration,
        context: Context,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        let mut instances = Vec::new();
        self.below(1, |this| this.declare(extent, context, &mut instances))?;
        let instances = instances.into_iter().map(Box::new);
        output.extend(instances.map(kind));
        Ok(())
    }

    fn using(
        &mut self,
        extent: Extent,
        mut context: Context,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        let (code, at) = (self.code, extent.start);
        if matches!(code.word(at), Word::Namespace | Word::Enum) {
            let name = self.whole_name(at + 1..extent.end)?;
            output.push(Declaration::UsingNamespace(name));
        } else if code.word(at) == Word::Identifier
            && matches!(code.word(at + 1), Word::Assign | Word::Layout)
            && let Some(equals) = code.find(extent.clone(), Word::Assign)
        {
            let ty = self.type_id(equals + 1..extent.end)?;
            output.push(Declaration::Alias(Alias {
                template: context.templates.pop(),
                name: code.symbol(at),
                // Only a layout attribute can stand after the name.
                ty: if equals == at + 1 {
                    ty
                } else {
                    TypeExpr::Unknown
                },
            }));
        } else {
            for part in code.list(extent) {
                let start = code.skip(part.start, Word::Typename);
                let end = part.end - usize::from(code.word_before(part.end) == Word::Ellipsis);
                output.push(Declaration::Using(self.whole_name(start..end)?));
            }
        }
        Ok(())
    }

    /// `struct A { .. };`, `union { .. };` or `friend class B;`.
    fn without_declarators(
        &mut self,
        head: Head,
        context: &Context,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        // An unclosed class has no `;` to find.
        let last = self.code.word(head.end.wrapping_sub(1));
        require(last != Word::MissingBrace)?;
        match head.ty {
            _ if head.specifiers.is_friend => {}
            Some(TypeExpr::Class(class)) if class.name.is_none() => {
                output.push(Declaration::Variable(Variable {
                    templates: context.templates.clone(),
                    specifiers: head.specifiers,
                    name: self.empty_name(head.type_extent.start),
                    ty: TypeExpr::Class(class),
                    initializer: None,
                    bit_width: None,
                    layout: head.layout,
                    span: self.code.span(head.type_extent.clone()),
                    statement: None,
                    type_span: self.code.span(head.type_extent),
                }));
            }
            Some(TypeExpr::Class(_) | TypeExpr::Enum(_)) => {}
            _ => return Err(Failure::Syntax),
        }
        Ok(())
    }

    /// `whole` has the `;`, which lies at `end`.
    fn declarators(
        &mut self,
        whole: Extent,
        end: usize,
        mut head: Head,
        context: &Context,
        output: &mut Vec<Declaration>,
    ) -> Parsed<()> {
        let code = self.code;
        if let Some(bindings) = self.bindings(whole.start..end, &head)? {
            output.push(Declaration::Bindings(bindings));
            return Ok(());
        }
        let form = match head.is_typedef {
            true => Form::Named(Place::Class),
            false => Form::Named(context.place),
        };
        let mut declared = Vec::new();
        let mut at = head.end;
        loop {
            let may_go_on = code.find(at..end, Word::Comma).is_some();
            let ty = if may_go_on {
                head.ty.clone()
            } else {
                head.ty.take()
            };
            let mut declarator = self.declarator(at..end, ty, &head, form)?;
            let first = if declared.is_empty() { whole.start } else { at };
            let (mut declaration, next) = if head.is_typedef {
                self.typedef(declarator)?
            } else if let Some(signature) = &mut declarator.signature {
                signature.attributes = self.kernel_attributes(first..declarator.end + 1);
                self.function(declarator, end, &head, context)?
            } else {
                self.variable(declarator, first..end, &head, context)?
            };
            if let Declaration::Variable(variable) = &mut declaration {
                // A variable can't end in a body, so a last `}` means that the `;` is missing.
                require(end < whole.end || context.place == Place::Block)?;
                let is_alone = declared.is_empty() && next == end;
                variable.statement = is_alone.then(|| code.span(whole.clone()));
            }
            declared.push(declaration);
            if next == end {
                output.append(&mut declared);
                return Ok(());
            }
            require(next < end && code.word(next) == Word::Comma)?;
            require(context.templates.is_empty())?;
            if !head.is_cheap_to_copy()
                && declared.len() * (head.end - whole.start) > MAX_PHRASE_LENGTH
            {
                return Err(Failure::PhraseLength);
            }
            at = next + 1;
        }
    }

    fn typedef(&mut self, declarator: Declarator) -> Parsed<(Declaration, usize)> {
        let name = declarator.name.clone().ok_or(Failure::Syntax)?;
        let end = declarator.end;
        let realigned = !declarator.layout.alignments.is_empty();
        let ty = declarator.into_type()?;
        let alias = Alias {
            template: None,
            name: self.code.symbol(name.start),
            ty: if realigned { TypeExpr::Unknown } else { ty },
        };
        Ok((Declaration::Alias(alias), end))
    }
}
