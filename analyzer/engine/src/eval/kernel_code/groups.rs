//! A work-item's index queries, and the calls that its whole group makes.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Builtin, Symbol};
use syclcheck_graph::kernel_code::{
    GroupCall, GroupResult, Level, Query, Register, Scope, Statement,
};

use super::Recorder;
use super::builder::OPAQUE;
use super::objects::{Object, Term};
use crate::library::Class;
use crate::sema::types::Type;

/// The values of `access::fence_space`.
const LOCAL_SPACE: i64 = 0;
const GLOBAL_SPACE: i64 = 1;

/// The kind of result that the group algorithm of this name has. Includes SYCL 1.2.1's extensions.
fn algorithm(name: &str) -> Option<GroupResult> {
    Some(match name {
        "group_barrier" | "reduce_over_group" | "any_of_group" | "all_of_group"
        | "none_of_group" | "joint_reduce" | "joint_any_of" | "joint_all_of" | "joint_none_of"
        | "group_ballot" | "reduce" | "any_of" | "all_of" | "none_of" => GroupResult::Uniform,
        "group_broadcast" | "broadcast" | "select_from_group" | "shuffle" => GroupResult::Broadcast,
        "shift_group_left"
        | "shift_group_right"
        | "permute_group_by_xor"
        | "shuffle_down"
        | "shuffle_up"
        | "shuffle_xor"
        | "inclusive_scan_over_group"
        | "exclusive_scan_over_group"
        | "joint_inclusive_scan"
        | "joint_exclusive_scan"
        | "inclusive_scan"
        | "exclusive_scan" => GroupResult::Unknown,
        _ => return None,
    })
}

/// The level that a method counts, whether it returns a range and not an id, and whether that is
/// linear.
fn coordinate(class: Class, method: &str) -> Option<(Level, bool, bool)> {
    let (local, group) = match class {
        Class::SubGroup => (Level::Lane, Level::SubGroup),
        _ => (Level::Local, Level::Group),
    };
    let own = if class == Class::Group {
        group
    } else {
        Level::Global
    };
    let name = method.strip_prefix("get_")?;
    let (level, rest) = match name.split_once('_') {
        _ if name == "group" => (group, "id"),
        Some(("global", rest)) => (Level::Global, rest),
        Some(("local", rest)) => (local, rest),
        Some(("max", "local_range")) => (local, "range"),
        Some(("group", rest)) => (group, rest),
        _ => (own, name),
    };
    let linear = rest.strip_prefix("linear_");
    match linear.unwrap_or(rest) {
        "id" => Some((level, false, linear.is_some())),
        "range" => Some((level, true, linear.is_some())),
        _ => None,
    }
}

impl Recorder<'_, '_> {
    pub(super) fn is_work_item(&self, ty: Type) -> bool {
        matches!(
            self.class(ty),
            Some(Class::Item | Class::NdItem | Class::Group | Class::SubGroup)
        )
    }

    /// One register for each dimension of an `id`, a `range`, an `item` or a list. A number is repeated.
    pub(super) fn coordinates(&mut self, term: &Term, dimensions: usize) -> Vec<Register> {
        let found = match (self.class(term.ty), &term.form) {
            (Some(Class::Item), _) => (0..dimensions)
                .map(|it| self.out.query(Query::Id(Level::Global, it)))
                .collect(),
            (Some(Class::Id | Class::Range), _) => self.load(term).registers(),
            (_, super::objects::Form::List(elements)) => {
                elements.iter().map(|it| self.integer(it)).collect()
            }
            _ if term.ty.is_unknown() && dimensions > 1 => Vec::new(),
            _ => vec![self.integer(term); dimensions],
        };
        if found.len() == dimensions {
            found
        } else {
            vec![OPAQUE; dimensions]
        }
    }

    pub(super) fn work_item_method(
        &mut self,
        object: &Term,
        name: Symbol,
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        let (class, method) = (self.class(object.ty)?, name.as_str());
        let is_sub_group = class == Class::SubGroup;
        let dimensions = if is_sub_group {
            1
        } else {
            self.dimensions(object.ty).unwrap_or(0)
        };
        let scope = if is_sub_group {
            Scope::SubGroup
        } else {
            Scope::WorkGroup
        };
        let empty = |ty| Some(Term::value(ty, Object::Empty, span));
        match method {
            "get_group" if terms.is_empty() => {
                empty(self.cpp.sema().dimensioned("sycl::group", dimensions))
            }
            "get_sub_group" => empty(self.cpp.sema().library("sycl::sub_group", &[])),
            "mem_fence" => {
                self.has_fence = true;
                empty(Type::VOID)
            }
            "barrier" => {
                let space = terms
                    .first()
                    .map(|it| self.integer(it))
                    .and_then(|it| self.out.known(it));
                let call = GroupCall {
                    fences_local: space != Some(GLOBAL_SPACE),
                    fences_global: space != Some(LOCAL_SPACE),
                    ..self.group_call(name, scope, GroupResult::Uniform, span)
                };
                self.push_call(call, OPAQUE, OPAQUE);
                empty(Type::VOID)
            }
            "leader" => {
                let level = if is_sub_group {
                    Level::Lane
                } else {
                    Level::Local
                };
                let (id, zero) = (self.out.query(Query::LinearId(level)), self.out.constant(0));
                Some(Term::scalar(
                    Type::BOOL,
                    self.out.binary(BinaryOperator::Equal, id, zero),
                    span,
                ))
            }
            "get_offset" => Some(self.index_result(false, dimensions, terms, Query::Offset, span)),
            "get_max_local_range" if is_sub_group => {
                Some(self.index_result(true, 1, terms, |_| Query::SubGroupSize, span))
            }
            _ if method.starts_with("shuffle") => self.group_algorithm(name, object, terms, span),
            _ => {
                let (level, is_range, is_linear) = coordinate(class, method)?;
                let linear = if is_range {
                    Query::LinearRange(level)
                } else {
                    Query::LinearId(level)
                };
                let count = if is_sub_group {
                    Type::of(Builtin::UnsignedInt)
                } else {
                    Type::SIZE
                };
                let query = |dimension| match is_range {
                    _ if is_sub_group => linear,
                    true => Query::Range(level, dimension),
                    false => Query::Id(level, dimension),
                };
                Some(match is_linear {
                    true => Term::scalar(count, self.out.query(linear), span),
                    false => self.index_result(is_range, dimensions, terms, query, span),
                })
            }
        }
    }

    /// The whole `id` or `range`, or the one dimension that `terms` name.
    fn index_result(
        &mut self,
        is_range: bool,
        dimensions: usize,
        terms: &[Term],
        query: impl Fn(usize) -> Query,
        span: Span,
    ) -> Term {
        if let [dimension] = terms {
            let dimension = self.integer(dimension);
            let dimension = self.out.known(dimension).filter(|it| (0..3).contains(it));
            let register = dimension.map_or(OPAQUE, |it| self.out.query(query(it as usize)));
            return Term::scalar(Type::SIZE, register, span);
        }
        let path = if is_range { "sycl::range" } else { "sycl::id" };
        let ty = self.cpp.sema().dimensioned(path, dimensions);
        let parts = (0..dimensions).map(|it| Object::Scalar(self.out.query(query(it))));
        Term::value(ty, Object::record(parts), span)
    }

    /// None unless `name(group, terms)` is a barrier or an algorithm of a known group.
    pub(super) fn group_algorithm(
        &mut self,
        name: Symbol,
        group: &Term,
        terms: &[Term],
        span: Span,
    ) -> Option<Term> {
        let (result, group) = (algorithm(&name)?, self.as_library_base(group));
        let scope = match self.class(group.ty)? {
            Class::Group => Scope::WorkGroup,
            Class::SubGroup => Scope::SubGroup,
            _ => return None,
        };
        let first = terms.first().map_or(Type::VOID, |it| it.ty.unqualified());
        let ty = match name.as_str() {
            "group_ballot" => Type::UNKNOWN,
            name if name.contains("_of") => Type::BOOL,
            "joint_reduce" => self.types().element(first),
            _ => first,
        };
        let value = terms.first().map_or(OPAQUE, |it| self.register_of(it));
        let source = match terms.get(1) {
            _ if result != GroupResult::Broadcast => OPAQUE,
            Some(source) => self.integer(source),
            None => self.out.constant(0),
        };
        let call = self.group_call(name, scope, result, span);
        let to = self.push_call(call, value, source);
        Some(self.digested(ty, to, span))
    }

    fn group_call(&self, name: Symbol, scope: Scope, result: GroupResult, span: Span) -> GroupCall {
        GroupCall {
            site: self.site(span),
            name,
            scope,
            fences_local: true,
            fences_global: true,
            result,
        }
    }

    fn push_call(&mut self, call: GroupCall, value: Register, source: Register) -> Register {
        let (site, to) = (self.out.code.calls.len() as u32, self.out.temporary());
        self.out.code.calls.push(call);
        self.out.push(Statement::Call {
            site,
            to,
            value,
            source,
        });
        to
    }
}
