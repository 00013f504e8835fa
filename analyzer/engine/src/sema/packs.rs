//! Parameter packs and their expansions.

use std::rc::Rc;
use syclcheck_front::syntax::ast::Expr;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{ExprKind, NameRoot, Symbol};

use super::entities::Entity;
use super::scope::{ScopeId, ScopeKind};
use super::{Constants, Sema};
use crate::ledger::Metered;

const MAX_PACK: usize = 4096;

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    /// The packs that the pattern names and doesn't expand itself.
    pub fn packs_in(&mut self, pattern: Node<'a>, scope: ScopeId) -> Vec<(Symbol, Rc<[Entity]>)> {
        let mut names = Vec::new();
        unexpanded_names(pattern, &mut names);
        let pack = |name| match self.find(scope, name, false)? {
            Entity::Pack(elements) => Some((name, elements)),
            _ => None,
        };
        names.into_iter().filter_map(pack).collect()
    }

    /// A scope for each element of the pattern's packs, in which each pack's name is that element.
    pub fn expansion_scopes(&mut self, pattern: Node<'a>, scope: ScopeId) -> Option<Vec<ScopeId>> {
        self.joint_expansion_scopes(pattern, &[], scope)
    }

    /// The same for a pattern that is followed by arguments, as a base's initializer is.
    pub fn joint_expansion_scopes(
        &mut self,
        pattern: Node<'a>,
        arguments: &'a [Expr],
        scope: ScopeId,
    ) -> Option<Vec<ScopeId>> {
        let mut packs = self.packs_in(pattern, scope);
        packs.first()?;
        for argument in arguments {
            packs.extend(self.packs_in(Node::Expr(argument), scope));
        }
        let length = packs.iter().map(|(_, elements)| elements.len()).min()?;
        if !self.charge(4 * length) {
            return None;
        }
        if length > MAX_PACK {
            self.note_limit(
                span_of(pattern),
                &format!("a pack has more than {MAX_PACK} elements"),
            );
            return None;
        }
        let wholes: Vec<_> = packs.iter().map(|&(name, _)| whole_pack(name)).collect();
        let element_scope = |position: usize| {
            let element = self
                .scopes
                .open(scope, ScopeKind::Expansion(position as u32));
            for ((name, elements), &whole) in packs.iter().zip(&wholes) {
                self.scopes
                    .declare(element, *name, elements[position].clone());
                self.scopes
                    .declare(element, whole, Entity::Pack(elements.clone()));
            }
            element
        };
        Some((0..length).map(element_scope).collect())
    }

    /// `sizeof...`, which sees the whole pack inside an expansion of it too.
    pub fn pack_length(&mut self, name: Symbol, scope: ScopeId) -> Option<usize> {
        [name, whole_pack(name)].into_iter().find_map(|name| {
            match self.find(scope, name, false)? {
                Entity::Pack(elements) => Some(elements.len()),
                _ => None,
            }
        })
    }
}

fn span_of(pattern: Node<'_>) -> Span {
    let mut span = Span::default();
    pattern.any(&mut |node| {
        if let Node::Name(name) = node {
            span = name.span;
        }
        matches!(node, Node::Name(_))
    });
    span
}

fn whole_pack(name: Symbol) -> Symbol {
    Symbol::joined(&[&name, "..."])
}

fn unexpanded_names(pattern: Node<'_>, names: &mut Vec<Symbol>) {
    pattern.walk(&mut |node| match node {
        Node::Expr(expr) => !matches!(expr.kind, ExprKind::Expansion(_) | ExprKind::Fold(..)),
        Node::Name(name) => {
            names.extend(name.first().filter(|first| !names.contains(first)));
            if let NameRoot::Type(root) = &name.root {
                unexpanded_names(Node::Type(root), names);
            }
            let arguments = name
                .segments
                .iter()
                .flat_map(|segment| segment.arguments.iter().flatten());
            arguments
                .filter(|argument| !argument.expands)
                .for_each(|argument| unexpanded_names(argument.into(), names));
            false
        }
        _ => true,
    });
}
