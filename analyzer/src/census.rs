//! What the preprocessor and the two passes add to the verdicts on a unit's commands.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::{Preprocessed, ProblemKind};
use syclcheck_front::source::{FileId, Span};
use syclcheck_graph::{CommandPlace, Obstacle, ObstacleKind, Verdict};

/// If text is missing, blames it for the unknown names and types.
pub(crate) fn blame_unread_text(places: &mut [CommandPlace], unit: &Preprocessed) {
    let header = (unit.missing_includes.first())
        .map(|it| Obstacle::at(ObstacleKind::MissingHeader, &it.name, it.span));
    let error = (unit.problems.iter())
        .find(|it| it.kind == ProblemKind::ErrorDirective)
        .map(|it| Obstacle::at(ObstacleKind::ErrorDirective, "", it.span));
    let Some(cause) = header.or(error) else {
        return;
    };
    for place in places {
        if let Verdict::Unknown(obstacle) | Verdict::Unreached(obstacle) = &mut place.verdict
            && obstacle.may_be_unread_text()
        {
            obstacle.clone_from(&cause);
        }
    }
}

/// Of the other units' commands, only those that a run has reached count.
pub(crate) fn leave_out_unreached(places: &mut Vec<CommandPlace>, own: &[(FileId, Option<Span>)]) {
    let own = FxHashSet::from_iter(own.iter().map(|&(file, _)| file));
    places.retain(|it| own.contains(&it.span.file) || !matches!(it.verdict, Verdict::Unreached(_)));
}

/// A command that the linked runs missed because of a limit may still be checked by the runs of the
/// unit alone.
pub(crate) fn add_checked(places: &mut [CommandPlace], alone: &[CommandPlace]) {
    let checked = alone.iter().filter(|it| it.verdict == Verdict::Checked);
    let checked = FxHashSet::from_iter(checked.map(|it| it.span));
    for place in places.iter_mut().filter(|it| checked.contains(&it.span)) {
        place.verdict = Verdict::Checked;
    }
}

/// Only the device pass has a kernel's real body, so its verdict wins for the commands that it
/// reaches.
pub(crate) fn merge_passes(host: &mut Vec<CommandPlace>, device: Vec<CommandPlace>) {
    let positions = host.iter().enumerate().map(|(at, place)| (place.span, at));
    let positions: FxHashMap<_, _> = positions.collect();
    for place in device {
        match positions.get(&place.span) {
            Some(_) if matches!(place.verdict, Verdict::Unreached(_)) => {}
            Some(&at) => host[at] = place,
            None => host.push(place),
        }
    }
}
