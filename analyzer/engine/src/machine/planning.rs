//! State that only transfer plans need, since they use more concrete values than the rules do.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::{Call, RegionId};

use super::value::CellId;

#[derive(Default)]
pub struct Planning {
    pub is_on: bool,
    /// The program's arguments, without its name.
    pub command_line: Option<Vec<String>>,
    /// As in [`Coverage`](syclcheck_graph::Coverage).
    pub has_device_kit: bool,
    pub parallel_regions: Vec<Span>,
    /// The globals and static locals whose initializers may copy, which no run shows.
    pub copying_initializers: Vec<Span>,
    pub literals: FxHashMap<Symbol, RegionId>,
    /// What `argv[0]` points to, whose text is not known.
    pub program_name: Option<RegionId>,
    pub getopt: Option<GetoptCells>,
    /// For each region, the call whose variable named it. None once the name is final.
    namers: FxHashMap<RegionId, Option<Rc<Call>>>,
}

/// The state of `getopt`.
#[derive(Clone, Copy)]
pub struct GetoptCells {
    /// `optarg`.
    pub argument: CellId,
    /// `optind`, and the three hidden positions.
    pub positions: [CellId; 4],
}

/// The active calls, innermost first.
fn calls(call: &Option<Rc<Call>>) -> impl Iterator<Item = &Rc<Call>> {
    std::iter::successors(call.as_ref(), |call| call.site.call.as_ref())
}

impl Planning {
    /// Whether a variable of this call gets to name the region. Memory that a helper allocates is
    /// better known by the variable that its caller keeps it in.
    pub fn variable_names(&mut self, region: RegionId, call: &Option<Rc<Call>>) -> bool {
        let namer = self.namers.get(&region);
        let names = namer.is_none_or(|namer| calls(call).count() < calls(namer).count());
        if names {
            self.namers.insert(region, call.clone());
        }
        names
    }

    /// Whether a member that is used in this call gets to name the region, which it does if no live
    /// variable has.
    pub fn member_names(&mut self, region: RegionId, call: &Option<Rc<Call>>) -> bool {
        let has_ended = |namer: &Rc<Call>| !calls(call).any(|it| Rc::ptr_eq(it, namer));
        let namer = self.namers.get(&region);
        let names = namer.is_none_or(|namer| namer.as_ref().is_some_and(has_ended));
        if names {
            self.namers.insert(region, None);
        }
        names
    }
}
