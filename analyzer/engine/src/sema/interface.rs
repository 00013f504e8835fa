//! What `sema` holds, and all that it may ask of the evaluator.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use syclcheck_front::data_model::DataModel;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{Expr, Parameter, TemplateArgument};

use super::captures::{CaptureField, Gap};
use super::deduce::Match;
use super::entities::{ClosureId, Constness, Entities, InstanceId};
use super::linking::Links;
use super::scope::{ScopeId, Scopes};
use super::types::{Argument, Type, Types};
use crate::ledger::{Metered, metered_through};

/// The tables only grow. Their methods read or fill them, and evaluate nothing.
#[derive(Default)]
pub struct Tables<'a> {
    pub model: DataModel,
    pub types: Types,
    pub scopes: Scopes,
    pub entities: Entities<'a>,
    pub links: Links<'a>,
    /// During a substitution that SFINAE observes, whether all of it so far is valid C++.
    pub validity: Option<Match>,
}

/// Types need constants and `decltype`, which only the evaluator can work out.
pub trait Constants<'a>: Metered {
    fn tables(&self) -> &Tables<'a>;
    fn tables_mut(&mut self) -> &mut Tables<'a>;
    /// Whether some header was not found, which may declare anything.
    fn misses_headers(&self) -> bool;
    fn constant_integer(&mut self, expr: &'a Expr, scope: ScopeId) -> Option<i128>;
    /// The value of a non-type template argument, and whether it is a constant expression.
    fn argument_value(
        &mut self,
        written: &'a TemplateArgument,
        scope: ScopeId,
    ) -> (Argument, Constness);
    /// `decltype`.
    fn declared_type(&mut self, expr: &'a Expr, scope: ScopeId) -> Type;
    /// The result type of the call, which is `Type::INVALID` if the call is ill-formed.
    fn call_result(&mut self, callee: Type, arguments: &[Argument]) -> Option<Type>;
    fn captures(&mut self, id: ClosureId) -> Result<Vec<CaptureField>, Gap>;
    fn declare_unknown_parameters(
        &mut self,
        written: &'a [Parameter],
        parameters: &[Type],
        scope: ScopeId,
    );
    /// Notes that a template argument is the function's address, so that the function is compiled.
    fn note_address_taken(&mut self, instance: InstanceId);
    /// Notes what a written library type says about properties.
    fn note_property_type(&mut self, ty: Type, span: Span);
}

/// The tables with the means to evaluate constants. It can't reach the store or emit events.
pub struct Sema<'v, 'a, H> {
    pub(super) host: &'v mut H,
    syntax: PhantomData<&'a ()>,
}

impl<'v, 'a, H: Constants<'a>> Sema<'v, 'a, H> {
    pub fn new(host: &'v mut H) -> Self {
        Sema {
            host,
            syntax: PhantomData,
        }
    }
}

impl<'a, H: Constants<'a>> Deref for Sema<'_, 'a, H> {
    type Target = Tables<'a>;

    fn deref(&self) -> &Tables<'a> {
        self.host.tables()
    }
}

impl<'a, H: Constants<'a>> DerefMut for Sema<'_, 'a, H> {
    fn deref_mut(&mut self) -> &mut Tables<'a> {
        self.host.tables_mut()
    }
}

metered_through!(Sema.host);
