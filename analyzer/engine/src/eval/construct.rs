//! Constructs objects, by their constructors or as aggregates.

use crate::sema::deduce::Match;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::TypeExpr;
use syclcheck_graph::size::Size;
use syclcheck_graph::{Event, RegionKind};

use super::Evaluator;
use super::instantiation::implicit;
use super::unlisted::hidden_calls;
use crate::ledger::Metered;
use crate::machine::value::{CellId, Form, Operand, Place, Value};
use crate::models::CallSite;
use crate::sema::overload::Resolution;
use crate::sema::types::{Type, TypeKind};

/// Types of the system's headers that have no constructor to run.
const C_STRUCTS: &[&str] = &[
    "timeval", "timespec", "timezone", "tm", "tms", "rusage", "stat",
];

impl<'a> Evaluator<'a> {
    /// The type and value of an object of a written type. Without operands it is default-initialised.
    pub(super) fn initial_value(
        &mut self,
        written: &'a TypeExpr,
        operands: Option<&[Operand]>,
        site: &CallSite<'a>,
    ) -> (Type, Value) {
        let mut site = *site;
        if let TypeExpr::Named(name) = written.without_const_reference() {
            site.template_arguments = name.last_arguments().unwrap_or_default();
            let entity = self.lookup(name);
            if let Some(template) = self.sema.bare_template(&entity, name) {
                let (ty, value) =
                    self.construct_deduced(template, operands.unwrap_or_default(), &site);
                return (ty.const_if(matches!(written, TypeExpr::Const(_))), value);
            }
        }
        let ty = match (self.resolve_type(written), written, operands) {
            (ty, TypeExpr::Array(_, None), Some(operands)) => self.with_length_of(ty, operands),
            (ty, ..) => ty,
        };
        let is_c_struct = matches!(written, TypeExpr::Named(name) | TypeExpr::Elaborated(name)
            if C_STRUCTS.contains(&name.last().as_str()))
            && !self.sema.is_scalar(ty)
            && self.sema().body_of(ty).is_none();
        let value = match (operands, written, self.sema.types.kind(ty)) {
            (None, TypeExpr::Array(_, Some(length)), TypeKind::Array(_, None)) => {
                let length = self.evaluate(length);
                let length = self.integer(&length);
                let element = self.sema.types.element(ty);
                Value::Container(self.models().new_elements(
                    RegionKind::Variable,
                    element,
                    length,
                    None,
                    site.span,
                ))
            }
            (None, ..) if is_c_struct => Value::Unknown,
            (None, ..) => self.default_value(ty, site.span),
            (Some(operands), ..) => self.construct(ty, operands, &site),
        };
        (ty, value)
    }

    /// The type of `T name[] = {operands}`.
    fn with_length_of(&mut self, array: Type, operands: &[Operand]) -> Type {
        let element = self.sema.types.element(array);
        if let [text] = operands
            && matches!(self.sema.types.kind(text.ty), TypeKind::Array(..))
            && element.builtin().is_some()
        {
            return text.ty.without_const().const_if(array.is_const());
        }
        let is_whole = |it: &Operand| it.list().is_some() || !self.sema.is_scalar(it.ty);
        let one_each = self.sema.is_scalar(element) || operands.iter().all(is_whole);
        self.sema
            .types
            .array(element, one_each.then_some(operands.len() as u64))
    }

    pub fn default_value(&mut self, ty: Type, span: Span) -> Value {
        match self.sema.types.kind(ty) {
            _ if self.sema.is_scalar(ty) => Value::Uninitialized,
            _ if self.sema.types.is_any_array(ty) => self.construct_array(ty, None, span),
            TypeKind::Class(_) => self.construct_class(ty, None, &CallSite::at(span)),
            _ => self.construct(ty, &[], &CallSite::at(span)),
        }
    }

    pub(super) fn judge_construction(&mut self, ty: Type, operands: &[Operand]) {
        if self.sema.is_watching() {
            let scope = self.scope;
            let verdict = self.sema().construction_validity(ty, operands, scope);
            self.sema.judge(verdict);
        }
    }

    pub fn construct_temporary(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        if let ([only], true) = (operands, self.sema.types.is_reference(ty)) {
            return self.cast(only.clone(), ty, site.span);
        }
        let value = self.construct(ty, operands, site);
        let own_type = self.sema.as_prvalue(ty);
        self.machine().temporary(own_type, value, site.span)
    }

    /// `T(operands)` or `T{operands}`.
    pub fn construct(&mut self, ty: Type, operands: &[Operand], site: &CallSite<'a>) -> Value {
        let mode = self.machine.mode;
        match (self.sema.types.kind(ty), operands) {
            // A string literal has no modelled memory that the array could copy.
            (TypeKind::Array(..), [text])
                if text.form == Form::Value(Value::Empty)
                    && mode.is_live()
                    && !mode.constant_required =>
            {
                self.construct_array(ty, Some(operands), site.span)
            }
            (_, [only]) if only.ty.unqualified() == ty.unqualified() && !ty.is_unknown() => {
                self.take(only)
            }
            (TypeKind::Pointer(_) | TypeKind::Null, []) => Value::Null,
            (TypeKind::Builtin(builtin), []) if builtin.is_float() => Value::Float(0.0),
            (_, []) if self.sema.is_scalar(ty) => Value::number(0),
            (_, [only]) if self.sema.is_scalar(ty) || self.sema.types.is_reference(ty) => {
                self.convert(only, ty)
            }
            (TypeKind::Array(..), _) => self.construct_array(ty, Some(operands), site.span),
            (TypeKind::Class(_), _) => self.construct_class(ty, Some(operands), site),
            (TypeKind::Library(..), _) => {
                implicit::note_wrapped_callable(self, ty, operands);
                let name = self.sema.types.library_item(ty).map_or("", |it| it.name);
                hidden_calls::note_members(self, name, &[], operands, site.span);
                self.models().construct_library(ty, operands, site)
            }
            _ => {
                if self.is_host_construction(operands) {
                    self.models().decline("", operands, site.span);
                } else {
                    self.machine.emit(Event::UnseenWork, site.span);
                    self.note_handed_over(operands, site.span);
                    self.unknown_call("", operands, ty, site.span);
                }
                Value::Unknown
            }
        }
    }

    fn construct_class(
        &mut self,
        ty: Type,
        operands: Option<&[Operand]>,
        site: &CallSite<'a>,
    ) -> Value {
        let record = self.machine().blank_record(ty, Value::Uninitialized);
        let cell = self.machine().object_cell(ty.unqualified(), record);
        self.deeper(site.span, (), |this| {
            this.construct_in(cell, operands, site)
        });
        self.machine.store[cell].value.clone()
    }

    /// Constructs in a cell that already holds a blank record, so that `this` points to the final
    /// object.
    pub(super) fn construct_in(
        &mut self,
        cell: CellId,
        operands: Option<&[Operand]>,
        site: &CallSite<'a>,
    ) {
        let (ty, given) = (self.machine.store[cell].ty, operands.unwrap_or_default());
        let Some(body) = self.sema().body_of(ty) else {
            self.unknown_call("", given, ty, site.span);
            return self.machine.store.set(cell, Value::Unknown);
        };
        implicit::note_construction(self, ty);
        let object = Operand::place(ty, Place::Cell(cell), site.span);
        if let [only] = given
            && self.sema().base_path(only.ty, ty).is_some()
            && self.sema().copy_constructors(&body).is_empty()
        {
            let source = self.bind_reference(only, ty);
            let copy = self.take(&Operand::place(ty, source, only.span));
            return self.machine.store.set(cell, copy);
        }
        let as_list = [Operand::value(
            Type::UNKNOWN,
            Value::List(given.into()),
            site.span,
        )];
        let of_lists = match site.is_braced && !given.is_empty() {
            true => self.sema().list_constructors(&body),
            false => Vec::new(),
        };
        let (resolution, given) = match self
            .sema()
            .resolve_overload(&of_lists, None, None, &as_list)
        {
            Resolution::NoneViable => (
                self.sema()
                    .resolve_overload(&body.constructors, None, None, given),
                given,
            ),
            of_list => (of_list, &as_list[..]),
        };
        match resolution {
            Resolution::NoneViable if body.inherits_constructors && !given.is_empty() => {
                let bases = self.sema().constructor_bases(&body);
                let scope = self.scope;
                let takes_them = |&position: &usize| {
                    bases.len() == 1
                        || self
                            .sema()
                            .construction_validity(body.bases[position], given, scope)
                            != Match::No
                };
                let chosen = bases.iter().copied().find(takes_them).unwrap_or(0);
                self.initialize_parts(cell, &mut |this, position, part| {
                    (position == chosen)
                        .then(|| this.construct_part(part, Some(given), site))
                        .is_some()
                });
            }
            Resolution::NoneViable
                if body.constructors.is_empty()
                    || given.is_empty()
                    || self.sema.is_aggregate(&body) =>
            {
                self.initialize_aggregate(cell, &body, operands, site);
            }
            resolution => drop(self.call_resolved(
                resolution,
                Default::default(),
                Some(&object),
                given,
                &site.without_dispatch(),
            )),
        }
    }

    pub(super) fn copy_by_constructor(&mut self, source: &Operand) -> Option<Value> {
        let body = self.sema().body_of(source.ty)?;
        let constructors = self.sema().copy_constructors(&body);
        let operands = std::slice::from_ref(source);
        let resolution = match self
            .sema()
            .resolve_overload(&constructors, None, None, operands)
        {
            Resolution::NoneViable => return None,
            other => other,
        };
        let record = self.machine().blank_record(source.ty, Value::Uninitialized);
        let cell = self.machine().object_cell(source.ty.unqualified(), record);
        let object = Operand::place(source.ty.unqualified(), Place::Cell(cell), source.span);
        self.call_resolved(
            resolution,
            Default::default(),
            Some(&object),
            operands,
            &CallSite::at(source.span).without_dispatch(),
        );
        Some(self.machine.store[cell].value.clone())
    }

    pub fn construct_array(&mut self, ty: Type, operands: Option<&[Operand]>, span: Span) -> Value {
        let length = match self.sema.types.kind(ty) {
            TypeKind::Array(_, length) => length.map(Size::from),
            _ => self
                .sema
                .types
                .value_argument(ty, 1)
                .map(|length| Size::constant(length.into())),
        };
        let element = self.sema.types.element(ty);
        Value::Container(self.models().new_elements(
            RegionKind::Variable,
            element,
            length.unwrap_or_else(Size::unknown_count),
            operands,
            span,
        ))
    }
}
