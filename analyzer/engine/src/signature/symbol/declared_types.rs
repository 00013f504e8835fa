//! Terms for `decltype` in a function template's signature, and for the calls that it holds.

use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Arguments, Expr, ExprKind, Name, NameRoot, TypeExpr};

use super::Namer;
use super::expressions::END;
use super::term::Term;
use super::written::Bindings;
use crate::library::Kind;
use crate::sema::entities::Entity;

const STANDARD_TEMPLATES: &str = "declval forward move get begin end size data distance min max \
    make_tuple make_pair tie forward_as_tuple invoke apply swap";

impl<'a> Namer<'_, 'a> {
    /// The term for `decltype(expr)`. None if it doesn't depend on a template parameter.
    pub fn declared_type(&mut self, expr: &'a Expr, bindings: &Bindings<'a>) -> Option<Term> {
        let bindings = with_parameters(bindings)?;
        bindings.are_dependent_in(Node::Expr(expr)).then_some(())?;
        let (code, expr) = match &expr.kind {
            ExprKind::Name(_) | ExprKind::Member { .. } => ("Dt", expr),
            ExprKind::Parenthesized(inner) => ("DT", &**inner),
            _ => ("DT", expr),
        };
        Some(Term::Decltype(
            code,
            self.expression(expr, &bindings)?.into(),
        ))
    }

    /// A non-dependent call is resolved at once, and is mangled differently.
    pub fn call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a Arguments,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        if let Some(ty @ Term::Parameter { .. }) = bindings.get(callee.simple_name()) {
            return self.construction(ty.clone(), arguments, bindings);
        }
        if let ExprKind::Name(name) = &callee.kind
            && name.last_arguments().is_some()
            && !self.names_value(name, bindings)
        {
            let ty = self
                .named(name, None, bindings)
                .filter(Term::is_dependent)?;
            return self.construction(ty, arguments, bindings);
        }
        let mut operands = arguments.values.iter().chain([callee]);
        let is_dependent = operands.any(|it| bindings.are_dependent_in(Node::Expr(it)));
        (is_dependent && !arguments.braced).then_some(())?;
        let mut pieces = vec![Term::Code("cl")];
        pieces.extend(match &callee.kind {
            ExprKind::Name(name) if self.is_found_later(name, bindings) => {
                self.function_name(name, bindings)?
            }
            ExprKind::Name(name) if !bindings.occur_in(Node::Name(name)) => return None,
            _ => self.step(|this| this.expression(callee, bindings))?,
        });
        pieces.extend(self.operands(arguments, bindings)?);
        pieces.push(END);
        Some(pieces)
    }

    /// `T(..)` or `T{..}`.
    pub fn construction(
        &mut self,
        ty: Term,
        arguments: &'a Arguments,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let operands = self.operands(arguments, bindings)?;
        let (open, close) = match (arguments.braced, arguments.values.as_slice()) {
            (true, _) => (vec![Term::Code("tl"), ty], Some(END)),
            (false, [only]) if matches!(only.kind, ExprKind::Expansion(_)) => return None,
            (false, [_]) => (vec![Term::Code("cv"), ty], None),
            (false, _) => (vec![Term::Code("cv"), ty, Term::Code("_")], Some(END)),
        };
        Some(open.into_iter().chain(operands).chain(close).collect())
    }

    pub fn member(
        &mut self,
        object: &'a Expr,
        arrow: bool,
        name: &'a Name,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Term>> {
        let ([segment], true) = (
            name.segments.as_slice(),
            bindings.are_dependent_in(Node::Expr(object)),
        ) else {
            return None;
        };
        let mut pieces = vec![Term::Code(if arrow { "pt" } else { "dt" })];
        pieces.extend(self.step(|this| this.expression(object, bindings))?);
        pieces.extend(self.as_written(segment, bindings)?);
        Some(pieces)
    }

    fn operands(&mut self, arguments: &'a Arguments, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        let mut pieces = Vec::new();
        for value in &arguments.values {
            pieces.extend(self.step(|this| this.expression(value, bindings))?);
        }
        Some(pieces)
    }

    /// Whether the name denotes functions of a namespace, among which only the arguments can
    /// choose.
    fn is_found_later(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> bool {
        let mut qualifiers = name.segments.iter().rev().skip(1);
        if !matches!(name.root, NameRoot::Relative)
            || bindings.get(name.first()).is_some()
            || qualifiers.any(|it| it.arguments.is_some())
        {
            return false;
        }
        let sema = &mut self.evaluator.sema();
        match sema.lookup(name, bindings.scope) {
            Entity::Functions(all) => {
                all.iter().all(|&id| sema.entities[id].class.is_none())
                    && (name.segments.len() == 1
                        || all.iter().any(|&id| sema.entities[id].head.is_some()))
            }
            Entity::Library(item, _) => {
                matches!(item.kind, Kind::Function(_))
                    && (item.is_sycl() || STANDARD_TEMPLATES.split(' ').any(|it| it == item.name))
            }
            _ => false,
        }
    }

    fn function_name(&mut self, name: &'a Name, bindings: &Bindings<'a>) -> Option<Vec<Term>> {
        let (last, qualifiers) = name.segments.split_last()?;
        let mut pieces = Vec::new();
        if !qualifiers.is_empty() {
            pieces.push(Term::Code("sr"));
            for qualifier in qualifiers {
                pieces.extend(self.as_written(qualifier, bindings)?);
            }
            pieces.push(END);
        }
        pieces.extend(self.as_written(last, bindings)?);
        Some(pieces)
    }
}

/// The bindings with each of the function's parameters bound to its mangled spelling.
pub fn with_parameters<'a>(bindings: &Bindings<'a>) -> Option<Bindings<'a>> {
    let mut inner = bindings.clone();
    for (position, parameter) in bindings.parameters?.iter().enumerate() {
        let ty = &parameter.ty;
        let is_dependent = ty.holds_auto() || bindings.are_dependent_in(Node::Type(ty));
        // A class's pack is expanded by now, and a type that depends on another parameter is not
        // traced.
        let names_parameter =
            Node::Type(ty).any(&mut |it| matches!(it, Node::Type(TypeExpr::Decltype(_))));
        let qualifier = match ty {
            _ if parameter.pack && !is_dependent || names_parameter => return None,
            TypeExpr::Volatile(_) | TypeExpr::Restrict(_) => return None,
            TypeExpr::Const(inner)
                if matches!(**inner, TypeExpr::Volatile(_) | TypeExpr::Restrict(_)) =>
            {
                return None;
            }
            TypeExpr::Const(_) => "K",
            _ => "",
        };
        let spelled = Term::FunctionParameter {
            position,
            qualifier,
            is_in_result: !bindings.is_in_list,
        };
        let term = match is_dependent {
            true => Term::Expression([spelled].into()),
            false => spelled,
        };
        parameter
            .name
            .into_iter()
            .for_each(|name| inner.bind(name, term.clone()));
    }
    Some(inner)
}
