//! What the preprocessor and the two passes add to the verdicts on a unit's commands.

use rustc_hash::FxHashMap;
use syclcheck_front::preprocess::{Preprocessed, ProblemKind};
use syclcheck_graph::{CommandPlace, Obstacle, ObstacleKind, Verdict};

/// Where text is missing, it is blamed for the names and types that are unknown.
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

/// The verdicts of the runs that went into other files replace those of the unit alone, unless a
/// limit has cost them one. Of the other files' commands, only those that a run came to count.
pub(crate) fn merge_linked(
    own: &mut Vec<CommandPlace>,
    linked: Vec<CommandPlace>,
    is_cut_short: bool,
) {
    let positions = own.iter().enumerate().map(|(at, place)| (place.span, at));
    let positions: FxHashMap<_, _> = positions.collect();
    for place in linked {
        match positions.get(&place.span) {
            Some(&at) if is_cut_short && own[at].verdict == Verdict::Checked => {}
            Some(&at) => own[at] = place,
            None if matches!(place.verdict, Verdict::Unreached(_)) => {}
            None => own.push(place),
        }
    }
}

/// Only the device pass has a kernel's real body, so it has the last word on what it reaches.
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
