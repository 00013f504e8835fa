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

enum Lead<'a> {
    Defined(&'a ast::Function),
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
        let wanted = match lead {
            Lead::Defined(function) => {
                search.read(function);
                continue;
            }
            Lead::Declared(wanted) => wanted,
        };
        for unit in loader.candidates(&wanted) {
            if entered.insert(unit.file) {
                search.add_all(&unit.tree.declarations);
            }
        }
        let mut loaded = loader.answers.all();
        if loader.met_limit.get() || loaded.any(|it| it.host.reaches_sycl || it.device.reaches_sycl)
        {
            return true;
        }
    }
    false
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
                Node::Name(name) => self.mention(name.last()),
                Node::Expr(expr) if let ExprKind::Member { name, .. } = &expr.kind => {
                    self.mention(name.last())
                }
                _ => {}
            }
            true
        });
    }

    fn add_all(&mut self, declarations: &'a [Arc<Declaration>]) {
        declarations.iter().for_each(|it| self.add(it, false));
    }

    fn add(&mut self, declaration: &'a Declaration, is_member: bool) {
        let depth = self.path.len();
        match declaration {
            Declaration::Namespace { name, members, .. } => {
                self.path.extend(*name);
                self.add_all(members);
            }
            Declaration::Class(class) => {
                self.path.extend(class.name.as_ref().map(Name::last));
                (class.members.iter().flatten()).for_each(|it| self.add(it, true));
            }
            Declaration::Function(function) => {
                let (name, specifiers) = (function.name.last(), function.specifiers);
                let lead = match function.body {
                    FunctionBody::Absent => {
                        self.declared(&function.name, specifiers, is_member, true)
                    }
                    _ => Lead::Defined(function),
                };
                // These are called without being named.
                let is_implicit = function.signature.result.is_none()
                    || name.starts_with("operator")
                    || matches!(name.as_str(), "begin" | "end" | "get");
                self.add_lead(name, lead, is_implicit);
            }
            Declaration::Variable(variable) => {
                self.mention_all(Node::Declaration(declaration));
                if !is_member || variable.specifiers.is_static {
                    let lead = self.declared(&variable.name, variable.specifiers, is_member, false);
                    self.add_lead(variable.name.last(), lead, false);
                }
            }
            Declaration::Unparsed(text) => text.identifiers.iter().for_each(|&it| self.mention(it)),
            _ => {}
        }
        self.path.truncate(depth);
    }

    fn add_lead(&mut self, name: Symbol, lead: Lead<'a>, is_implicit: bool) {
        match is_implicit || self.mentioned.contains(&name) {
            true => self.open.push(lead),
            false => self.waiting.entry(name).or_default().push(lead),
        }
    }

    fn declared(
        &self,
        name: &Name,
        specifiers: Specifiers,
        is_in_class: bool,
        is_function: bool,
    ) -> Lead<'a> {
        let is_friend = is_in_class && specifiers.is_friend;
        let is_member = is_in_class && !is_friend;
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
