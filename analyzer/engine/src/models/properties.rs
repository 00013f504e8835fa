//! Properties and their lists, as values and as types.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::TemplateArgument;
use syclcheck_graph::*;

use super::{Language, Models};
use crate::library::Class;
use crate::machine::value::{Operand, Shared, Value};
use crate::sema::entities::{Constness, Entity};
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// The argument of `buffer_location<N>`.
    pub(super) fn location_argument(
        &mut self,
        written: &'a [TemplateArgument],
        span: Span,
    ) -> Argument {
        let [only] = written else {
            return Argument::Unknown;
        };
        let scope = self.cpp.scope();
        let (argument, constness) = match self.sema().resolve_argument(only, scope) {
            Argument::Unknown => self.cpp.argument_value(only, self.cpp.scope()),
            known => (known, Constness::Constant),
        };
        let value = match (&argument, constness) {
            (&Argument::Value(_, value), _) => {
                i64::try_from(value).map_or(LocationValue::Unknown, LocationValue::Known)
            }
            (_, Constness::RunTime) => LocationValue::NotConstant,
            _ => LocationValue::Unknown,
        };
        let origin = self.origin_of(only.into());
        let location_use = LocationUse {
            value,
            run_time: false,
            site: self.site(span),
            origin,
        };
        self.graph.properties.locations.push(location_use);
        if argument.value().is_some() {
            argument
        } else {
            Argument::Unknown
        }
    }

    /// The declaration of the first variable that the syntax names.
    fn origin_of(&mut self, node: Node<'a>) -> Option<Span> {
        let mut origin = None;
        node.any(&mut |node| {
            origin = match node {
                Node::Name(name) => {
                    let scope = self.cpp.scope();
                    match self.sema().lookup(name, scope) {
                        Entity::Local(local) => Some(local.span),
                        Entity::Static(id) => Some(self.tables().entities[id].syntax.span),
                        _ => None,
                    }
                }
                _ => None,
            };
            origin.is_some()
        });
        origin
    }

    /// Notes what a written library type says about properties.
    pub fn note_property_type(&mut self, ty: Type, span: Span) {
        let site = self.site(span);
        match self.types().library_class(ty) {
            Some(Class::Property)
                if let PropertyKind::Location(Some(location)) =
                    self.tables().property_of_type(ty) =>
            {
                self.graph.properties.locations.push(LocationUse {
                    value: LocationValue::Known(location),
                    run_time: false,
                    site,
                    origin: None,
                });
            }
            Some(Class::AccessorPropertyList) => {
                let list = self.typed_list(ListKind::Accessor, ty, span);
                self.graph.properties.lists.push(list);
            }
            Some(Class::Annotated) => {
                let list = self.typed_list(
                    ListKind::Experimental,
                    self.types().type_argument(ty, 1),
                    span,
                );
                self.graph
                    .properties
                    .uses
                    .push((list, Owner::Annotated, site));
            }
            _ => {}
        }
    }

    fn typed_list(&self, kind: ListKind, ty: Type, span: Span) -> PropertyList {
        let property = |kind: &PropertyKind| Property {
            kind: kind.clone(),
            site: self.site(span),
        };
        PropertyList {
            kind,
            properties: self
                .tables()
                .list_of_type(ty)
                .properties()
                .iter()
                .map(property)
                .collect(),
            site: self.site(span),
        }
    }

    pub(super) fn construct_property(
        &mut self,
        ty: Type,
        operands: &[Operand],
        span: Span,
    ) -> Value {
        let kind = self.tables().property_of_type(ty);
        let (PropertyKind::UsmLocation(_), [location]) = (&kind, operands) else {
            return Value::Property(kind);
        };
        let number = self
            .cpp
            .integer(location)
            .value()
            .and_then(|number| i64::try_from(number).ok());
        let value = number.map_or(LocationValue::Unknown, LocationValue::Known);
        let location_use = LocationUse {
            value,
            run_time: true,
            site: self.site(span),
            origin: None,
        };
        self.graph.properties.locations.push(location_use);
        Value::Property(PropertyKind::UsmLocation(number))
    }

    pub(super) fn construct_list(
        &mut self,
        class: Class,
        ty: Type,
        operands: &[Operand],
        span: Span,
    ) -> Value {
        let kind = match class {
            Class::PropertyList => ListKind::Plain,
            Class::AccessorPropertyList => ListKind::Accessor,
            _ => ListKind::Experimental,
        };
        let list = match operands {
            [] => self.typed_list(kind, ty, span),
            _ => self.list_from(kind, operands, span),
        };
        self.graph.properties.lists.push(list.clone());
        Value::Properties(Shared(Rc::new(list)))
    }

    pub(super) fn list_from(
        &mut self,
        kind: ListKind,
        operands: &[Operand],
        span: Span,
    ) -> PropertyList {
        let mut properties = Vec::new();
        for operand in operands {
            match self.machine().peek(operand) {
                Value::Properties(inner) => properties.extend(inner.0.properties.iter().cloned()),
                Value::List(inner) => {
                    properties.extend(self.list_from(kind, &inner, span).properties)
                }
                Value::Property(kind) => properties.push(Property {
                    kind,
                    site: self.site(operand.span),
                }),
                _ => properties.push(Property {
                    kind: PropertyKind::Unknown,
                    site: self.site(operand.span),
                }),
            }
        }
        PropertyList {
            kind,
            properties,
            site: self.site(span),
        }
    }

    /// Whether the operand is a property, a list of them, or braces around some.
    pub(super) fn is_properties(&self, operand: &Operand) -> bool {
        match operand.list() {
            Some(elements) => elements.iter().any(|element| self.is_properties(element)),
            None => matches!(
                self.types().library_class(operand.ty),
                Some(
                    Class::Property
                        | Class::PropertyList
                        | Class::AccessorPropertyList
                        | Class::Properties
                )
            ),
        }
    }

    /// The property list among a call's operands, recorded as given to the owner. Bare braces make
    /// a list of kind `braces`.
    pub(super) fn given_properties(
        &mut self,
        operands: &[Operand],
        owner: Owner,
        braces: ListKind,
        span: Span,
    ) -> Option<PropertyList> {
        let operand = operands
            .iter()
            .find(|operand| self.is_properties(operand))?;
        let list = match (
            self.machine().peek(operand),
            self.types().library_class(operand.ty),
        ) {
            (Value::Properties(list), _) => (*list.0).clone(),
            (_, Some(Class::AccessorPropertyList)) => {
                self.typed_list(ListKind::Accessor, operand.ty, operand.span)
            }
            _ => {
                let list = self.list_from(braces, std::slice::from_ref(operand), operand.span);
                self.graph.properties.lists.push(list.clone());
                list
            }
        };
        let entry = (list.clone(), owner, self.site(span));
        self.graph.properties.uses.push(entry);
        Some(list)
    }
}
