//! The program's other translation units, whose definitions are imported on demand.
//!
//! Each unit is declared in a tree of namespaces of its own, so its internal names stay in it.
//! `identity` makes one entity of what the units share, and `definitions` finds a body or an
//! initializer among them.

mod definitions;
mod identity;
mod rivals;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use syclcheck_front::source::{FileId, Span};
use syclcheck_front::syntax::ast::{self, Symbol};

use super::entities::{Entity, FunctionId, InstanceId, StaticId, TemplateId};
use super::scope::ScopeId;

pub use identity::Written;
pub use rivals::plausible_definers;

/// A function or variable that a unit declares, and does not define.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wanted {
    pub name: Symbol,
    /// The enclosing namespaces and classes, outermost first.
    pub path: Vec<Symbol>,
    pub is_function: bool,
    pub is_member: bool,
    pub has_c_linkage: bool,
    pub declared_in: FileId,
}

/// Another translation unit, parsed with its own flags.
pub struct OtherUnit {
    pub file: FileId,
    pub tree: ast::Unit,
    pub misses_headers: bool,
    pub has_device_kit: bool,
    pub has_main: bool,
    /// The names that its initializers may use, once some evaluation has asked.
    pub touched_before_main: OnceLock<FxHashSet<Symbol>>,
}

pub trait Importer {
    /// Every unit that may hold the definition. Also empty if one of them can't be read.
    fn candidates(&self, wanted: &Wanted) -> Vec<&OtherUnit>;

    /// Every unit that may be linked with the one that has `main`, whether or not it is called.
    /// `None` if there are too many, or one can't be read.
    fn companions(&self) -> Option<Vec<&OtherUnit>>;
}

/// A unit that has proved to be part of the program.
#[derive(Clone, Copy)]
pub struct Joined<'a> {
    pub unit: &'a OtherUnit,
    /// The unit's global namespace.
    pub root: ScopeId,
}

/// A variable's definition, and the scope that it is written in.
pub type VariableDefinition<'a> = (&'a ast::Variable, ScopeId);

#[derive(Default)]
pub struct Links<'a> {
    pub own: Option<&'a ast::Unit>,
    /// If `None`, the unit is evaluated alone.
    pub importer: Option<&'a dyn Importer>,
    pub has_main: bool,
    /// For a unit that is evaluated alone, used only to check whether another unit defines what it
    /// lacks.
    pub lookout: Option<&'a dyn Importer>,
    pub has_found_import: bool,
    /// The evaluation stops once it has found such a definition.
    pub stops_at_import: bool,
    pub joined: Vec<Joined<'a>>,
    /// How many classes and functions the other units have declared.
    pub declared_entities: usize,
    /// The global namespace of each unit that is declared, joined or not.
    roots: FxHashMap<FileId, ScopeId>,
    /// The definition that each function without a body was linked to.
    resolved: FxHashMap<InstanceId, InstanceId>,
    /// Each namespace's qualified name. None for one with internal linkage.
    paths: FxHashMap<ScopeId, Option<Symbol>>,
    /// Keyed by namespace and name. Two files may each have a class of one name.
    classes: FxHashMap<(Symbol, Symbol), Vec<Entity>>,
    /// Enumerations and unnamed classes, by namespace and syntax, with the first unit that has each.
    other_types: FxHashMap<(Symbol, identity::TypeKey), (ScopeId, Entity)>,
    variables: FxHashMap<(Symbol, Symbol), StaticId>,
    /// For each shared variable, its definitions in the other units.
    variable_definitions: FxHashMap<StaticId, Vec<VariableDefinition<'a>>>,
    /// The first copy of each inline function that has a static variable.
    first_copies: FxHashMap<Span, FunctionId>,
    later_copies: FxHashMap<FunctionId, FunctionId>,
    /// The first unit to declare something at each source location, for each template that it adds
    /// to.
    places: FxHashMap<(Span, Option<TemplateId>), ScopeId>,
    unresolved_variables: FxHashSet<StaticId>,
}

pub fn defines_main(unit: &ast::Unit) -> bool {
    unit.declarations.iter().any(|declaration| {
        matches!(&**declaration, ast::Declaration::Function(function)
            if function.name.simple().is_some_and(|name| name == "main")
                && matches!(function.body, ast::FunctionBody::Present(_)))
    })
}
