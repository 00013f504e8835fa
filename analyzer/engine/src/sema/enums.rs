//! Enumerations: their names, their values and the types that hold them.

use syclcheck_front::data_model::Changes;
use syclcheck_front::syntax::ast;

use super::entities::*;
use super::linking::Written;
use super::scope::{ScopeId, ScopeKind};
use super::types::{Type, TypeKind};
use super::{Constants, Sema};

impl<'a, H: Constants<'a>> Sema<'_, 'a, H> {
    pub fn declare_enum(&mut self, syntax: &'a ast::Enum, scope: ScopeId) -> Type {
        let entity = self.once_per_instance(syntax, scope, |this| {
            this.once_per_program(Written::Enum(syntax), scope, |tables| {
                let own = tables.scopes.open(scope, ScopeKind::Parameters);
                let id = tables.entities.add_enum(Enumeration {
                    syntax,
                    scope: own,
                    values: Vec::new(),
                    evaluating: false,
                });
                for (position, (name, _)) in syntax.enumerators.iter().enumerate() {
                    (tables.scopes).declare(own, *name, Entity::Enumerator(id, position));
                }
                Entity::Type(tables.types.intern(TypeKind::Enum(id)))
            })
        });
        let Entity::Type(ty) = entity else {
            return Type::UNKNOWN;
        };
        if !syntax.scoped {
            self.declare_enumerators(ty, scope);
        }
        if let Some(name) = syntax
            .name
            .filter(|&name| !self.belongs_to_library(name, scope))
        {
            self.scopes.declare(scope, name, entity);
        }
        ty
    }

    pub(super) fn declare_enumerators(&mut self, enumeration: Type, scope: ScopeId) {
        let &TypeKind::Enum(id) = self.types.kind(enumeration) else {
            return;
        };
        let syntax = self.entities[id].syntax;
        for (position, (name, _)) in syntax.enumerators.iter().enumerate() {
            (self.scopes).declare(scope, *name, Entity::Enumerator(id, position));
        }
    }

    pub fn enumerator_value(&mut self, id: EnumId, position: usize) -> Option<i128> {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        if !std::mem::replace(&mut self.entities[id].evaluating, true) {
            for (_, written) in &syntax.enumerators {
                let value = match (written, self.entities[id].values.last()) {
                    (Some(expr), _) => self.host.constant_integer(expr, scope),
                    (None, Some(previous)) => previous.map(|previous| previous + 1),
                    (None, None) => Some(0),
                };
                self.entities[id].values.push(value);
            }
        }
        *self.entities[id].values.get(position)?
    }

    /// The underlying type, where the declaration fixes it. A cast to the enumeration converts to it.
    pub fn fixed_underlying_type(&mut self, id: EnumId) -> Option<ast::Builtin> {
        let syntax = self.entities[id].syntax;
        (syntax.scoped || syntax.underlying.is_some()).then_some(())?;
        self.underlying_type(id)
    }

    /// The integer type that holds the enumeration.
    pub fn underlying_type(&mut self, id: EnumId) -> Option<ast::Builtin> {
        let (syntax, scope) = (self.entities[id].syntax, self.entities[id].scope);
        if let Some(written) = &syntax.underlying {
            return self.resolve_type(written, scope).builtin();
        }
        if syntax.scoped {
            return Some(ast::Builtin::Int);
        }
        self.enumerator_value(id, 0);
        let values: Vec<i128> = self.entities[id]
            .values
            .iter()
            .copied()
            .collect::<Option<_>>()?;
        use ast::Builtin::*;
        let fits = |candidate: &ast::Builtin| values.iter().all(|&it| candidate.wrap(it) == it);
        // On Windows the host uses `int` whatever the values, and the device doesn't.
        if self.model.may_change(Changes::Everything) || self.model.is_windows() && !fits(&Int) {
            return None;
        }
        let short = [UnsignedChar, SignedChar, UnsignedShort, Short].into_iter();
        let short = short.filter(|_| self.model.short_enums);
        short
            .chain([UnsignedInt, Int, UnsignedLong, Long])
            .find(fits)
    }
}
