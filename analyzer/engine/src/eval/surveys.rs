//! What the names in a unit's syntax tell before anything is evaluated.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use syclcheck_front::options::Options;
use syclcheck_front::preprocess::Token;
use syclcheck_front::syntax::ast::{self, Symbol};

use super::census::Census;
use super::launchers::{KERNEL_ATTRIBUTE, LAUNCHES, Launchers};
use super::relevance::Relevance;
use super::startup;

/// Lets the evaluations of one syntax tree survey it only once.
#[derive(Clone, Default)]
pub struct SharedSurveys {
    surveys: Rc<OnceCell<Surveys>>,
    has_no_launch: bool,
}

pub(super) struct Surveys {
    pub census: Census,
    pub relevance: Rc<Relevance>,
    pub launchers: Rc<Launchers>,
    pub touched_before_main: FxHashSet<Symbol>,
}

impl SharedSurveys {
    /// For the tree that is parsed from these tokens.
    pub fn for_tokens(tokens: &[Token]) -> Self {
        let words = LAUNCHES.into_iter().chain([KERNEL_ATTRIBUTE]);
        let words = Vec::from_iter(words.map(Symbol::from));
        SharedSurveys {
            surveys: Rc::default(),
            has_no_launch: !tokens.iter().any(|token| words.contains(&token.text)),
        }
    }

    pub(super) fn of(&self, unit: &ast::Unit, options: &Options) -> &Surveys {
        self.surveys.get_or_init(|| {
            let census = Census::of(unit, &options.functions);
            Surveys {
                relevance: Rc::new(Relevance::of(unit, working_functions(&census, options))),
                launchers: Rc::new(match self.has_no_launch {
                    true => Launchers::of(&ast::Unit::default(), false),
                    false => Launchers::of(unit, options.all_kernels),
                }),
                touched_before_main: startup::names_touched(&[unit]),
                census,
            }
        })
    }
}

/// The functions that contain a command, or that the user describes.
pub(super) fn working_functions(
    census: &Census,
    options: &Options,
) -> impl Iterator<Item = Symbol> {
    let described = options.functions.iter();
    let described = described.filter_map(|it| it.name.rsplit("::").next().map(Symbol::from));
    census.functions().chain(described)
}
