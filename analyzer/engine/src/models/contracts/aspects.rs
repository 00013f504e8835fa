//! The uses of device aspects in kernels, gathered as the kernels run.

use rustc_hash::FxHashMap;
use syclcheck_front::options::Aspect;
use syclcheck_front::source::Span;
use syclcheck_graph::Site;

use crate::machine::value::CellId;
use crate::sema::entities::InstanceId;
use crate::sema::types::Type;

/// The most uses that are kept for one aspect of one kernel.
const MAX_USES: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Needs {
    pub aspects: Vec<(Aspect, Site)>,
    /// The bytes of each `group_local_memory` call.
    pub local_arrays: FxHashMap<Span, Option<u64>>,
}

/// How much of `double`'s precision a number needs once the compiler has folded and narrowed what
/// it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// A constant that a `float` holds exactly.
    ExactConstant,
    Constant,
    /// A run-time value that a `float` holds exactly.
    Narrow,
    /// A run-time integer, or a choice of constants. It is converted to `float` directly, and any
    /// operation on it is done in `double`.
    Convertible,
    /// One operation on narrow values. It is done in `float` if it is next converted to one.
    Rounded,
    /// The value needs `double`, which has been recorded.
    Wide,
}

/// An expression that has been evaluated.
#[derive(Clone, Copy)]
pub struct Seen {
    pub width: Width,
    pub is_double: bool,
    /// The built-in operators apply to the value, or those of a class of doubles.
    pub is_number: bool,
    /// The value is an integer, or a sum of integers times whole constants.
    pub is_whole: bool,
    /// The value of a constant, if known.
    pub value: Option<f64>,
}

#[derive(Default)]
pub struct AspectLog {
    /// The last evaluation of each expression in this kernel, keyed by the expression's address.
    pub expressions: FxHashMap<usize, Seen>,
    /// The address of the latest expression.
    pub latest: usize,
    pub variables: FxHashMap<CellId, Width>,
    /// The cells below this one are the kernel's arguments, or older.
    pub first_own_cell: Option<u32>,
    needs: Needs,
    /// The uses of `double` behind each variable's value, which count only once it is read.
    deferred: FxHashMap<CellId, Vec<Site>>,
    /// For each deferred use that now counts, where the variable was read.
    read_at: FxHashMap<Span, Span>,
    /// Remembered for launches that are replayed, or that take other branches.
    by_kernel: FxHashMap<Type, Needs>,
    /// Remembered for calls that are not run again.
    by_function: FxHashMap<InstanceId, (Aspect, Site)>,
    /// How many uses have been met, and the last one.
    last: Option<(usize, (Aspect, Site))>,
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl AspectLog {
    pub fn add(&mut self, aspect: Aspect, site: Site) {
        self.last = Some((self.count() + 1, (aspect, site.clone())));
        let own = || {
            self.needs
                .aspects
                .iter()
                .filter(|(other, _)| *other == aspect)
        };
        if own().count() < MAX_USES && !own().any(|(_, it)| covers(site.span, it.span)) {
            self.needs.aspects.push((aspect, site));
        }
    }

    pub fn add_local_array(&mut self, span: Span, bytes: Option<u64>) {
        self.needs.local_arrays.insert(span, bytes);
    }

    pub fn is_local_array(&self, span: Span) -> bool {
        self.needs.local_arrays.contains_key(&span)
    }

    /// Withdraws the use at this span, since only the expression's address is taken.
    pub fn retract(&mut self, span: Span) {
        self.needs.aspects.retain(|(_, site)| site.span != span);
    }

    /// Withdraws and returns the expression's uses of `double`, which the optimiser removes.
    pub fn retract_within(&mut self, expression: Span) -> Vec<Site> {
        let read_at = &self.read_at;
        let inside = self.needs.aspects.extract_if(.., |(aspect, site)| {
            let place = read_at.get(&site.span).unwrap_or(&site.span);
            *aspect == Aspect::Fp64 && covers(expression, *place)
        });
        let sites = Vec::from_iter(inside.map(|(_, site)| site));
        sites
            .iter()
            .for_each(|it| _ = self.read_at.remove(&it.span));
        sites
    }

    /// Defers the expression's uses of `double` until the variable that it is stored in is read.
    pub fn defer(&mut self, variable: CellId, expression: Span) {
        let sites = self.retract_within(expression);
        if !sites.is_empty() {
            let all = self.deferred.entry(variable).or_default();
            all.retain(|old| sites.iter().all(|new| new.span != old.span));
            all.extend(sites);
        }
    }

    pub fn note_read(&mut self, variable: CellId, span: Span) {
        for site in self.deferred.get(&variable).cloned().unwrap_or_default() {
            let (count, place) = (self.needs.aspects.len(), site.span);
            self.add(Aspect::Fp64, site);
            if self.needs.aspects.len() > count {
                self.read_at.insert(place, span);
            }
        }
    }

    pub fn count(&self) -> usize {
        self.last.as_ref().map_or(0, |(count, _)| *count)
    }

    /// Remembers the last use in a call that began when there were `count` uses.
    pub fn remember_call(&mut self, function: InstanceId, count: usize) {
        if let Some((_, used)) = self.last.as_ref().filter(|(now, _)| *now > count) {
            self.by_function.insert(function, used.clone());
        }
    }

    pub fn repeat_call(&mut self, function: InstanceId) {
        if let Some((aspect, site)) = self.by_function.get(&function).cloned() {
            self.add(aspect, site);
        }
    }

    pub(super) fn end_kernel(&mut self, kernel: Type) -> Needs {
        if !self.needs.aspects.is_empty() || !self.needs.local_arrays.is_empty() {
            self.by_kernel
                .insert(kernel, std::mem::take(&mut self.needs));
        }
        self.by_kernel.get(&kernel).cloned().unwrap_or_default()
    }

    pub(super) fn discard(&mut self) {
        self.first_own_cell = None;
        self.needs = Needs::default();
        self.expressions.clear();
        self.variables.clear();
        self.deferred.clear();
        self.read_at.clear();
    }
}
