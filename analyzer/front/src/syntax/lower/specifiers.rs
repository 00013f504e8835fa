//! The words before a declarator, which may come in any order.

use super::Lowering;
use super::declaration::Context;
use crate::syntax::ast::{Builtin, Declaration, LayoutAttributes, NameRoot, Specifiers, TypeExpr};
use crate::syntax::code::{Code, Extent, Hint};
use crate::syntax::limits::{Parsed, require};
use crate::syntax::word::Word;

#[derive(Default)]
pub struct Head {
    /// None for a constructor, a destructor or a conversion function.
    pub ty: Option<TypeExpr>,
    pub type_extent: Extent,
    pub specifiers: Specifiers,
    pub is_typedef: bool,
    pub layout: LayoutAttributes,
    /// An attribute such as `vector_size` changes the type.
    pub is_retyped: bool,
    /// The class or enum that the specifiers declare.
    pub definition: Option<Declaration>,
    pub end: usize,
}

impl Head {
    /// Whether the head is small enough for each declarator to get a copy.
    pub fn is_cheap_to_copy(&self) -> bool {
        const FEW_TOKENS: usize = 32;
        let is_shared = matches!(self.ty, Some(TypeExpr::Class(_) | TypeExpr::Enum(_)));
        (is_shared || self.type_extent.len() <= FEW_TOKENS) && self.layout.alignments.is_empty()
    }
}

/// The keywords of a type.
#[derive(Default)]
struct Keywords {
    base: &'static str,
    longs: usize,
    short: bool,
    signed: bool,
    unsigned: bool,
    primitive: bool,
    is_const: bool,
    is_volatile: bool,
}

impl Lowering<'_> {
    /// `context` is `None` where only a type can appear.
    pub(super) fn head(&mut self, extent: Extent, context: Option<&Context>) -> Parsed<Head> {
        let code = self.code;
        let mut head = Head {
            specifiers: context.map(|c| c.specifiers).unwrap_or_default(),
            ..Head::default()
        };
        let mut keywords = Keywords::default();
        let mut type_start = None;
        let mut at = extent.start;
        while at < extent.end {
            let word = code.word(at);
            let has_type = head.ty.is_some() || keywords.primitive;
            let end = match word {
                Word::Specifier => {
                    at = specifier(code, at, &mut head);
                    continue;
                }
                Word::Layout => {
                    head.is_retyped |= self.layout_attribute(at, &mut head.layout);
                    at = code.specifier_end(at);
                    continue;
                }
                Word::Identifier if is_unknown_macro(code, at, has_type) => {
                    // The macro may expand to `alignas`.
                    head.layout.unknown = true;
                    at += 1;
                    continue;
                }
                Word::Primitive | Word::Const | Word::Volatile | Word::Restrict => {
                    require(word != Word::Primitive || head.ty.is_none())?;
                    keywords.add(word, code.text(at));
                    at + 1
                }
                _ if has_type => break,
                Word::Typename => at + 1,
                Word::Auto => {
                    head.ty = Some(TypeExpr::Auto);
                    at + 1
                }
                Word::ClassKey => self.class(at..extent.end, context, &mut head)?,
                Word::Enum => self.enumeration(at..extent.end, context, &mut head)?,
                _ => match self.named_type(at, context)? {
                    Some((ty, end)) => {
                        head.ty = Some(ty);
                        end
                    }
                    None => break,
                },
            };
            head.type_extent = *type_start.get_or_insert(at)..end;
            at = end;
        }
        head.end = at;
        head.ty = keywords.apply(head.ty);
        Ok(head)
    }

    fn named_type(
        &mut self,
        start: usize,
        context: Option<&Context>,
    ) -> Parsed<Option<(TypeExpr, usize)>> {
        let code = self.code;
        let Some(end) = code.type_name_end(start) else {
            return Ok(None);
        };
        let is_constructor = context.is_some()
            && code.word(start) != Word::Decltype
            && code.word(end) == Word::OpenParen
            && code.pointer_end(end + 1).is_none()
            && code.word(code.after(end)) != Word::OpenParen;
        if is_constructor {
            return Ok(None);
        }
        // A concept before `auto`.
        if code.word(end) == Word::Auto {
            return Ok(Some((TypeExpr::Auto, end + 1)));
        }
        let name = self.name(start..end)?;
        Ok(Some(match name.root {
            NameRoot::Type(ty) if name.segments.is_empty() => (*ty, end),
            _ => (TypeExpr::Named(name), end),
        }))
    }

    /// Returns whether the attribute changes the type itself.
    pub(super) fn layout_attribute(&mut self, at: usize, layout: &mut LayoutAttributes) -> bool {
        let has_arguments = self.code.specifier_end(at) > at + 1;
        match self.code.text(at) {
            "alignas" | "_Alignas" | "aligned" | "align" if has_arguments => {
                let alignment = self.template_argument(self.code.inside(at + 1));
                layout.alignments.push(alignment);
            }
            "packed" => layout.packed = true,
            "no_unique_address" => layout.may_overlap = true,
            "vector_size" | "ext_vector_type" | "matrix_type" | "mode" => return true,
            _ => layout.unknown = true,
        }
        false
    }
}

fn specifier(code: Code, at: usize, head: &mut Head) -> usize {
    let specifiers = &mut head.specifiers;
    match code.text(at) {
        "static" => (specifiers.is_static, specifiers.is_internal) = (true, true),
        "thread_local" | "__thread" => specifiers.is_static = true,
        "extern" => {
            specifiers.is_extern = true;
            if code.word(at + 1) == Word::String {
                specifiers.c_linkage = code.text(at + 1) == "\"C\"";
                return at + 2;
            }
        }
        "constexpr" | "consteval" => specifiers.is_constexpr = true,
        "virtual" => specifiers.is_virtual = true,
        "explicit" => {
            specifiers.is_explicit = true;
            return code.skip(at + 1, Word::OpenParen);
        }
        "friend" => specifiers.is_friend = true,
        "mutable" => specifiers.is_mutable = true,
        "typedef" => head.is_typedef = true,
        _ => specifiers.is_inline = true,
    }
    at + 1
}

/// The `API` of `API void f()` or `T API f()`: it is spelled as a macro, and there is one name too many.
fn is_unknown_macro(code: Code, at: usize, has_type: bool) -> bool {
    let next = code.word(at + 1);
    let may_precede = next.is_specifier()
        || next.is_pointer_operator()
        || matches!(next, Word::Identifier | Word::Operator | Word::Tilde);
    if !may_precede || !code.is_macro_like(at) {
        return false;
    }
    if has_type {
        return next != Word::Layout;
    }
    let is_type = code.hint(at) == Hint::Type;
    if next == Word::Tilde
        || (next.is_specifier() && !next.is_qualifier() && next != Word::Layout && !is_type)
    {
        return true;
    }
    let Some((type_end, _)) = code.type_end(at + 1) else {
        return false;
    };
    let then = code.word(type_end);
    let is_keyword = code
        .outermost(at + 1..type_end)
        .any(|at| code.word(at) == Word::Primitive);
    is_keyword || then.is_pointer_operator() || matches!(then, Word::Identifier | Word::Operator)
}

impl Keywords {
    fn add(&mut self, word: Word, text: &'static str) {
        self.primitive |= word == Word::Primitive;
        match (word, text) {
            (Word::Const, _) => self.is_const = true,
            (Word::Volatile, _) => self.is_volatile = true,
            (Word::Restrict, _) | (_, "int") => {}
            (_, "long") => self.longs += 1,
            (_, "__int64") => self.longs = 2,
            (_, "short") => self.short = true,
            (_, "unsigned") => self.unsigned = true,
            (_, "signed" | "__signed__") => self.signed = true,
            // Two base types, as in `float _Complex`, make a type that is not modelled.
            _ if !self.base.is_empty() => self.base = "_Complex",
            _ => self.base = text,
        }
    }

    fn builtin(&self) -> Option<Builtin> {
        use Builtin::*;
        let by_sign = |signed, unsigned| if self.unsigned { unsigned } else { signed };
        Some(match self.base {
            "void" => Void,
            "bool" | "_Bool" => Bool,
            "char" if self.signed => SignedChar,
            "char" => by_sign(Char, UnsignedChar),
            "wchar_t" => WideChar,
            "char8_t" => Char8,
            "char16_t" => Char16,
            "char32_t" => Char32,
            "_Float16" | "__fp16" => Float16,
            "float" => Float,
            "double" if self.longs > 0 => LongDouble,
            "double" => Double,
            "" if self.short => by_sign(Short, UnsignedShort),
            "" if self.longs == 0 => by_sign(Int, UnsignedInt),
            "" if self.longs == 1 => by_sign(Long, UnsignedLong),
            "" => by_sign(LongLong, UnsignedLongLong),
            _ => return None,
        })
    }

    fn apply(&self, named: Option<TypeExpr>) -> Option<TypeExpr> {
        let mut ty = match self.primitive {
            true => self.builtin().map_or(TypeExpr::Unknown, TypeExpr::Builtin),
            false => named?,
        };
        if self.is_volatile {
            ty = TypeExpr::Volatile(Box::new(ty));
        }
        if self.is_const {
            ty = TypeExpr::Const(Box::new(ty));
        }
        Some(ty)
    }
}
