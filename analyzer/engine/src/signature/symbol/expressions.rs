//! Terms for the expressions in a function template's signature, which are spelled as written.

use std::rc::Rc;

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    BinaryOperator, Expr, ExprKind, Name, NameRoot, Segment, TemplateArgument,
    TemplateArgumentKind, TypeExpr, UnaryOperator,
};

use super::resolved::identifier;
use super::term::{Term, VOID};
use super::written::Bindings;
use super::{Namer, writer};
use crate::library::Kind;
use crate::sema::entities::Entity;
use crate::sema::types::{Argument, TypeKind};

pub const END: Term = Term::Code("E");

impl<'a> Namer<'_, 'a> {
    /// The pieces of the expression's mangled spelling.
    pub fn expression(&mut self, expr: &'a Expr, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        let (code, operands): (_, Vec<&Expr>) = match &expr.kind {
            &ExprKind::Integer(value, ty) => {
                let model = &self.evaluator.sema.model;
                let ty = Term::builtin(model.spelling(model.of_literal(ty)));
                return Some(vec![Term::Value(Rc::new(ty), value.into())]);
            }
            ExprKind::Name(name) => return self.value_name(name, bindings),
            ExprKind::SizeOf(operand) => return self.size_of(operand, bindings),
            ExprKind::SizeOfPack(name) => {
                let (&Term::Parameter { index, .. } | &Term::ValueParameter(index, _)) =
                    bindings.get(Some(*name))?
                else {
                    return None;
                };
                return Some(vec![Term::Code("sZ"), Term::text(writer::parameter(index))]);
            }
            ExprKind::Call(callee, arguments) => return self.call(callee, arguments, bindings),
            ExprKind::Construct(ty, arguments) if arguments.values.is_empty() => {
                let ty = self.written(ty, bindings).filter(|it| *it == VOID)?;
                return self.construction(ty, arguments, bindings);
            }
            ExprKind::Member {
                object,
                arrow,
                name,
            } => return self.member(object, *arrow, name, bindings),
            ExprKind::Subscript(object, index) if bindings.are_dependent_in(Node::Expr(expr)) => {
                ("ix", vec![object, index])
            }
            ExprKind::Expansion(pattern) if bindings.has_open_pack_in(Node::Expr(pattern)) => {
                ("sp", vec![pattern])
            }
            ExprKind::Unary(operator, operand) => (unary_code(*operator)?, vec![operand]),
            ExprKind::Binary(operator, left, right) => (binary_code(*operator), vec![left, right]),
            ExprKind::Conditional(condition, then, otherwise) => {
                ("qu", vec![condition, then, otherwise])
            }
            _ => return None,
        };
        let mut pieces = vec![Term::Code(code)];
        for operand in operands {
            pieces.extend(self.step(|this| this.expression(operand, bindings))?);
        }
        Some(pieces)
    }

    fn size_of(
        &mut self,
        operand: &'a TemplateArgument,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let ty = self
            .written_argument(operand, bindings)
            .filter(Term::is_type)?;
        Some(vec![Term::Code("st"), ty])
    }

    /// Whether a name that contains a template parameter may denote a value, and not a type.
    pub fn names_value(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> bool {
        match bindings.get(name.first()) {
            Some(bound) if name.segments.len() == 1 => {
                matches!(
                    bound,
                    Term::Expression(_) | Term::ValueParameter(..) | Term::Value(..)
                )
            }
            None if !bindings.occur_in_qualifier(name) => self
                .evaluator
                .sema()
                .lookup(name, bindings.scope)
                .is_value(),
            // The compiler takes it for a value too.
            _ => !name.has_typename,
        }
    }

    pub fn value_name(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        if !bindings.occur_in(Node::Name(name)) {
            return self.known_value(name, bindings).map(|it| vec![it]);
        }
        let ((last, qualifiers), NameRoot::Relative) = (name.segments.split_last()?, &name.root)
        else {
            return None;
        };
        let mut pieces = Vec::new();
        match (bindings.get(name.first()), qualifiers) {
            (Some(bound), []) if last.arguments.is_none() => return bound.clone().pieces(),
            (Some(owner @ Term::Parameter { .. }), [_]) => {
                pieces.extend([Term::Code("sr"), owner.clone()])
            }
            (Some(_), _) => return None,
            (None, _) if !self.is_unresolved(name, bindings) => return None,
            (None, []) => {}
            (None, _) => {
                pieces.push(Term::Code("sr"));
                for qualifier in qualifiers {
                    pieces.extend(self.as_written(qualifier, bindings)?);
                }
                pieces.push(END);
            }
        }
        pieces.extend(self.as_written(last, bindings)?);
        Some(pieces)
    }

    /// Whether the name is a member of a class template, or a template of a namespace.
    fn is_unresolved(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> bool {
        let count = name.segments.len();
        let Some(template) = name.segments.iter().position(|it| it.arguments.is_some()) else {
            return false;
        };
        let identifier = name.segments[template].identifier;
        let mut sema = self.evaluator.sema();
        let entity = match template {
            0 => sema.find(bindings.scope, identifier, false),
            _ => match sema.lookup_qualifier(name, template, bindings.scope) {
                owner @ Entity::Namespace(_) => {
                    Some(sema.find_member(&owner, identifier, bindings.scope.point))
                }
                _ => None,
            },
        };
        match (entity, count - template) {
            (Some(Entity::Template(_)), 2) => true,
            (Some(Entity::Static(id)), 1) => sema.is_namespace(sema.entities[id].scope),
            (Some(Entity::Functions(all)), 1) => {
                all.iter().all(|&id| sema.entities[id].class.is_none())
            }
            (Some(Entity::Library(item, _)), rest) if matches!(item.kind, Kind::Trait) => {
                identifier.starts_with("is_") && (rest == 1) == identifier.ends_with("_v")
            }
            _ => false,
        }
    }

    /// The segment as written: with no default arguments, and none converted.
    pub fn as_written(
        &mut self,
        segment: &'a Segment,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let mut pieces = vec![Term::text(writer::source_name(identifier(
            segment.identifier,
        )?))];
        if let Some(arguments) = &segment.arguments {
            pieces.push(Term::Code("I"));
            pieces.extend(self.unconverted(arguments, bindings)?);
            pieces.push(END);
        }
        Some(pieces)
    }

    /// The arguments of a template that is not known yet.
    pub fn unconverted(
        &mut self,
        arguments: &'a [TemplateArgument],
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let each = arguments.iter().map(|argument| {
            let is_literal = matches!(&argument.kind, TemplateArgumentKind::Expression(expr)
                if matches!(expr.kind, ExprKind::Integer(..)));
            let term = self.written_argument(argument, bindings)?;
            (is_literal || !matches!(term, Term::Value(..))).then_some(term)
        });
        each.collect()
    }

    /// An enumerator, a variable, or a parameter of the class around the function.
    fn known_value(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> Option<Term> {
        let sema = &mut self.evaluator.sema();
        let argument = match sema.lookup(name, bindings.scope) {
            Entity::Static(id) if name.last_arguments().is_none() => {
                return Some(self.variable(id)?.0);
            }
            Entity::Enumerator(id, position) => Argument::Value(
                sema.types.intern(TypeKind::Enum(id)),
                sema.enumerator_value(id, position)?,
            ),
            Entity::Constant(ty, value)
                if name.simple().is_some() || sema.types.library_item(ty).is_some() =>
            {
                Argument::Value(ty, value?)
            }
            _ => return None,
        };
        self.argument(&argument)
    }

    /// A non-type template argument that names a template parameter.
    pub fn dependent_value(
        &mut self,
        argument: &'a TemplateArgument,
        bindings: &Bindings<'a>,
    ) -> Option<Term> {
        let pieces = match &argument.kind {
            TemplateArgumentKind::Type(TypeExpr::Named(name)) => {
                if let Some(bound) = bindings.get(name.simple()) {
                    return Some(bound.clone());
                }
                self.value_name(name, bindings)?
            }
            TemplateArgumentKind::Expression(expr) => self.expression(expr, bindings)?,
            TemplateArgumentKind::Type(_) => return None,
        };
        // An alias's parameters may all stand for constants, which the compiler then computes.
        bindings
            .are_dependent_in(argument.into())
            .then(|| Term::Expression(pieces.into()))
    }
}

fn unary_code(operator: UnaryOperator) -> Option<&'static str> {
    match operator {
        UnaryOperator::Plus => Some("ps"),
        UnaryOperator::Minus => Some("ng"),
        UnaryOperator::Not => Some("nt"),
        UnaryOperator::Complement => Some("co"),
        UnaryOperator::Dereference => Some("de"),
        _ => None,
    }
}

fn binary_code(operator: BinaryOperator) -> &'static str {
    operator_code(operator.spelling(), 2).unwrap_or_default()
}

/// The mangled name of an operator with this many operands.
pub fn operator_code(spelling: &str, operands: usize) -> Option<&'static str> {
    const UNARY: &str = "+ ps - ng & ad * de";
    const OTHERS: &str = "+ pl - mi * ml / dv % rm & an | or ^ eo ~ co ! nt = aS += pL -= mI *= mL \
        /= dV %= rM &= aN |= oR ^= eO << ls >> rs <<= lS >>= rS == eq != ne < lt > gt <= le >= ge \
        && aa || oo ++ pp -- mm , cm -> pt () cl [] ix";
    let find = |table: &'static str| {
        let words = table.split(' ');
        let mut pairs = words.clone().zip(words.skip(1)).step_by(2);
        pairs.find_map(|(known, code)| (known == spelling).then_some(code))
    };
    find(UNARY)
        .filter(|_| operands == 1)
        .or_else(|| find(OTHERS))
}
