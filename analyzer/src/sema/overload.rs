//! Overload resolution, and the search for the chosen function's definition.

use std::rc::Rc;

use super::deduce::{Deduction, Match, structure};
use super::entities::*;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Argument, Type, TypeKind};
use super::walk::Node;
use crate::flow::Evaluator;
use crate::flow::value::Operand;
use crate::syntax::ast::{self, FunctionBody, Parameter, Signature, TemplateHead, TypeExpr};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    /// Exact, but for an added `const`, or an rvalue bound to an lvalue reference.
    Qualified,
    Promotion,
    Conversion,
    UserDefined,
    Ellipsis,
}

/// A function that a call could go to.
pub struct Candidate {
    pub callee: Callee,
    pub arguments: Rc<[Argument]>,
    pub parameters: Rc<[Type]>,
    /// None where an unknown type leaves it open.
    ranks: Vec<Option<Rank>>,
    /// Whether substitution certainly succeeds.
    certain: bool,
    /// Breaks ties: plain functions, then the templates that spell out most.
    specificity: i64,
}

pub enum Resolution {
    Chosen(Candidate),
    NoneViable,
    Ambiguous,
}

impl<'a> Evaluator<'a> {
    pub fn callee_parts(
        &self,
        callee: Callee,
    ) -> (Option<&'a TemplateHead>, &'a Signature, ScopeId) {
        match callee {
            Callee::Function(id) => {
                let Function {
                    syntax,
                    scope,
                    head,
                    ..
                } = self.entities[id];
                (head, &syntax.signature, scope)
            }
            Callee::Closure(id) => {
                let Closure { syntax, scope, .. } = self.entities[id];
                (syntax.template.as_ref(), &syntax.signature, scope)
            }
        }
    }

    /// `object` is the type of `*this`, for members.
    pub fn resolve_overload(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        object: Option<Type>,
        operands: &[Operand],
    ) -> Resolution {
        let mut viable: Vec<Candidate> = Vec::new();
        for &id in functions {
            let function = self.entities[id];
            let is_specialization = function.head.is_some_and(|head| head.parameters.is_empty());
            if is_specialization || explicit.is_some() && function.head.is_none() {
                continue;
            }
            let Some(mut candidate) =
                self.candidate(Callee::Function(id), explicit.unwrap_or_default(), operands)
            else {
                continue;
            };
            let is_method = function.class.is_some() && !function.syntax.specifiers.is_static;
            candidate.ranks.push(
                match (
                    object.filter(|_| is_method).map(Type::is_const),
                    function.syntax.signature.is_const,
                ) {
                    (Some(true), false) if functions.len() > 1 => continue,
                    (Some(false), true) => Some(Rank::Qualified),
                    _ => Some(Rank::Exact),
                },
            );
            if !viable
                .iter()
                .any(|earlier| self.redeclares(earlier, &candidate))
            {
                viable.push(candidate);
            }
        }
        let beats_all = |a: usize| (0..viable.len()).all(|b| a == b || viable[a].beats(&viable[b]));
        match (0..viable.len()).find(|&position| beats_all(position)) {
            Some(position) => Resolution::Chosen(viable.swap_remove(position)),
            None if viable.is_empty() => Resolution::NoneViable,
            None => Resolution::Ambiguous,
        }
    }

    /// The only function that takes so many arguments. The program compiles, so that is the one called,
    /// even where a conversion to its parameters is not modelled.
    pub fn only_possibility(
        &mut self,
        functions: &[FunctionId],
        explicit: Option<&[Argument]>,
        operands: &[Operand],
    ) -> Option<Candidate> {
        let untyped = |operand: &Operand| Operand::unknown(operand.span);
        let mut possible: Vec<Candidate> = Vec::new();
        for &id in functions {
            let (head, signature, _) = self.callee_parts(Callee::Function(id));
            let deduction = Deduction::new(head, self.entities[id].scope);
            let deduces = |position: usize| {
                signature
                    .parameters
                    .get(position)
                    .is_none_or(|it| it.pack || deduction.depends(Node::Type(&it.ty)))
            };
            let loose: Vec<_> = operands
                .iter()
                .enumerate()
                .map(|(at, it)| if deduces(at) { it.clone() } else { untyped(it) })
                .collect();
            let candidate =
                self.candidate(Callee::Function(id), explicit.unwrap_or_default(), &loose);
            possible.extend(candidate.filter(|candidate| {
                !possible
                    .iter()
                    .any(|earlier| self.redeclares(earlier, candidate))
            }));
        }
        possible.pop().filter(|_| possible.is_empty())
    }

    /// Whether two candidates are declarations of one function.
    fn redeclares(&self, a: &Candidate, b: &Candidate) -> bool {
        let (Callee::Function(first), Callee::Function(second)) = (a.callee, b.callee) else {
            return false;
        };
        let (first, second) = (self.entities[first].syntax, self.entities[second].syntax);
        let defined = |function: &ast::Function| !matches!(function.body, FunctionBody::Absent);
        a.parameters == b.parameters
            && a.arguments == b.arguments
            && a.specificity == b.specificity
            && first.signature.is_const == second.signature.is_const
            && !(defined(first) && defined(second))
    }

    pub fn candidate(
        &mut self,
        callee: Callee,
        explicit: &[Argument],
        operands: &[Operand],
    ) -> Option<Candidate> {
        let (head, signature, home) = self.callee_parts(callee);
        self.candidate_for(callee, (head, signature, home), explicit, operands)
    }

    /// With a head of the caller's choice, as when a constructor deduces its class's arguments.
    pub fn candidate_for(
        &mut self,
        callee: Callee,
        (head, signature, home): (Option<&'a TemplateHead>, &'a Signature, ScopeId),
        explicit: &[Argument],
        operands: &[Operand],
    ) -> Option<Candidate> {
        self.charge(1 + operands.len()).then_some(())?;
        let written = signature.parameters.as_slice();
        let required = written
            .iter()
            .filter(|parameter| parameter.default.is_none() && !parameter.pack)
            .count();
        let open_ended = signature.variadic || written.iter().any(|parameter| parameter.pack);
        let mut deduction = Deduction::new(head, home);
        if operands.len() < required
            || operands.len() > written.len() && !open_ended
            || !deduction.give(explicit)
        {
            return None;
        }
        let (deduced, autos) = self.deduce_call(written, operands, &mut deduction);
        if deduced == Match::No {
            return None;
        }
        let (arguments, scope) = self.finish_deduction(deduction, deduced == Match::Maybe)?;
        let parameters = self.parameter_types(written, &autos, scope);
        let result = signature
            .result
            .as_ref()
            .filter(|result| head.is_some() && may_fail(result));
        let result = result.map(|result| self.resolve_result(result, written, &parameters, scope));
        if parameters.iter().chain(&result).any(|ty| ty.is_invalid())
            || operands.len() > parameters.len() && !signature.variadic
        {
            return None;
        }
        let mut ranks = Vec::with_capacity(operands.len() + 1);
        for (position, operand) in operands.iter().enumerate() {
            ranks.push(match parameters.get(position) {
                Some(&parameter) => self.rank(operand, parameter)?,
                None => Some(Rank::Ellipsis),
            });
        }
        let unnamed = head
            .iter()
            .flat_map(|head| &head.parameters)
            .zip(arguments.iter())
            .filter(|(parameter, _)| parameter.name.is_none());
        let certain = !head.is_some_and(|head| head.constrained)
            && !result.is_some_and(Type::is_unknown)
            && unnamed
                .into_iter()
                .all(|(_, argument)| !self.types.is_vague_argument(argument));
        let specificity = head.map_or(i64::MAX, |head| {
            written
                .iter()
                .map(|it| {
                    if it.pack {
                        -1
                    } else {
                        2 * structure(Node::Type(without_const_reference(&it.ty)), head)
                    }
                })
                .sum()
        });
        let arguments = if autos.is_empty() {
            arguments
        } else {
            arguments.iter().cloned().chain(autos).collect()
        };
        Some(Candidate {
            callee,
            arguments,
            parameters: parameters.into(),
            ranks,
            certain,
            specificity,
        })
    }

    /// Also gives what each `auto` parameter stood for.
    fn deduce_call(
        &mut self,
        written: &'a [Parameter],
        operands: &[Operand],
        deduction: &mut Deduction<'a>,
    ) -> (Match, Vec<Argument>) {
        let (mut result, mut autos) = (Match::Yes, Vec::new());
        for (position, parameter) in written.iter().enumerate() {
            let rest = operands.get(position..).unwrap_or_default();
            let mut found = Vec::new();
            let mut one = |this: &mut Self, index: usize, deduction: &mut Deduction<'a>| {
                let operand = &rest[index];
                let verdict = match operand.list() {
                    Some(_) => this.deduce_from_list(&parameter.ty, operand, deduction),
                    None => this.deduce_from_value(
                        &parameter.ty,
                        operand.ty,
                        operand.is_lvalue(),
                        deduction,
                    ),
                };
                found.push(Argument::Type(
                    deduction.auto.take().unwrap_or(Type::UNKNOWN),
                ));
                verdict
            };
            if parameter.pack {
                result = result.min(self.deduce_pack(
                    Node::Type(&parameter.ty),
                    rest.len(),
                    deduction,
                    one,
                ));
            } else if !rest.is_empty() {
                result = result.min(one(self, 0, deduction));
            }
            if parameter.ty.holds_auto() {
                autos.push(if parameter.pack {
                    Argument::Pack(found.into())
                } else {
                    found.pop().unwrap_or(Argument::Unknown)
                });
            }
        }
        (result, autos)
    }

    fn deduce_from_list(
        &mut self,
        pattern: &'a TypeExpr,
        list: &Operand,
        deduction: &mut Deduction<'a>,
    ) -> Match {
        match (without_const_reference(pattern), list.list()) {
            (TypeExpr::Named(name), Some([first, ..])) if name.last() == "initializer_list" => {
                let element = Argument::Type(self.types.decay(first.ty));
                self.deduce_arguments(
                    name.last_arguments().unwrap_or_default(),
                    &[element],
                    deduction,
                )
            }
            _ => Match::Yes,
        }
    }

    /// With packs expanded, and arrays and functions as pointers.
    pub fn parameter_types(
        &mut self,
        written: &'a [Parameter],
        autos: &[Argument],
        scope: ScopeId,
    ) -> Vec<Type> {
        let mut autos = autos.iter();
        let mut types = Vec::with_capacity(written.len());
        for parameter in written {
            if parameter.ty.holds_auto() {
                let deduced =
                    Argument::flatten(&[autos.next().cloned().unwrap_or(Argument::Unknown)]);
                types.extend(
                    deduced
                        .iter()
                        .map(|auto| self.resolve_with_auto(&parameter.ty, auto.ty(), scope)),
                );
            } else if parameter.pack {
                let scopes = self
                    .expansion_scopes(Node::Type(&parameter.ty), scope)
                    .unwrap_or_default();
                types.extend(
                    scopes
                        .into_iter()
                        .map(|scope| self.resolve_type(&parameter.ty, scope)),
                );
            } else {
                types.push(self.resolve_type(&parameter.ty, scope));
            }
        }
        for ty in &mut types {
            if matches!(
                self.types.kind(*ty),
                TypeKind::Array(..) | TypeKind::Function(..)
            ) {
                *ty = self.types.decay(*ty);
            }
        }
        types
    }

    /// A return type, which may name the parameters.
    pub fn resolve_result(
        &mut self,
        result: &'a TypeExpr,
        written: &'a [Parameter],
        parameters: &[Type],
        scope: ScopeId,
    ) -> Type {
        if !Node::Type(result).any(&mut |node| matches!(node, Node::Expr(_))) {
            return self.resolve_type(result, scope);
        }
        let scope = self.scopes.open(scope, ScopeKind::Parameters);
        self.declare_unknown_parameters(written, parameters, scope);
        self.resolve_type(result, scope)
    }
}

impl Candidate {
    /// For a function that is run without a call.
    pub fn assumed(callee: Callee, arguments: Rc<[Argument]>, parameters: Rc<[Type]>) -> Candidate {
        Candidate {
            callee,
            arguments,
            parameters,
            ranks: Vec::new(),
            certain: true,
            specificity: 0,
        }
    }

    /// A library function of the same name is the likelier target where this one needs a class conversion.
    pub fn is_plausible_beside_library(&self) -> bool {
        self.ranks
            .iter()
            .all(|rank| rank.is_none_or(|rank| rank < Rank::UserDefined))
    }

    pub fn fits_exactly(&self) -> bool {
        self.certain
            && self
                .ranks
                .iter()
                .all(|rank| rank.is_some_and(|rank| rank <= Rank::Qualified))
    }

    fn beats(&self, other: &Candidate) -> bool {
        let mut better = self.specificity > other.specificity;
        let mut open = false;
        for (position, pair) in self.ranks.iter().zip(&other.ranks).enumerate() {
            match pair {
                (Some(mine), Some(theirs)) if mine > theirs => return false,
                (Some(mine), Some(theirs)) => better |= mine < theirs,
                // Nothing fits better than exactly, so the other can at best draw here.
                (Some(Rank::Exact), None) => open = true,
                _ if self.parameters.get(position) == other.parameters.get(position) => {}
                _ => return false,
            }
        }
        let all_exact = self.ranks.iter().all(|rank| *rank == Some(Rank::Exact));
        self.certain && (better || open && all_exact && self.specificity >= other.specificity)
    }
}

impl TypeExpr {
    pub fn holds_auto(&self) -> bool {
        match self {
            TypeExpr::Auto | TypeExpr::DecltypeAuto => true,
            TypeExpr::Const(inner)
            | TypeExpr::Volatile(inner)
            | TypeExpr::Restrict(inner)
            | TypeExpr::Pointer(inner)
            | TypeExpr::Reference(inner)
            | TypeExpr::RvalueReference(inner) => inner.holds_auto(),
            _ => false,
        }
    }
}

pub fn without_const_reference(ty: &TypeExpr) -> &TypeExpr {
    match ty {
        TypeExpr::Const(inner) | TypeExpr::Reference(inner) | TypeExpr::RvalueReference(inner) => {
            without_const_reference(inner)
        }
        other => other,
    }
}

/// Whether substituting into a return type can rule a template out.
fn may_fail(result: &TypeExpr) -> bool {
    Node::Type(result).any(&mut |node| match node {
        Node::Name(name) => name
            .segments
            .iter()
            .any(|segment| segment.identifier.starts_with("enable_if")),
        Node::Type(ty) => matches!(ty, TypeExpr::Decltype(_)),
        _ => false,
    })
}
