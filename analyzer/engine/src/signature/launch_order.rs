//! Which of two kernels the compiler builds first.
//!
//! Once DPC++ has built a kernel from a functor or lambda, it passes every later capture of that
//! type member by member. So a signature can depend on the order of instantiation.

use rustc_hash::FxHashMap;
use syclcheck_front::source::FileId;

use crate::models::LaunchRecord;
use crate::sema::entities::InstanceId;
use crate::sema::types::Type;

/// The launches of one type, which all lie in one function. Those are instantiated in text order.
#[derive(Clone, Copy)]
struct Positions {
    body: (InstanceId, FileId),
    first: u32,
    last: u32,
}

impl Positions {
    fn of(launch: &LaunchRecord) -> Option<Positions> {
        let span = launch.span;
        (!launch.is_doubtful && span.expansion.is_none()).then_some(Positions {
            body: (launch.compiled_with?, span.file),
            first: span.start,
            last: span.start,
        })
    }

    fn join(self, other: Positions) -> Option<Positions> {
        (self.body == other.body).then_some(Positions {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            ..self
        })
    }
}

#[derive(Default)]
pub struct LaunchOrder(FxHashMap<Type, Option<Positions>>);

impl LaunchOrder {
    pub fn add(&mut self, launch: &LaunchRecord) {
        let own = Positions::of(launch);
        let known = self.0.entry(launch.ty).or_insert(own);
        *known = known.zip(own).and_then(|(a, b)| a.join(b));
    }

    /// Whether `held` has been a kernel by the time that `kernel` is built. None if that is unknown.
    pub fn is_launched_before(&self, held: Type, kernel: Type) -> Option<bool> {
        let Some(&held) = self.0.get(&held.unqualified()) else {
            return Some(false);
        };
        let (held, kernel) = (held?, (*self.0.get(&kernel)?)?);
        let is_before = held.first < kernel.first;
        (held.body == kernel.body && (is_before || kernel.last < held.first)).then_some(is_before)
    }
}
