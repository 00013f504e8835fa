//! Whether a `main` without SYCL can reach a file with SYCL, judging by names alone.
//!
//! A project with an optional SYCL back end has many programs that are built without it. Following
//! names through their files is far cheaper than evaluating them to find no SYCL.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_engine::{Importer, Wanted};
use syclcheck_front::preprocess::TokenKind;
use syclcheck_front::source::Symbol;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{self, Declaration, ExprKind, FunctionBody, Name, Specifiers};

use super::Loader;

/// Past so many tokens in the files that the search has read, evaluating is the cheaper way.
const MAX_TOKENS: usize = 800_000;

enum Lead<'a> {
    Function(&'a ast::Function),
    Written(Node<'a>),
    /// Another file has the definition.
    Declared(Wanted),
}

#[derive(Default)]
struct Search<'a> {
    mentioned: FxHashSet<Symbol>,
    /// The declarations whose name nothing has mentioned yet.
    waiting: FxHashMap<Symbol, Vec<Lead<'a>>>,
    open: Vec<Lead<'a>>,
    /// The namespaces and classes around the current declaration.
    path: Vec<Symbol>,
}

pub(crate) fn may_call_sycl(tree: &ast::Unit, loader: &Loader) -> bool {
    let (mut search, mut entered) = (Search::default(), FxHashSet::default());
    search.add_all(&tree.declarations);
    search.mention("main".into());
    while let Some(lead) = search.open.pop() {
        match lead {
            Lead::Function(function) => search.read(function),
            Lead::Written(node) => search.mention_all(node),
            Lead::Declared(wanted) => {
                for unit in loader.candidates(&wanted) {
                    if entered.insert(unit.file) {
                        search.add_all(&unit.tree.declarations);
                    }
                }
                if should_evaluate(loader) {
                    return true;
                }
            }
        }
    }
    false
}

fn should_evaluate(loader: &Loader) -> bool {
    let loaded = || loader.answers.all();
    loader.met_limit.get()
        || loaded().map(|it| it.host.tokens).sum::<usize>() > MAX_TOKENS
        || loaded().any(|it| it.host.reaches_sycl || it.device.reaches_sycl)
}

impl<'a> Search<'a> {
    fn mention(&mut self, name: Symbol) {
        if self.mentioned.insert(name) {
            self.open
                .extend(self.waiting.remove(&name).into_iter().flatten());
        }
    }

    fn mention_all(&mut self, node: Node) {
        node.walk(&mut |node| {
            match node {
                Node::Name(name) => name
                    .segments
                    .iter()
                    .for_each(|it| self.mention(it.identifier)),
                Node::Expr(expr) if let ExprKind::Member { name, .. } = &expr.kind => {
                    self.mention(name.last())
                }
                _ => {}
            }
            true
        });
    }

    fn add_all(&mut self, declarations: &'a [Arc<Declaration>]) {
        declarations.iter().for_each(|it| self.add(it, None));
    }

    fn add(&mut self, declaration: &'a Declaration, class: Option<Symbol>) {
        let depth = self.path.len();
        match declaration {
            Declaration::Namespace { name, members, .. } => {
                self.path.extend(*name);
                self.add_all(members);
            }
            Declaration::Class(inner) => {
                let name = inner.name.as_ref().map(Name::last);
                self.path.extend(name);
                for base in &inner.bases {
                    self.add_lead(name, Lead::Written(Node::Type(&base.ty)));
                }
                (inner.members.iter().flatten()).for_each(|it| self.add(it, name));
            }
            Declaration::Alias(alias) => {
                self.add_lead(Some(alias.name), Lead::Written(Node::Type(&alias.ty)))
            }
            Declaration::Function(function) => self.add_function(function, class),
            Declaration::Variable(variable) => {
                self.add_lead(class, Lead::Written(Node::Declaration(declaration)));
                if class.is_none() || variable.specifiers.is_static {
                    let lead = self.declared(&variable.name, variable.specifiers, class, false);
                    self.add_lead(Some(variable.name.last()), lead);
                }
            }
            Declaration::Unparsed(text) => text.identifiers.iter().for_each(|&it| self.mention(it)),
            _ => {}
        }
        self.path.truncate(depth);
    }

    fn add_function(&mut self, function: &'a ast::Function, class: Option<Symbol>) {
        let name = function.name.last();
        // These are called without being named, wherever their class is used.
        let is_implicit = function.signature.result.is_none()
            || name.starts_with("operator")
            || matches!(name.as_str(), "begin" | "end");
        let outside = function.name.segments.iter().nth_back(1);
        let trigger = match is_implicit {
            true => class.or(outside.map(|it| it.identifier)),
            false => Some(name),
        };
        self.add_lead(trigger, Lead::Function(function));
        if matches!(function.body, FunctionBody::Absent) {
            let lead = self.declared(&function.name, function.specifiers, class, true);
            self.add_lead(trigger, lead);
        }
    }

    /// The lead is followed once `trigger` is mentioned, or at once if there is none.
    fn add_lead(&mut self, trigger: Option<Symbol>, lead: Lead<'a>) {
        match trigger.filter(|name| !self.mentioned.contains(name)) {
            Some(name) => self.waiting.entry(name).or_default().push(lead),
            None => self.open.push(lead),
        }
    }

    fn declared(
        &self,
        name: &Name,
        specifiers: Specifiers,
        class: Option<Symbol>,
        is_function: bool,
    ) -> Lead<'a> {
        let is_friend = class.is_some() && specifiers.is_friend;
        let is_member = class.is_some() && !is_friend;
        Lead::Declared(Wanted {
            name: name.last(),
            path: self.path[..self.path.len().saturating_sub(is_friend.into())].to_vec(),
            is_function,
            is_member,
            has_c_linkage: specifiers.c_linkage && !is_member,
            declared_in: name.span.file,
        })
    }

    fn read(&mut self, function: &'a ast::Function) {
        let defaults = function
            .signature
            .parameters
            .iter()
            .flat_map(|it| &it.default);
        let initializers = function
            .member_initializers
            .iter()
            .flat_map(|it| &it.1.values);
        (defaults.chain(initializers)).for_each(|it| self.mention_all(Node::Expr(it)));
        let parameters = function.signature.parameters.iter().map(|it| &it.ty);
        (parameters.chain(&function.signature.result))
            .for_each(|it| self.mention_all(Node::Type(it)));
        let FunctionBody::Present(body) = &function.body else {
            return;
        };
        body.names().iter().for_each(|&name| self.mention(name));
        // A prototype may stand inside a function.
        for tokens in body.tokens().windows(3) {
            if tokens[2].text == "("
                && tokens[1].kind == TokenKind::Identifier
                && (tokens[0].kind == TokenKind::Identifier || tokens[0].text == "*")
                && !matches!(&*tokens[0].text, "return" | "else" | "new")
            {
                self.open.push(Lead::Declared(Wanted {
                    name: tokens[1].text,
                    path: Vec::new(),
                    is_function: true,
                    is_member: false,
                    has_c_linkage: false,
                    declared_in: tokens[1].span.file,
                }));
            }
        }
    }
}
