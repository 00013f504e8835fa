//! All that a rule may read.

use super::reached::Reached;
use crate::flow::graph::Graph;
use crate::options::Options;
use crate::syntax::ast::Attribute;

pub(crate) struct Context<'a> {
    pub(super) graph: &'a Graph,
    pub(super) options: &'a Options,
    pub(super) attributes: &'a [Attribute],
    pub(super) reached: Reached<'a>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(graph: &'a Graph, options: &'a Options, attributes: &'a [Attribute]) -> Self {
        Context {
            graph,
            options,
            attributes,
            reached: Reached::new(graph),
        }
    }
}
