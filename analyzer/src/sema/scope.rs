//! Nested scopes and the names declared in each.

use rustc_hash::FxHashMap;

use super::entities::{ClassId, Entity, InstanceId, LocalKey};
use crate::syntax::ast::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Namespace {
        /// None for the global namespace and an unnamed one.
        name: Option<Symbol>,
        /// Its path in the library's tables.
        library: Option<&'static str>,
    },
    Class(ClassId),
    /// A function's template parameters and parameters.
    Call(InstanceId),
    Block,
    /// One element of a pack expansion.
    Expansion(u32),
    /// Template parameters, or an enumeration's enumerators.
    Parameters,
}

struct Scope {
    parent: Option<ScopeId>,
    kind: ScopeKind,
    /// Of its local parents, it sees only what was declared before this.
    opened_at: u32,
    has_names: bool,
    has_usings: bool,
}

pub struct Scopes {
    scopes: Vec<Scope>,
    names: FxHashMap<(ScopeId, Symbol), (Entity, u32)>,
    usings: FxHashMap<ScopeId, Vec<ScopeId>>,
    serial: u32,
}

impl Default for Scopes {
    fn default() -> Scopes {
        let mut scopes = Scopes {
            scopes: Vec::new(),
            names: FxHashMap::default(),
            usings: FxHashMap::default(),
            serial: 0,
        };
        scopes.push(
            None,
            ScopeKind::Namespace {
                name: None,
                library: Some(""),
            },
        );
        scopes
    }
}

impl Scopes {
    pub const GLOBAL: ScopeId = ScopeId(0);

    pub fn open(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.push(Some(parent), kind)
    }

    fn push(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.scopes.push(Scope {
            parent,
            kind,
            opened_at: self.serial,
            has_names: false,
            has_usings: false,
        });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub fn kind(&self, id: ScopeId) -> ScopeKind {
        self.scope(id).kind
    }

    pub fn parent(&self, id: ScopeId) -> Option<ScopeId> {
        self.scope(id).parent
    }

    pub fn opened_at(&self, id: ScopeId) -> u32 {
        self.scope(id).opened_at
    }

    /// The number that the next declaration gets.
    pub fn serial(&self) -> u32 {
        self.serial
    }

    /// The scope itself, then those around it.
    pub fn outwards(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub fn declare(&mut self, id: ScopeId, name: Symbol, entity: Entity) {
        self.scopes[id.0 as usize].has_names = true;
        self.names.insert((id, name), (entity, self.serial));
        self.serial += 1;
    }

    pub fn get(&self, id: ScopeId, name: Symbol) -> Option<&Entity> {
        self.get_before(id, name, u32::MAX)
    }

    pub fn get_before(&self, id: ScopeId, name: Symbol, serial: u32) -> Option<&Entity> {
        if !self.scope(id).has_names {
            return None;
        }
        self.names
            .get(&(id, name))
            .filter(|(_, declared)| *declared < serial)
            .map(|(entity, _)| entity)
    }

    pub fn add_using(&mut self, id: ScopeId, namespace: ScopeId) {
        self.scopes[id.0 as usize].has_usings = true;
        let usings = self.usings.entry(id).or_default();
        if id != namespace && !usings.contains(&namespace) {
            usings.push(namespace);
        }
    }

    pub fn usings(&self, id: ScopeId) -> &[ScopeId] {
        match self.scope(id).has_usings {
            true => self.usings.get(&id).map_or(&[], Vec::as_slice),
            false => &[],
        }
    }

    /// The function or lambda that the scope lies in.
    pub fn instance(&self, id: ScopeId) -> Option<InstanceId> {
        self.outwards(id).find_map(|id| match self.kind(id) {
            ScopeKind::Call(instance) => Some(instance),
            _ => None,
        })
    }

    /// What identifies a piece of syntax as it is instantiated in this scope.
    pub fn local_key<T>(&self, id: ScopeId, syntax: &T) -> LocalKey {
        let address = std::ptr::from_ref(syntax) as usize;
        let mut position = 0u32;
        for id in self.outwards(id) {
            match self.kind(id) {
                ScopeKind::Call(instance) => return (address, Some(instance), position),
                ScopeKind::Expansion(index) => {
                    position = position.wrapping_mul(4099).wrapping_add(index + 1)
                }
                ScopeKind::Class(class) => {
                    return (address, None, position.wrapping_add(class.0 as u32));
                }
                _ => {}
            }
        }
        (address, None, position)
    }
}
