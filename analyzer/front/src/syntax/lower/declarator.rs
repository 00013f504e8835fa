//! Declarators: `*a[3]`, `(*f)(int)`, and the nameless ones of types and parameters.

use super::Lowering;
use super::specifiers::Head;
use crate::syntax::ast::{
    Exceptions, LayoutAttributes, MEMBER_POINTER, Receiver, Signature, TemplateArgument,
    TemplateArgumentKind, TypeExpr,
};
use crate::syntax::code::{Code, Extent};
use crate::syntax::grammar::{Kind, Node, Phrase};
use crate::syntax::limits::{Failure, Parsed, require};
use crate::syntax::scan::{Place, Reading};
use crate::syntax::word::{AMPERSAND, AND, STAR, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Abstract,
    /// The name is optional.
    Parameter,
    /// A named declarator. The `Place` decides whether `x(y)` is a function.
    Named(Place),
}

pub struct Declarator {
    pub name: Option<Extent>,
    /// The declared type. For a function, its result type.
    pub ty: Option<TypeExpr>,
    /// Set for a function. Its `result` is only a trailing one.
    pub signature: Option<Signature>,
    pub pack: bool,
    pub layout: LayoutAttributes,
    pub end: usize,
}

impl Declarator {
    pub fn into_type(mut self) -> Parsed<TypeExpr> {
        self.take_type()
    }

    fn take_type(&mut self) -> Parsed<TypeExpr> {
        let ty = self.ty.take().ok_or(Failure::Syntax)?;
        Ok(match self.signature.take() {
            Some(signature) => {
                let result = signature.result.unwrap_or(ty);
                let is_plain = !signature.variadic && signature.exceptions == Exceptions::Allowed;
                TypeExpr::Function(Box::new(result), signature.parameters, is_plain)
            }
            None => ty,
        })
    }
}

/// A declarator as tree-sitter gets it: always with a name, and with every pointer operator as `*`.
struct Spelling {
    phrase: Phrase,
    /// How many times the type is wrapped.
    levels: usize,
    name: Option<Extent>,
    pack: bool,
    attributes: Vec<usize>,
    /// The `)` of each open group.
    groups: Vec<usize>,
}

impl Lowering<'_> {
    /// Parses a type-id: a type with no name.
    pub(super) fn type_id(&mut self, extent: Extent) -> Parsed<TypeExpr> {
        self.below(1, |this| {
            let mut head = this.head(extent.clone(), None)?;
            if head.end == extent.end && !head.is_retyped {
                return head.ty.take().ok_or(Failure::Syntax);
            }
            let declarator =
                this.declarator(head.end..extent.end, head.ty.take(), &head, Form::Abstract)?;
            require(declarator.end == extent.end)?;
            declarator.into_type()
        })
    }

    /// Applies the declarator that starts `within` to `ty`, which came from `head`.
    pub(super) fn declarator(
        &mut self,
        within: Extent,
        ty: Option<TypeExpr>,
        head: &Head,
        form: Form,
    ) -> Parsed<Declarator> {
        let (spelling, end) = Spelling::of(self.code, within, form, ty.is_some())?;
        let mut declarator = Declarator {
            name: spelling.name,
            ty,
            signature: None,
            pack: spelling.pack,
            layout: head.layout.clone(),
            end,
        };
        let mut is_retyped = head.is_retyped;
        for at in spelling.attributes {
            is_retyped |= self.layout_attribute(at, &mut declarator.layout);
        }
        if is_retyped {
            declarator.ty = Some(TypeExpr::Unknown);
        }
        if spelling.levels > 0 {
            let tree = spelling.phrase.parse()?;
            self.below(spelling.levels, |this| {
                this.apply(tree.root(), &mut declarator)
            })?;
        }
        Ok(declarator)
    }

    /// The outermost node is the first to apply to the type.
    fn apply(&mut self, mut node: Node, declarator: &mut Declarator) -> Parsed<()> {
        loop {
            match node.kind() {
                Kind::Leaf => return Ok(()),
                Kind::Parenthesized => {}
                Kind::PointerDeclarator
                    if !self
                        .code
                        .word(node.first_piece().start)
                        .is_pointer_operator() =>
                {
                    declarator.ty = Some(self.member_pointer(declarator, node.first_piece())?);
                }
                Kind::PointerDeclarator => {
                    let target = declarator.take_type()?;
                    declarator.ty = Some(self.pointer_to(target, node.first_piece()));
                }
                Kind::ArrayDeclarator => {
                    let element = Box::new(declarator.take_type()?);
                    let bound = self.code.inside(node.last_piece().start);
                    let bound = (!bound.is_empty()).then(|| Box::new(self.expression(bound)));
                    declarator.ty = Some(TypeExpr::Array(element, bound));
                }
                Kind::FunctionDeclarator => {
                    require(declarator.signature.is_none())?;
                    declarator.signature = Some(self.signature(node.last_piece())?);
                }
                _ => return Err(Failure::Syntax),
            }
            node = node.child(0)?;
        }
    }

    /// `T C::*` as the template `MEMBER_POINTER<T, C>`. A member function's `const` becomes that of
    /// its type, and any other qualifier `volatile`.
    fn member_pointer(
        &mut self,
        declarator: &mut Declarator,
        operator: Extent,
    ) -> Parsed<TypeExpr> {
        let qualifiers = declarator.signature.as_ref().map(|it| {
            let is_other = it.has_rare_suffix || it.variadic || it.receiver != Receiver::Any;
            (it.is_const, is_other)
        });
        let mut member = declarator.take_type()?;
        if let Some((true, _)) = qualifiers {
            member = TypeExpr::Const(Box::new(member));
        }
        if let Some((_, true)) = qualifiers {
            member = TypeExpr::Volatile(Box::new(member));
        }
        let class_end = self.code.name_end(operator.start).ok_or(Failure::Syntax)?;
        let class = TypeExpr::Named(self.name(operator.start..class_end)?);
        let span = self.code.span(operator.clone());
        let arguments = [member, class].map(|ty| TemplateArgument {
            kind: TemplateArgumentKind::Type(ty),
            expands: false,
            span,
        });
        let mut name = self.plain_name(MEMBER_POINTER.into(), operator.start);
        name.segments[0].arguments = Some(arguments.into());
        Ok(match self.code.find(class_end..operator.end, Word::Const) {
            Some(_) => TypeExpr::Const(Box::new(TypeExpr::Named(name))),
            None => TypeExpr::Named(name),
        })
    }

    /// `operator` is a `*` or `&` with its qualifiers.
    pub(super) fn pointer_to(&self, target: TypeExpr, operator: Extent) -> TypeExpr {
        let has = |word| self.code.find(operator.clone(), word).is_some();
        let mut ty = match self.code.word(operator.start) {
            STAR => TypeExpr::Pointer(Box::new(target)),
            AMPERSAND => return TypeExpr::Reference(Box::new(target)),
            AND => return TypeExpr::RvalueReference(Box::new(target)),
            _ => return TypeExpr::Unknown,
        };
        if has(Word::Restrict) {
            ty = TypeExpr::Restrict(Box::new(ty));
        }
        if has(Word::Volatile) {
            ty = TypeExpr::Volatile(Box::new(ty));
        }
        if has(Word::Const) {
            ty = TypeExpr::Const(Box::new(ty));
        }
        ty
    }
}

impl Spelling {
    fn of(code: Code, within: Extent, form: Form, has_type: bool) -> Parsed<(Self, usize)> {
        let mut spelling = Self {
            phrase: Phrase::declarator(),
            levels: 0,
            name: None,
            pack: false,
            attributes: Vec::new(),
            groups: Vec::new(),
        };
        let mut at = spelling.prefixes(code, within.clone(), form);
        if at < within.end && code.word(at) == Word::Ellipsis {
            spelling.pack = true;
            at += 1;
        }
        if at < within.end && form != Form::Abstract {
            spelling.name = code.name_end(at).map(|end| at..end);
        }
        let name = spelling.name.clone().unwrap_or(at..at);
        spelling.phrase.push("x", name.clone());
        let form = if has_type { form } else { Form::Parameter };
        let end = spelling.suffixes(code, name.end..within.end, form);
        require(spelling.groups.is_empty() && end <= within.end)?;
        Ok((spelling, end))
    }

    fn prefixes(&mut self, code: Code, within: Extent, form: Form) -> usize {
        let mut at = within.start;
        while at < within.end {
            let opens_group = code.word(at) == Word::OpenParen
                && (matches!(form, Form::Named(_)) || code.pointer_end(at + 1).is_some());
            if let Some(end) = code.pointer_end(at) {
                at = self.wrap("*", at..end);
            } else if opens_group {
                self.groups.push(code.close(at));
                self.phrase.push("(", at..at + 1);
                at += 1;
            } else if code.word(at) == Word::Layout {
                self.attributes.push(at);
                at = code.specifier_end(at);
            } else {
                break;
            }
        }
        at
    }

    fn suffixes(&mut self, code: Code, within: Extent, form: Form) -> usize {
        let mut at = within.start;
        while at < within.end {
            at = match code.word(at) {
                Word::OpenBracket => self.wrap("[]", at..code.after(at)),
                Word::OpenParen if !self.groups.is_empty() || is_parameters(code, at, form) => {
                    self.wrap("(int)", at..code.signature_end(at..within.end))
                }
                Word::CloseParen if self.groups.pop_if(|close| *close == at).is_some() => {
                    self.phrase.push(")", at..at + 1);
                    at + 1
                }
                Word::Layout => {
                    self.attributes.push(at);
                    code.specifier_end(at)
                }
                Word::Asm => code.skip(at + 1, Word::OpenParen),
                _ => break,
            };
        }
        at
    }

    fn wrap(&mut self, spelling: &str, tokens: Extent) -> usize {
        self.levels += 1;
        self.phrase.push(spelling, tokens.clone());
        tokens.end
    }
}

fn is_parameters(code: Code, open: usize, form: Form) -> bool {
    let Form::Named(place @ (Place::Namespace | Place::Block)) = form else {
        return true;
    };
    if code.word_before(open) == Word::CloseParen || code.inside(open).is_empty() {
        return true;
    }
    let goes_on = !matches!(code.word(code.after(open)), Word::Semicolon | Word::Comma);
    match (place, code.as_parameters(open)) {
        (_, Reading::Certain) => true,
        (Place::Block, _) => false,
        (_, reading) => goes_on || reading == Reading::Possible,
    }
}
