//! Records each kernel a second time, with its control flow, as the code in `graph::kernel_code`.
//!
//! This happens after all runs have ended, and uses the evaluator only for types and constants.

mod accessors;
mod builder;
mod calls;
mod classes;
mod conversions;
mod expressions;
mod groups;
mod inputs;
mod library;
mod objects;
mod operators;
mod roots;
mod statements;
mod unreached;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast;
use syclcheck_graph::Site;
use syclcheck_graph::kernel_code::{Register, Statement};

use super::Evaluator;
use crate::ledger::Metered;
use crate::library::Class;
use crate::machine::value::{Operand, Place};
use crate::sema::entities::InstanceId;
use crate::sema::scope::ScopeId;
use crate::sema::types::{Type, Types};
use builder::Builder;
use calls::Frame;
use inputs::Parameter;
use objects::{Form, Term};

pub use roots::record_kernels;

/// The most expressions, statements and objects in one kernel, with its calls inlined.
const MAX_STEPS: usize = 30_000;
/// The deepest nesting of those.
const MAX_DEPTH: u32 = 400;

/// Records one kernel.
struct Recorder<'e, 'a> {
    cpp: &'e mut Evaluator<'a>,
    out: Builder,
    frame: Frame,
    /// Keyed by `Storage`.
    variables: FxHashMap<u32, Form>,
    uniforms: FxHashMap<Type, Register>,
    parameters: Vec<Parameter>,
    /// The functions that are being inlined.
    active: Vec<InstanceId>,
    inlined: FxHashSet<*const ast::Function>,
    /// The innermost statement that a barrier could precede.
    place: Option<u32>,
    /// The kernel has a memory fence besides its barriers.
    has_fence: bool,
    steps: usize,
    depth: u32,
}

impl<'e, 'a> Recorder<'e, 'a> {
    fn new(cpp: &'e mut Evaluator<'a>) -> Self {
        Recorder {
            cpp,
            out: Builder::new(),
            frame: Frame::default(),
            variables: FxHashMap::default(),
            uniforms: FxHashMap::default(),
            parameters: Vec::new(),
            active: Vec::new(),
            inlined: FxHashSet::default(),
            place: None,
            has_fence: false,
            steps: 0,
            depth: 0,
        }
    }

    /// Counts a step. Past the limit, the code stops here.
    fn charge(&mut self) -> bool {
        self.steps += 1;
        let has_budget = self.steps <= MAX_STEPS && !self.cpp.gave_up();
        if !has_budget && !self.out.has_left() {
            self.out.push(Statement::Stop);
        }
        has_budget
    }

    fn deeper<T>(&mut self, fallback: T, record: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.out.push(Statement::Stop);
            return fallback;
        }
        self.depth += 1;
        let result = record(self);
        self.depth -= 1;
        result
    }

    fn in_scope<T>(&mut self, scope: ScopeId, record: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cpp.scope, scope);
        let result = record(self);
        self.cpp.scope = outer;
        result
    }

    fn with_this<T>(&mut self, this: Option<Term>, record: impl FnOnce(&mut Self) -> T) -> T {
        let operand = (this.as_ref()).map(|it| Operand::place(it.ty, Place::Unknown, it.span));
        let outer = (
            std::mem::replace(&mut self.frame.this, this),
            std::mem::replace(&mut self.cpp.frame.this, operand),
        );
        let result = record(self);
        (self.frame.this, self.cpp.frame.this) = outer;
        result
    }

    fn site(&self, span: Span) -> Site {
        Site {
            span,
            call: self.frame.call.clone(),
            ..Site::default()
        }
    }

    fn types(&self) -> &Types {
        &self.cpp.sema.types
    }

    fn class(&self, ty: Type) -> Option<Class> {
        self.types().library_class(ty)
    }

    /// The number of dimensions of an index, a work-item or an accessor.
    fn dimensions(&self, ty: Type) -> Option<usize> {
        let is_accessor = matches!(self.class(ty)?, Class::Accessor | Class::LocalAccessor);
        let dimensions = self.types().value_argument(ty, usize::from(is_accessor))?;
        usize::try_from(dimensions).ok().filter(|&it| it <= 3)
    }
}
