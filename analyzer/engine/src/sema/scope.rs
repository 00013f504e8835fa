//! Nested scopes and the names declared in each.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use syclcheck_front::syntax::ast::Symbol;

use super::entities::{ClassId, Entity, InstanceId, LocalKey};

/// A position in the unit: the number of a declaration at namespace scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    /// A point that sees every declaration, and whose declarations are visible everywhere.
    pub const ANYWHERE: Point = Point(0);

    pub fn sees(self, declared: Point) -> bool {
        self == Point::ANYWHERE || declared <= self
    }
}

/// A scope, and the point that it is seen from. Declarations are resolved on demand, long after
/// the namespaces are full, so the point is what hides later names. Equality ignores it.
#[derive(Clone, Copy, Debug)]
pub struct ScopeId {
    index: u32,
    pub point: Point,
}

impl ScopeId {
    pub fn at(self, point: Point) -> ScopeId {
        ScopeId { point, ..self }
    }

    /// The scope as seen just before the current declaration.
    pub fn just_before(self) -> ScopeId {
        self.at(Point(self.point.0.saturating_sub(1)))
    }
}

impl PartialEq for ScopeId {
    fn eq(&self, other: &ScopeId) -> bool {
        self.index == other.index
    }
}

impl Eq for ScopeId {}

impl Hash for ScopeId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Namespace {
        /// None for the global namespace and an unnamed one.
        name: Option<Symbol>,
        /// The namespace's path in the library's tables.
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

/// A scope with more names than this finds them by hash.
const MAX_LISTED: u32 = 12;
const NO_DECLARATION: u32 = u32::MAX;

struct Scope {
    parent: Option<ScopeId>,
    kind: ScopeKind,
    /// The serial number of the next declaration when the scope was opened.
    opened_at: u32,
    /// Where lookup continues, skipping the blocks that were empty when this scope was opened.
    outer: Option<View>,
    /// A Bloom filter: the `filter_bit`s of the scope's names.
    filter: u64,
    newest: u32,
    count: u32,
    has_usings: bool,
    is_inline: bool,
}

/// A scope as seen from a nested one.
#[derive(Clone, Copy)]
pub struct View {
    pub scope: ScopeId,
    /// A block shows only the declarations with a lower serial number than this.
    pub before: u32,
}

struct Declared {
    name: Symbol,
    entity: Entity,
    /// The previous declaration in the same scope.
    previous: u32,
    /// In a namespace, the declaration of the same name that this one replaces.
    replaced: u32,
    point: Point,
}

pub struct Scopes {
    scopes: Vec<Scope>,
    /// Indexed by serial number.
    declared: Vec<Declared>,
    /// The names of the scopes with more than `MAX_LISTED`.
    hashed: FxHashMap<(ScopeId, Symbol), u32>,
    usings: FxHashMap<ScopeId, Vec<ScopeId>>,
    /// How often a namespace has gained a name or a `using`.
    pub namespace_changes: u32,
    last_point: Point,
}

/// Capacity for the scopes and names of most units, which avoids reallocation.
const USUAL_COUNT: usize = 8192;

impl Default for Scopes {
    fn default() -> Scopes {
        let mut scopes = Scopes {
            scopes: Vec::with_capacity(USUAL_COUNT),
            declared: Vec::with_capacity(USUAL_COUNT),
            hashed: FxHashMap::default(),
            usings: FxHashMap::default(),
            namespace_changes: 0,
            last_point: Point(1),
        };
        scopes.open_root();
        scopes
    }
}

impl Scopes {
    pub const GLOBAL: ScopeId = ScopeId {
        index: 0,
        point: Point::ANYWHERE,
    };

    /// The global namespace of one more unit.
    pub fn open_root(&mut self) -> ScopeId {
        let kind = ScopeKind::Namespace {
            name: None,
            library: Some(""),
        };
        self.push(None, kind)
    }

    /// The global namespace of the unit that the scope lies in.
    pub fn root(&self, id: ScopeId) -> ScopeId {
        self.outwards(id).last().unwrap_or(id).at(Point::ANYWHERE)
    }

    pub fn next_point(&mut self) -> Point {
        self.last_point.0 += 1;
        self.last_point
    }

    /// A snapshot of the scope for resolving something later. It doesn't show a block's later
    /// names.
    pub fn as_of_now(&mut self, id: ScopeId) -> ScopeId {
        match self.kind(id) {
            ScopeKind::Block => self.open(id, ScopeKind::Block),
            _ => id,
        }
    }

    pub fn open(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.push(Some(parent), kind)
    }

    fn push(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        let outer = parent.and_then(|id| match self.scope(id) {
            empty @ Scope {
                kind: ScopeKind::Block,
                count: 0,
                has_usings: false,
                ..
            } => empty.outer,
            _ => Some(View {
                scope: id,
                before: self.serial(),
            }),
        });
        self.scopes.push(Scope {
            parent,
            kind,
            opened_at: self.serial(),
            outer,
            filter: 0,
            newest: NO_DECLARATION,
            count: 0,
            has_usings: false,
            is_inline: false,
        });
        ScopeId {
            index: self.scopes.len() as u32 - 1,
            point: parent.map_or(Point::ANYWHERE, |it| it.point),
        }
    }

    fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index as usize]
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

    /// The next scope that lookup has to try.
    pub fn outer(&self, id: ScopeId) -> Option<View> {
        self.scope(id).outer
    }

    /// The number that the next declaration gets.
    pub fn serial(&self) -> u32 {
        self.declared.len() as u32
    }

    /// The scope itself, then those around it.
    pub fn outwards(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub fn declare(&mut self, id: ScopeId, name: Symbol, entity: Entity) {
        self.note_change(id);
        let replaced = match self.kind(id) {
            ScopeKind::Namespace { .. } => self.newest_of(id, name),
            _ => None,
        };
        let serial = self.serial();
        let scope = &mut self.scopes[id.index as usize];
        let previous = std::mem::replace(&mut scope.newest, serial);
        self.declared.push(Declared {
            name,
            entity,
            previous,
            replaced: replaced.unwrap_or(NO_DECLARATION),
            point: id.point,
        });
        scope.filter |= name.filter_bit();
        scope.count += 1;
        if scope.count == MAX_LISTED + 1 {
            for (earlier, declared) in newest_first(&self.declared, serial) {
                self.hashed.entry((id, declared.name)).or_insert(earlier);
            }
        } else if scope.count > MAX_LISTED {
            self.hashed.insert((id, name), serial);
        }
    }

    fn note_change(&mut self, id: ScopeId) {
        self.namespace_changes += u32::from(matches!(self.kind(id), ScopeKind::Namespace { .. }));
    }

    /// Whether lookup can skip the scope. A namespace or class has more names than its own, so it
    /// is never skipped.
    #[inline]
    pub fn surely_lacks(&self, id: ScopeId, name: Symbol) -> bool {
        let scope = self.scope(id);
        let has_more = scope.has_usings
            || matches!(
                scope.kind,
                ScopeKind::Namespace { .. } | ScopeKind::Class(_)
            );
        !has_more && scope.filter & name.filter_bit() == 0
    }

    pub fn get(&self, id: ScopeId, name: Symbol) -> Option<&Entity> {
        self.get_before(id, name, u32::MAX)
    }

    #[inline]
    pub fn get_before(&self, id: ScopeId, name: Symbol, before: u32) -> Option<&Entity> {
        let serial = self.newest_of(id, name)?;
        (serial < before).then(|| &self.declared[serial as usize].entity)
    }

    /// The namespace's declaration of the name as seen from the scope's point, and where that was
    /// declared.
    pub fn visible(&self, id: ScopeId, name: Symbol) -> Option<(&Entity, Point)> {
        let mut declared = &self.declared[self.newest_of(id, name)? as usize];
        while !id.point.sees(declared.point) {
            declared = self.declared.get(declared.replaced as usize)?;
        }
        Some((&declared.entity, declared.point))
    }

    #[inline]
    fn newest_of(&self, id: ScopeId, name: Symbol) -> Option<u32> {
        let scope = self.scope(id);
        if scope.filter & name.filter_bit() == 0 {
            return None;
        }
        match scope.count > MAX_LISTED {
            true => self.hashed.get(&(id, name)).copied(),
            false => newest_first(&self.declared, scope.newest)
                .find(|(_, it)| it.name == name)
                .map(|(serial, _)| serial),
        }
    }

    pub fn add_using(&mut self, id: ScopeId, namespace: ScopeId) {
        self.note_change(id);
        self.scopes[id.index as usize].has_usings = true;
        let usings = self.usings.entry(id).or_default();
        if id != namespace && !usings.contains(&namespace) {
            usings.push(namespace.at(id.point));
        }
    }

    pub fn make_inline(&mut self, namespace: ScopeId) {
        self.scopes[namespace.index as usize].is_inline = true;
    }

    pub fn is_inline(&self, namespace: ScopeId) -> bool {
        self.scope(namespace).is_inline
    }

    /// The namespaces that `using` directives nominate, each with the point of its directive.
    pub fn usings(&self, id: ScopeId) -> &[ScopeId] {
        match self.scope(id).has_usings {
            true => self.usings.get(&id).map_or(&[], Vec::as_slice),
            false => &[],
        }
    }

    /// The names that the blocks and calls around the scope declare.
    pub fn local_names(&self, id: ScopeId) -> Vec<Symbol> {
        let is_local =
            |&id: &ScopeId| matches!(self.kind(id), ScopeKind::Block | ScopeKind::Call(_));
        let declared = self
            .outwards(id)
            .filter(is_local)
            .flat_map(|id| newest_first(&self.declared, self.scope(id).newest));
        declared.map(|(_, it)| it.name).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.scopes[..]) + size_of_val(&self.declared[..])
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
        // Units may share the syntax of a header.
        (address, None, position.wrapping_add(self.root(id).index))
    }
}

/// One scope's declarations, with their serial numbers.
fn newest_first(all: &[Declared], newest: u32) -> impl Iterator<Item = (u32, &Declared)> {
    let at = |serial: u32| Some((serial, all.get(serial as usize)?));
    std::iter::successors(at(newest), move |(_, declared)| at(declared.previous))
}
