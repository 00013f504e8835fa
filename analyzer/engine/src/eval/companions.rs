//! What the program's other sources may do to the unit with `main`, though no run goes into them.

use rustc_hash::FxHashSet;
use syclcheck_front::syntax::ast::{self, Symbol};

use super::unseen::hidden_copies::COPYING;
use super::{Evaluator, startup};

/// The names that the initializers of the other sources may call or change.
pub struct Touched {
    pub names: FxHashSet<Symbol>,
    /// Those sources were not read, and may also name any variable with external linkage.
    pub is_open: bool,
}

/// The unit itself, and the other sources if they could be read. None for a unit without surroundings.
fn units<'a>(cpp: &Evaluator<'a>) -> Option<(&'a ast::Unit, Option<Vec<&'a ast::Unit>>)> {
    let links = &cpp.sema.links;
    let others = links.importer.or(links.lookout)?.companions();
    let trees = others.map(|all| all.into_iter().map(|it| &it.tree).collect());
    Some((links.own?, trees))
}

pub(super) fn touched(cpp: &Evaluator) -> Touched {
    let (names, is_open) = match units(cpp) {
        Some((own, None)) => (startup::names_outside_main(own), true),
        Some((own, Some(mut all))) if !all.is_empty() => {
            all.push(own);
            (startup::names_touched(&all), false)
        }
        _ => Default::default(),
    };
    Touched { names, is_open }
}

/// For a plan: whether an initializer of another source may copy. The unit's own are evaluated.
pub(super) fn may_copy_before_main(cpp: &Evaluator) -> bool {
    let (
        Touched {
            names,
            is_open: false,
        },
        Some(own),
    ) = (touched(cpp), cpp.sema.links.own)
    else {
        return false;
    };
    let own = startup::names_touched(&[own]);
    let further = Vec::from_iter(names.difference(&own).copied());
    further.iter().any(|it| COPYING.contains(&it.as_str()))
        && (names.contains(&Symbol::from("queue")) || cpp.may_work(&further))
}

/// A source may declare a function of the unit by itself, so that no header shows the call. Only the
/// fixes of a called function's buffers and accessors depend on that.
pub(super) fn note_outside_calls(cpp: &mut Evaluator) {
    let graph = &cpp.machine.graph;
    let sites = graph.buffers.iter().map(|it| &it.site);
    let mut sites = sites.chain(graph.accessors.iter().map(|it| &it.site));
    if !cpp.sema.links.has_main || cpp.options.all_kernels || !sites.any(|it| it.call.is_some()) {
        return;
    }
    let names = match units(cpp) {
        Some((own, None)) => startup::names_of_code(own),
        Some((_, Some(others))) => {
            let mut names = startup::names_touched(&others);
            names.extend(others.into_iter().flat_map(startup::names_outside_main));
            names
        }
        None => return,
    };
    cpp.machine.graph.coverage.called_elsewhere = names;
}
