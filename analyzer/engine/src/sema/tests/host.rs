//! A stand-in for the evaluator that knows only literals and template parameters.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Expr, ExprKind, Parameter, TemplateArgument};

use crate::ledger::{Cancel, Ledger, Metered, Retained};
use crate::sema::captures::{CaptureField, Gap};
use crate::sema::entities::{ClosureId, Constness, Entity, InstanceId};
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type};
use crate::sema::{Constants, Sema, Tables};

pub struct Literals<'a> {
    tables: Tables<'a>,
    ledger: Ledger,
}

impl Literals<'_> {
    pub fn new(cancel: Cancel) -> Self {
        Literals {
            tables: Tables::default(),
            ledger: Ledger::new(cancel),
        }
    }
}

impl Metered for Literals<'_> {
    fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    fn retained(&self) -> Retained {
        Retained { steps: 0, bytes: 0 }
    }

    fn take_type_limit(&mut self) -> Option<&'static str> {
        self.tables.types.exceeded_limit.take()
    }
}

impl<'a> Constants<'a> for Literals<'a> {
    fn tables(&self) -> &Tables<'a> {
        &self.tables
    }

    fn tables_mut(&mut self) -> &mut Tables<'a> {
        &mut self.tables
    }

    fn misses_headers(&self) -> bool {
        false
    }

    fn constant_integer(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<i128> {
        match &expr.kind {
            ExprKind::Integer(value, _) => Some((*value).into()),
            ExprKind::Name(name) => match Sema::new(self).lookup(name, scope) {
                Entity::Constant(_, value) => value,
                _ => None,
            },
            _ => None,
        }
    }

    fn argument_value(&mut self, _: &'a TemplateArgument, _: ScopeId) -> (Argument, Constness) {
        (Argument::Unknown, Constness::Unknown)
    }

    fn declared_type(&mut self, _: &'a Expr, _: ScopeId) -> Type {
        Type::UNKNOWN
    }

    fn call_result(&mut self, _: Type, _: &[Argument]) -> Option<Type> {
        None
    }

    fn captures(&mut self, _: ClosureId) -> Result<Vec<CaptureField>, Gap> {
        Ok(Vec::new())
    }

    fn declare_unknown_parameters(&mut self, _: &'a [Parameter], _: &[Type], _: ScopeId) {}

    fn note_address_taken(&mut self, _: InstanceId) {}

    fn note_property_type(&mut self, _: Type, _: Span) {}
}
