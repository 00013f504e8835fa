//! How many commands were checked, over all units.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use syclcheck_analyzer::rules::unchecked_command::Explanation;
use syclcheck_analyzer::source::Sources;
use syclcheck_analyzer::{CommandPlace, Verdict};

use crate::{Analysis, Error, Outcome, Project};

/// What keeps the most commands from being checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommonestCause {
    pub commands: usize,
    pub cause: String,
    pub cure: &'static str,
}

/// Each of the user's commands once, with the best verdict that any unit has for it.
pub(crate) struct Census<'a>(pub Vec<(&'a Analysis, &'a CommandPlace)>);

impl Project {
    pub(crate) fn census<'a>(
        &self,
        outcome: &'a Outcome,
        sources: &Sources,
    ) -> Result<Census<'a>, Error> {
        let (mut positions, mut places) = (FxHashMap::default(), Vec::new());
        for analysis in outcome.analyses.iter().filter(|it| !it.report.is_damaged()) {
            for place in &analysis.report.commands {
                let spelled = sources.spelling(place.name);
                if !self.reports(outcome, analysis, place.span, sources)? {
                    continue;
                }
                // Units may know a macro's file by different names.
                let file = match spelled.file == place.name.file && place.name.expansion.is_none() {
                    true => Ok(spelled.file),
                    false => Err(sources.file(spelled.file).content_id()),
                };
                let at = *positions
                    .entry((file, spelled.start))
                    .or_insert(places.len());
                match places.get_mut(at) {
                    None => places.push((analysis, place)),
                    Some(best) if rank(place) < rank(best.1) => *best = (analysis, place),
                    Some(_) => {}
                }
            }
        }
        places.retain(|(_, place)| place.verdict != Verdict::NoCommand);
        Ok(Census(places))
    }
}

/// The order of units breaks a tie, as the ids in spans depend on threads.
fn rank(place: &CommandPlace) -> u8 {
    match place.verdict {
        Verdict::Checked => 0,
        Verdict::Unknown(_) => 1,
        Verdict::NoCommand => 2,
        Verdict::Unreached(_) => 3,
    }
}

impl Census<'_> {
    pub fn checked(&self) -> usize {
        let verdicts = self.0.iter().map(|(_, place)| &place.verdict);
        verdicts.filter(|it| **it == Verdict::Checked).count()
    }

    pub fn commonest_cause(&self) -> Option<CommonestCause> {
        let mut counts = BTreeMap::new();
        for obstacle in self.0.iter().filter_map(|(_, it)| it.verdict.obstacle()) {
            let Explanation { cause, cure, .. } = Explanation::of(obstacle);
            *counts.entry((cause, cure)).or_insert(0) += 1;
        }
        let ((cause, cure), commands) = counts.into_iter().min_by_key(|it| Reverse(it.1))?;
        Some(CommonestCause {
            commands,
            cause,
            cure,
        })
    }
}
