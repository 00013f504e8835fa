//! What the walks of a run prove about its sums.

use syclcheck_graph::Run;
use syclcheck_graph::size::Size;

use super::catalogue::{Catalogue, Doubt};
use super::tally::{Column, Share, Tally};
use super::walk::{BUDGET, MAX_PATHS, Placement, Unfinished, Walk};
use super::{Amount, Total};
use crate::order::Limit;

#[derive(Default)]
pub(super) struct Count {
    /// Its sums assume that each loop runs, which gives the simplest expressions. Its bounds hold
    /// in any case.
    pub tally: Tally,
    /// The tally if a loop with a run-time count may have no iterations.
    strict: Tally,
    pub doubts: Vec<Doubt>,
    /// The limit that keeps the totals from being known, if one does.
    pub limit: Option<Limit>,
}

impl Count {
    pub fn of<'g, P: Placement>(catalogue: &mut Catalogue<'g>, run: &'g Run) -> Count {
        let first_copy = catalogue.copies.len();
        let (tally, strict) = walk_twice::<P>(catalogue, run).unwrap_or_else(|why| {
            let tally = unfinished(catalogue, first_copy, why);
            (tally.clone(), tally)
        });
        let doubts = Vec::from_iter(tally.doubts.iter().map(|&id| catalogue.doubts[id]));
        let limit = doubts.iter().find_map(|doubt| match doubt {
            Doubt::TooManyPaths => Some(MAX_PATHS),
            Doubt::OutOfBudget => Some(BUDGET),
            _ => None,
        });
        Count {
            tally,
            strict,
            doubts,
            limit,
        }
    }

    /// Whether `tally.most` covers all that crosses the bus.
    pub fn is_bounded(&self) -> bool {
        use Doubt::*;
        (self.doubts.iter()).all(|it| matches!(it, Turns(_) | UnknownSide(_) | Migrates(_)))
    }

    pub fn total(&self, column: Column, migrations: &Count) -> Total {
        let [usual, strict] = [&self.tally, &self.strict].map(|it| &it.figures[column as usize]);
        let is_overall = matches!(column, Column::Up | Column::Down);
        let own = self.doubts.iter();
        let mut doubts = own.chain(migrations.doubts.iter().filter(|_| is_overall));
        let sees_all = !doubts.any(|doubt| bears_on(*doubt, column));
        let seen = Amount::of_sum(&usual.sum);
        Total {
            exact: seen.value().filter(|_| sees_all && usual.sum == strict.sum),
            seen,
            sees_all,
            least: strict.least,
        }
    }
}

/// Whether the sum may lack something because of the doubt.
fn bears_on(doubt: Doubt, column: Column) -> bool {
    use Doubt::*;
    match doubt {
        Turns(_) => false,
        UnseenWork(_) | UnknownCommand(_) | Reduction(_) | OutOfBudget | NeverSucceeds(_) => true,
        Escapes(..) | Outside(_) | UnknownUse(..) | OtherQueue(..) | UnknownBuffer(_)
        | TooManyPaths => column != Column::Usm,
        UnknownSide(_) | Migrates(_) | SharedEscapes(..) | UsedInPlace(..) => {
            matches!(column, Column::Up | Column::Down)
        }
    }
}

/// The usual tally, and the strict one.
fn walk_twice<'g, P: Placement>(
    catalogue: &mut Catalogue<'g>,
    run: &'g Run,
) -> Result<(Tally, Tally), Unfinished> {
    let mut walk = Walk::<P>::new(catalogue, false);
    let usual = walk.run(&run.steps);
    if !walk.met_run_time_loop {
        return usual.map(|tally| (tally.clone(), tally));
    }
    let strict = Walk::<P>::new(catalogue, true).run(&run.steps)?;
    let Ok(mut tally) = usual else {
        return Ok((strict.clone(), strict));
    };
    let is_proviso = |id: &usize| matches!(catalogue.doubts[*id], Doubt::Turns(_));
    tally.most = strict.most.clone();
    (tally.doubts).extend(strict.doubts.iter().filter(|id| !is_proviso(id)));
    if tally.has_same_traffic(&strict) {
        tally.doubts.retain(|id| !is_proviso(id));
    } else if !tally.doubts.iter().any(is_proviso) {
        // A loop that exits or fails in every iteration records no `Doubt::Turns`, so its figures
        // can't be used.
        let mut pairs = tally.figures.iter().zip(&strict.figures);
        if pairs.any(|(usual, strict)| usual.sum.value().is_some() && usual.sum != strict.sum) {
            return Ok((strict.clone(), strict));
        }
    }
    Ok((tally, strict))
}

/// A tally with every copy that was met, each marked as uncertain.
fn unfinished(catalogue: &mut Catalogue, first_copy: usize, why: Unfinished) -> Tally {
    let mut tally = catalogue.doubt(match why {
        Unfinished::OutOfBudget => Doubt::OutOfBudget,
        Unfinished::NeverSucceeds(failure) => Doubt::NeverSucceeds(failure),
    });
    let share = || Share {
        count: Size::unknown_count(),
        bytes: Size::unknown_count(),
        wasted: Size::default(),
        uncertain: true,
    };
    (tally.copies).extend((first_copy..catalogue.copies.len()).map(|id| (id, share())));
    tally
}
