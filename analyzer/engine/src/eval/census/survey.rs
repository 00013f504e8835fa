//! Finds the calls that are spelled as commands, whether or not anything runs or compiles them.

use syclcheck_front::options::DescribedFunction;
use syclcheck_front::preprocess::Token;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    self, Declaration, Expr, ExprKind, FunctionBody, StatementKind, Symbol, Unparsed,
};
use syclcheck_graph::Action;

use super::{Candidate, Census};
use crate::eval::described::{self, is_compat};
use crate::eval::launchers::{address, is_launch};
use crate::library::{self, Function, Kind, Summary};

/// With fewer arguments, a copy or fill is on an accessor.
const USM_ARGUMENTS: usize = 3;

fn action_of(name: &str) -> Option<Action> {
    match name {
        "memcpy" | "copy" => Some(Action::Copy),
        "memset" | "fill" => Some(Action::Fill),
        "free" => Some(Action::Free),
        "launch" | "launch_task" => Some(Action::Launch),
        _ => is_launch(name).then_some(Action::Launch),
    }
}

/// The action of a dpct or syclcompat function.
fn compat_action(namespace: Symbol, name: Symbol) -> Option<Action> {
    match library::find(namespace.as_str(), name.as_str()).map(|it| it.kind) {
        Some(Kind::Function(Function::Summarized(&[words, ..]))) => {
            Summary::parse(words).ok()?.action()
        }
        _ => (name == "launch").then_some(Action::Launch),
    }
}

/// The words among the tokens that may name a command.
pub fn command_words(tokens: &[Token]) -> impl Iterator<Item = Symbol> {
    let words = tokens.iter().map(|token| token.text);
    words.filter(|word| action_of(word).is_some())
}

struct Survey {
    census: Census,
    function: Option<(Symbol, usize)>,
}

impl Census {
    pub fn of(unit: &ast::Unit, described: &[DescribedFunction]) -> Census {
        let command = |function: &DescribedFunction| {
            let action = Summary::parse(described::words(function)).ok()?.action()?;
            Some((Symbol::from(function.name.rsplit("::").next()?), action))
        };
        let mut survey = Survey {
            census: Census {
                described: described.iter().filter_map(command).collect(),
                ..Census::default()
            },
            function: None,
        };
        (unit.declarations.iter()).for_each(|it| survey.declaration(it));
        survey.census
    }

    /// Adds a function of another unit, once a run enters it.
    pub fn add_imported(&mut self, function: &ast::Function) {
        let mut survey = Survey {
            census: std::mem::take(self),
            function: None,
        };
        let first = survey.census.calls.len();
        survey.function(function);
        *self = survey.census;
        (self.calls[first..].iter_mut()).for_each(|call| call.function = None);
    }
}

impl Survey {
    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Namespace { members, .. } => {
                members.iter().for_each(|it| self.declaration(it))
            }
            Declaration::Class(class) => {
                (class.members.iter().flatten()).for_each(|it| self.declaration(it))
            }
            Declaration::Function(function) => self.function(function),
            Declaration::Unparsed(text) => self.unparsed(text),
            other => Node::Declaration(other).children(&mut |child| self.code(child)),
        }
    }

    fn function(&mut self, function: &ast::Function) {
        let FunctionBody::Present(body) = &function.body else {
            return;
        };
        let outer = (self.function).replace((function.name.last(), address(function)));
        for (_, arguments) in &function.member_initializers {
            (arguments.values.iter()).for_each(|it| self.code(Node::Expr(it)));
        }
        // Most bodies have no command's name in them, and so need not be parsed.
        if (body.names().iter()).any(|it| {
            action_of(it).is_some() || is_compat(it) || self.described_action(*it).is_some()
        }) {
            (body.block().statements.iter()).for_each(|it| self.code(Node::Statement(it)));
        }
        self.function = outer;
    }

    fn code(&mut self, node: Node) {
        node.walk(&mut |node| {
            match node {
                Node::Declaration(declaration) => {
                    self.declaration(declaration);
                    return false;
                }
                Node::Statement(it) if let StatementKind::Unparsed(text) = &it.kind => {
                    self.unparsed(text)
                }
                Node::Expr(expr) => match &expr.kind {
                    ExprKind::Unparsed(text) => self.unparsed(text),
                    ExprKind::Call(callee, it) => self.call(callee, it.values.len(), expr.span),
                    _ => {}
                },
                _ => {}
            }
            true
        });
    }

    fn call(&mut self, callee: &Expr, arguments: usize, span: Span) {
        let (name, is_member) = match &callee.kind {
            ExprKind::Member { name, .. } => (name, true),
            ExprKind::Name(name) => (name, false),
            _ => return,
        };
        let (last, Some(first)) = (name.last(), name.segments.first()) else {
            return;
        };
        if is_compat(&first.identifier) {
            if let Some(action) = compat_action(first.identifier, last) {
                // The library's default queue is known.
                let call = self.add(span, name.span, action);
                (call.knows_queue, call.is_described) = (arguments == 1, true);
            }
            return;
        }
        if let Some(action) = self.described_action(last) {
            // Another function may have this name.
            let call = self.add(span, name.span, action);
            (call.is_sure, call.knows_queue, call.is_described) = (false, true, true);
            return;
        }
        let Some(action) = action_of(&last) else {
            return;
        };
        let is_qualified = matches!(&*first.identifier, "sycl" | "cl");
        let is_sure = match action {
            Action::Launch if is_member => is_launch(&last),
            Action::Launch => is_qualified || last == "nd_launch",
            Action::Free if is_member || arguments < 2 => return,
            Action::Free => is_qualified || name.segments.len() == 1,
            // A free function takes the queue too.
            _ if arguments < USM_ARGUMENTS + usize::from(!is_member) => return,
            _ => is_member || is_qualified,
        };
        self.add(span, name.span, action).is_sure = is_sure;
    }

    fn described_action(&self, name: Symbol) -> Option<Action> {
        let mut all = self.census.described.iter();
        all.find(|it| it.0 == name).map(|it| it.1)
    }

    /// In unparsed text, only a launch can be recognised, by its name.
    fn unparsed(&mut self, text: &Unparsed) {
        if text.identifiers.iter().any(|it| is_launch(it)) {
            self.add(text.span, text.span, Action::Launch).is_parsed = false;
        }
    }

    fn add(&mut self, span: Span, name: Span, action: Action) -> &mut Candidate {
        let Census {
            calls, positions, ..
        } = &mut self.census;
        let position = *positions.entry(span).or_insert(calls.len());
        if position == calls.len() {
            calls.push(Candidate {
                span,
                name,
                action,
                function: self.function,
                is_sure: true,
                is_parsed: true,
                is_other: false,
                is_met: false,
                is_described: false,
                knows_queue: false,
            });
        }
        &mut calls[position]
    }
}
