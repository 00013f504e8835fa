//! What a unit's analysis asked about the files around it.
//!
//! The answers depend on a scan of many sources, and seldom change when one is edited. So the cache
//! repeats the questions, and does not compare those sources.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use syclcheck_analyzer::source::{Trail, stable_hash};
use syclcheck_analyzer::{Definer, Surrounding, Wanted};

#[derive(Serialize, Deserialize)]
pub(super) enum Inquiry {
    Definers {
        wanted: Wanted,
        has_main: bool,
        answer: u64,
    },
    Companions(u64),
    MayLeadToSycl(bool),
}

impl Inquiry {
    pub fn has_same_answer(&self, surrounding: &dyn Surrounding) -> bool {
        match self {
            Inquiry::Definers {
                wanted,
                has_main,
                answer,
            } => stable_hash(&surrounding.definers(wanted, *has_main)) == *answer,
            Inquiry::Companions(answer) => stable_hash(&surrounding.companions()) == *answer,
            Inquiry::MayLeadToSycl(answer) => surrounding.may_lead_to_sycl() == *answer,
        }
    }
}

pub(super) struct Recorder<'a> {
    inner: &'a dyn Surrounding,
    pub inquiries: RefCell<Vec<Inquiry>>,
}

impl<'a> Recorder<'a> {
    pub fn new(inner: &'a dyn Surrounding) -> Self {
        Recorder {
            inner,
            inquiries: RefCell::default(),
        }
    }
}

impl Surrounding for Recorder<'_> {
    fn definers(&self, wanted: &Wanted, has_main: bool) -> Vec<Definer> {
        let (definers, _) = Trail::record(|| self.inner.definers(wanted, has_main));
        self.inquiries.borrow_mut().push(Inquiry::Definers {
            wanted: wanted.clone(),
            has_main,
            answer: stable_hash(&definers),
        });
        definers
    }

    fn companions(&self) -> Vec<Definer> {
        let (companions, _) = Trail::record(|| self.inner.companions());
        (self.inquiries.borrow_mut()).push(Inquiry::Companions(stable_hash(&companions)));
        companions
    }

    fn may_lead_to_sycl(&self) -> bool {
        let (answer, _) = Trail::record(|| self.inner.may_lead_to_sycl());
        (self.inquiries.borrow_mut()).push(Inquiry::MayLeadToSycl(answer));
        answer
    }
}
