//! Executes the recorded code of kernels for sample work-items and sizes, to find witnesses of
//! bugs.
//!
//! This proves nothing about the work-items and sizes that are not tried.

mod cures;
mod divergence;
mod elementwise;
mod merging;
mod overruns;
mod partners;
mod private;
mod races;
mod runner;
mod search;
mod setting;
mod sizes;
mod slice;
mod trace;
mod value;

pub(crate) use divergence::Divergence;
pub(crate) use overruns::{Overrun, overruns};
pub(crate) use races::{Cause, Race};
pub(crate) use search::{Faults, Witness};
pub(crate) use setting::{Setting, WorkItem};
pub(crate) use trace::Touch;
