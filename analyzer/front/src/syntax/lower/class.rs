//! Classes and enumerations.

use std::sync::Arc;

use super::Lowering;
use super::declaration::Context;
use super::specifiers::Head;
use crate::syntax::ast::{Base, Class, Declaration, Enum, LayoutAttributes, Symbol, TypeExpr};
use crate::syntax::code::Extent;
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::scan::Place;
use crate::syntax::word::Word;

impl Lowering<'_> {
    /// Reads the class that starts `within` into `head`, and returns the index after it.
    pub(super) fn class(
        &mut self,
        within: Extent,
        context: Option<&Context>,
        head: &mut Head,
    ) -> Parsed<usize> {
        let (code, key) = (self.code, within.start);
        let mut layout = LayoutAttributes::default();
        let pack = code.marks.get(key).map_or(0, |mark| mark.pack);
        layout.pack = (pack > 0).then_some(pack.into());
        let name_start = self.class_attributes(key + 1, &mut layout);
        let name_end = code.name_end(name_start);
        let name = name_end.map(|end| self.name(name_start..end)).transpose()?;
        let mut at = name_end.unwrap_or(name_start);
        let last_identifier = code.outermost(name_start..at);
        let last_identifier = last_identifier.filter(|&at| code.word(at) == Word::Identifier);
        let span = code.span_at(last_identifier.last().unwrap_or(key));
        let is_final = code.text(at) == "final";
        at += usize::from(is_final);

        let is_defined = at < within.end && matches!(code.word(at), Word::Colon | Word::OpenBrace);
        let stands_alone = at >= within.end && context.is_some() && !head.specifiers.is_friend;
        if !is_defined && !stands_alone {
            head.ty = Some(TypeExpr::Elaborated(name.ok_or(Failure::Syntax)?));
            return Ok(at);
        }
        let is_hidden = code.text(key) == "class";
        let (mut bases, mut members) = (Vec::new(), None);
        if is_defined {
            let open = code.find(at..within.end, Word::OpenBrace);
            let open = open.ok_or(Failure::Syntax)?;
            for base in code.list(at + 1..open) {
                bases.push(self.base(base)?);
            }
            let own = name.as_ref().and_then(|name| name.segments.last());
            members = Some(self.members(open, own.map(|own| own.identifier), is_hidden));
            at = self.class_attributes(code.after(open), &mut layout);
        }
        let class = Arc::new(Class {
            templates: context.map(|c| c.templates.clone()).unwrap_or_default(),
            name,
            union: code.text(key) == "union",
            is_final,
            bases,
            members,
            layout,
            span,
        });
        head.definition = (class.name.is_some()).then(|| Declaration::Class(class.clone()));
        head.ty = Some(TypeExpr::Class(class));
        Ok(at)
    }

    fn class_attributes(&mut self, mut at: usize, layout: &mut LayoutAttributes) -> usize {
        while self.code.word(at) == Word::Layout {
            layout.unknown |= self.layout_attribute(at, layout);
            at = self.code.specifier_end(at);
        }
        at
    }

    fn base(&mut self, extent: Extent) -> Parsed<Base> {
        let code = self.code;
        let mut is_virtual = false;
        let mut at = extent.start;
        loop {
            match code.word(at) {
                Word::Access => {}
                Word::Specifier => is_virtual = true,
                _ => break,
            }
            at += 1;
        }
        let expands = code.word_before(extent.end) == Word::Ellipsis;
        Ok(Base {
            ty: self.type_id(at..extent.end - usize::from(expands))?,
            is_virtual,
            expands,
        })
    }

    fn members(&mut self, open: usize, name: Option<Symbol>, is_hidden: bool) -> Vec<Declaration> {
        let code = self.code;
        let mut context = Context::new(Place::Class);
        context.class = name;
        context.specifiers.is_hidden = is_hidden;
        let mut members = Vec::new();
        let (mut at, close) = (open + 1, code.close(open));
        while at < close {
            if code.word(at) == Word::Access && code.word(at + 1) == Word::Colon {
                context.specifiers.is_hidden = code.text(at) != "public";
                at += 2;
                continue;
            }
            let end = code.item_end(at..close, Place::Class);
            self.declaration(at..end, context.clone(), &mut members);
            at = end;
        }
        if code.word(close) == Word::MissingBrace {
            let missing = code.unparsed(close..close + 1, Failure::Syntax);
            members.push(Declaration::Unparsed(missing));
        }
        members
    }

    /// Like `class`, for an enumeration.
    pub(super) fn enumeration(
        &mut self,
        within: Extent,
        context: Option<&Context>,
        head: &mut Head,
    ) -> Parsed<usize> {
        let code = self.code;
        let scoped = code.word(within.start + 1) == Word::ClassKey;
        let mut layout = LayoutAttributes::default();
        let name_start = self.class_attributes(within.start + 1 + usize::from(scoped), &mut layout);
        let name_end = code.name_end(name_start);
        let mut at = name_end.unwrap_or(name_start);
        let is_defined = at < within.end && matches!(code.word(at), Word::Colon | Word::OpenBrace);
        if !is_defined && (at < within.end || context.is_none()) {
            head.ty = Some(TypeExpr::Named(self.whole_name(name_start..at)?));
            return Ok(at);
        }
        let mut definition = Enum {
            name: name_end.map(|end| code.symbol(end - 1)),
            scoped,
            underlying: None,
            enumerators: Vec::new(),
        };
        if at < within.end && code.word(at) == Word::Colon {
            let end = code.find(at..within.end, Word::OpenBrace);
            let end = end.unwrap_or(within.end);
            definition.underlying = Some(self.type_id(at + 1..end)?);
            at = end;
        }
        if at < within.end {
            self.enumerators(at, &mut definition)?;
            at = self.class_attributes(code.after(at), &mut layout);
        }
        if layout.packed || layout.unknown || !layout.alignments.is_empty() {
            definition.underlying = Some(TypeExpr::Unknown);
        }
        let definition = Arc::new(definition);
        head.definition = Some(Declaration::Enum(definition.clone()));
        head.ty = Some(TypeExpr::Enum(definition));
        Ok(at)
    }

    fn enumerators(&mut self, open: usize, definition: &mut Enum) -> Parsed<()> {
        let code = self.code;
        for extent in code.list(code.inside(open)) {
            let has_value = code.word(extent.start + 1) == Word::Assign;
            require(code.word(extent.start) == Word::Identifier)?;
            require(has_value || extent.len() == 1)?;
            let value = has_value.then(|| self.expression(extent.start + 2..extent.end));
            let name = code.symbol(extent.start);
            definition.enumerators.push((name, value));
        }
        Ok(())
    }
}
