//! Terms for the expressions in a function template's signature, which are spelled as written.

use super::declared_types::with_parameters;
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
            ExprKind::SizeOf(operand) => return self.measure(["st", "sz"], operand, bindings),
            ExprKind::AlignOf(operand) => return self.measure(["at", "az"], operand, bindings),
            ExprKind::Null => return Some(vec![Term::Code("LDnE")]),
            ExprKind::Fold(operator, left, right) => {
                return self.fold(*operator, [left.as_deref(), right.as_deref()], bindings);
            }
            ExprKind::Assign(operator, left, right)
                if bindings.are_dependent_in(Node::Expr(expr)) =>
            {
                let spelling = format!("{}=", operator.map_or("", BinaryOperator::spelling));
                (operator_code(&spelling, 2)?, vec![left, right])
            }
            // The address of a member is not spelled as an operator on it.
            ExprKind::Unary(UnaryOperator::AddressOf, operand)
                if operand.simple_name().is_none() =>
            {
                return None;
            }
            ExprKind::SizeOfPack(name) => {
                let (&Term::Parameter { index, .. } | &Term::ValueParameter(index, _)) =
                    bindings.get(Some(*name))?
                else {
                    return None;
                };
                return Some(vec![Term::Code("sZ"), Term::text(writer::parameter(index))]);
            }
            ExprKind::Call(callee, arguments) => return self.call(callee, arguments, bindings),
            ExprKind::Construct(ty, arguments) => {
                let ty = self.written(ty, bindings)?;
                (ty == VOID || bindings.are_dependent_in(Node::Expr(expr))).then_some(())?;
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
            ExprKind::Unary(operator, operand) => (unary_code(*operator), vec![operand]),
            ExprKind::Binary(BinaryOperator::Comma, ..) => return self.commas(expr, bindings),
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

    /// `sizeof` or `alignof`, with the codes for a type and for an expression.
    fn measure(
        &mut self,
        [of_type, of_value]: [&'static str; 2],
        operand: &'a TemplateArgument,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let inner = with_parameters(bindings).unwrap_or_else(|| bindings.clone());
        Some(match self.written_argument(operand, &inner)? {
            Term::Expression(pieces) => [&[Term::Code(of_value)], &pieces[..]].concat(),
            ty if ty.is_type() => vec![Term::Code(of_type), ty],
            _ => return None,
        })
    }

    /// The parser nests commas to the right, and the language to the left.
    fn commas(&mut self, mut rest: &'a Expr, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        let (mut codes, mut operands) = (Vec::new(), Vec::new());
        while let ExprKind::Binary(BinaryOperator::Comma, left, right) = &rest.kind {
            codes.push(Term::Code("cm"));
            operands.extend(self.step(|this| this.expression(left, bindings))?);
            rest = right;
        }
        operands.extend(self.step(|this| this.expression(rest, bindings))?);
        Some([codes, operands].concat())
    }

    fn fold(
        &mut self,
        operator: BinaryOperator,
        sides: [Option<&'a Expr>; 2],
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let is_open = |side: &Expr| bindings.has_open_pack_in(Node::Expr(side));
        let code = match sides.map(|side| side.map(is_open)) {
            [Some(true), None] => "fr",
            [None, Some(true)] => "fl",
            [Some(true), Some(false)] => "fR",
            [Some(false), Some(true)] => "fL",
            _ => return None,
        };
        let mut pieces = vec![Term::Code(code), Term::Code(binary_code(operator))];
        for side in sides.into_iter().flatten() {
            pieces.extend(self.step(|this| this.expression(side, bindings))?);
        }
        Some(pieces)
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
            (Some(owner @ (Term::Parameter { .. } | Term::Instance(..))), [first, inner @ ..])
                if first.arguments.is_none() && owner.is_dependent() =>
            {
                pieces.extend([
                    Term::Code(if inner.is_empty() { "sr" } else { "srN" }),
                    owner.clone(),
                ]);
                for qualifier in inner {
                    pieces.extend(self.as_written(qualifier, bindings)?);
                }
                pieces.extend((!inner.is_empty()).then_some(END));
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
            (Some(Entity::Template(_) | Entity::Alias(_)), 2..) => true,
            // A concept is resolved at once.
            (Some(Entity::Static(id)), 1) if sema.entities[id].syntax.specifiers.is_concept => {
                false
            }
            (Some(Entity::Static(id)), 1) => sema.is_namespace(sema.entities[id].scope),
            (Some(Entity::Functions(all)), 1) => {
                all.iter().all(|&id| sema.entities[id].class.is_none())
            }
            (Some(Entity::Library(item, _)), rest) if matches!(item.kind, Kind::Trait) => {
                (rest == 1) == identifier.ends_with("_v")
            }
            (Some(Entity::Library(item, _)), 2) => matches!(item.kind, Kind::Class(_)),
            (Some(Entity::UnlistedLibrary), rest) => {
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
        let mut all = Vec::new();
        for argument in arguments {
            let is_literal = matches!(&argument.kind, TemplateArgumentKind::Expression(expr)
                if matches!(expr.kind, ExprKind::Integer(..)));
            for term in self.argument_list(std::slice::from_ref(argument), bindings)? {
                all.push(Some(term).filter(|it| is_literal || !matches!(it, Term::Value(..)))?);
            }
        }
        Some(all)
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

fn unary_code(operator: UnaryOperator) -> &'static str {
    match operator {
        UnaryOperator::Plus => "ps",
        UnaryOperator::Minus => "ng",
        UnaryOperator::Not => "nt",
        UnaryOperator::Complement => "co",
        UnaryOperator::Dereference => "de",
        UnaryOperator::AddressOf => "ad",
        UnaryOperator::PreIncrement => "pp_",
        UnaryOperator::PreDecrement => "mm_",
        UnaryOperator::PostIncrement => "pp",
        UnaryOperator::PostDecrement => "mm",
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
        && aa || oo ++ pp -- mm , cm -> pt () cl [] ix <=> ss";
    let find = |table: &'static str| {
        let words = table.split(' ');
        let mut pairs = words.clone().zip(words.skip(1)).step_by(2);
        pairs.find_map(|(known, code)| (known == spelling).then_some(code))
    };
    find(UNARY)
        .filter(|_| operands == 1)
        .or_else(|| find(OTHERS))
}
