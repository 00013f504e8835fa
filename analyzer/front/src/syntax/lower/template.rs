//! Template parameters and arguments.

use super::Lowering;
use crate::syntax::ast::{
    TemplateArgument, TemplateArgumentKind, TemplateHead, TemplateParameter, TemplateParameterKind,
    TypeExpr,
};
use crate::syntax::code::Extent;
use crate::syntax::limits::Parsed;
use crate::syntax::scan::Reading;
use crate::syntax::word::Word;

impl Lowering<'_> {
    /// The head whose `<` is at `open`, and the index after it and its `requires` clause.
    pub(super) fn template_head(&mut self, open: usize) -> Parsed<(TemplateHead, usize)> {
        let code = self.code;
        let mut head = TemplateHead::default();
        for extent in code.list(code.inside(open)) {
            head.parameters.push(self.template_parameter(extent)?);
        }
        let mut end = code.after(open);
        if code.word(end) == Word::Requires {
            head.requires = Some(self.constraint(end));
            end = code.constraint_end(end);
        }
        Ok((head, end))
    }

    fn template_parameter(&mut self, extent: Extent) -> Parsed<TemplateParameter> {
        let code = self.code;
        let equals = code.find(extent.clone(), Word::Assign);
        let end = equals.unwrap_or(extent.end);
        let key = code.skip(code.skip(extent.start, Word::Template), Word::OpenAngle);
        let name = code.skip(key + 1, Word::Ellipsis);
        let is_type = matches!(code.word(key), Word::Typename | Word::ClassKey)
            && code.skip(name, Word::Identifier) == end;
        let mut concept = None;
        let (name, kind, pack) = if is_type {
            let kind = match key == extent.start {
                true => TemplateParameterKind::Type,
                false => TemplateParameterKind::Template,
            };
            (
                (name < end).then(|| code.symbol(name)),
                kind,
                name > key + 1,
            )
        } else {
            let value = self.parameter(extent.start..end)?;
            let kind = match value.ty {
                TypeExpr::Named(name) if self.starts_with_concept(extent.start, &name) => {
                    concept = Some(Box::new(name));
                    TemplateParameterKind::Type
                }
                ty => {
                    concept = value.concept;
                    TemplateParameterKind::Value(ty)
                }
            };
            (value.name, kind, value.pack)
        };
        Ok(TemplateParameter {
            name,
            kind,
            pack,
            concept,
            default: equals.map(|equals| self.template_argument(equals + 1..extent.end)),
        })
    }

    pub(super) fn template_argument(&mut self, extent: Extent) -> TemplateArgument {
        self.type_or_expression(extent, true)
    }

    /// `T(int)` is a function type only where `functions` allows.
    pub(super) fn type_or_expression(
        &mut self,
        extent: Extent,
        functions: bool,
    ) -> TemplateArgument {
        let code = self.code;
        let expands = extent.len() > 1 && code.word_before(extent.end) == Word::Ellipsis;
        let pattern = extent.start..extent.end - usize::from(expands);
        let kind = if code.as_type(pattern.clone(), functions) == Reading::No {
            TemplateArgumentKind::Expression(self.expression(pattern.clone()))
        } else {
            match self.type_id(pattern.clone()) {
                Ok(ty) => TemplateArgumentKind::Type(ty),
                Err(failure) => {
                    TemplateArgumentKind::Expression(self.unparsed(pattern.clone(), failure))
                }
            }
        };
        TemplateArgument {
            kind,
            expands,
            span: code.span(pattern),
        }
    }
}
