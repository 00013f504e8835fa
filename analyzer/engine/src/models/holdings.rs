//! The accessors and pointers that a kernel or host task captures.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
use syclcheck_graph::{AccessorId, Kernel, Launch, RegionId};

use super::contracts::HeldPointer;
use super::{HostFacts, Language, Models};
use crate::ledger::Metered;
use crate::machine::value::{Operand, Place, Value};
use crate::sema::entities::{ClassBody, ClosureId};
use crate::sema::types::{Argument, Type};

#[derive(Default)]
pub struct Holdings {
    pub accessors: Vec<AccessorId>,
    pub pointers: Vec<(String, RegionId)>,
    /// Includes annotated pointers, and pointers whose target is unknown.
    pub pointer_cells: Vec<HeldPointer>,
    pub facts: HostFacts,
}

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn held_by(&mut self, body: &Operand) -> Holdings {
        let (mut holdings, value) = (Holdings::default(), self.machine().peek(body));
        self.gather(&value, body.ty, "", &mut holdings, body.span);
        holdings
    }

    /// `path` is spelled as in the sidecar.
    fn gather(&mut self, value: &Value, ty: Type, path: &str, holdings: &mut Holdings, span: Span) {
        let below = |name: &str| {
            if path.is_empty() {
                name.to_owned()
            } else {
                format!("{path}.{name}")
            }
        };
        let parts: Vec<(String, Place)> = match value {
            &Value::Accessor(id) => {
                holdings.accessors.push(id);
                let offset = &self.graph[id].offset;
                return holdings.facts.note_offset(
                    path,
                    (!offset.is_empty() && offset.iter().all(|at| at.is_zero())).then_some(true),
                );
            }
            Value::Pointer(place) | Value::View(place, _) => {
                // From here on, a kernel's use of the variable is an event.
                let region = self.machine().in_memory(place, span).region();
                if self.types().is_pointer(ty) {
                    holdings
                        .pointers
                        .extend(region.map(|region| (path.to_owned(), region)));
                }
                return holdings
                    .facts
                    .note_allocation(path, region.map(|region| self.graph[region].kind));
            }
            Value::Closure(closure) => {
                let this = closure
                    .this
                    .iter()
                    .filter(|_| self.uses_this(closure.id))
                    .filter_map(Operand::as_place)
                    .collect::<Vec<_>>();
                if !closure.owns_this {
                    this.iter()
                        .for_each(|place| drop(self.machine().in_memory(place, span)));
                }
                let copies = closure
                    .copies
                    .iter()
                    .map(|(name, local)| (below(name), self.place_of(local).clone()));
                copies
                    .chain(
                        this.into_iter()
                            .filter(|_| closure.owns_this)
                            .map(|place| (below("this"), place)),
                    )
                    .collect()
            }
            Value::Record(cells) => {
                let names = self.part_names(ty);
                let name = |position: usize| {
                    below(names.get(position).map_or("_base", |name| name.as_str()))
                };
                cells
                    .iter()
                    .enumerate()
                    .map(|(position, &cell)| (name(position), Place::Cell(cell)))
                    .collect()
            }
            &Value::Container(region)
                if let element = self.regions[region.0].element
                    && !self.sema().is_plain_data(element) =>
            {
                let cells = self.tracked_elements(region).unwrap_or_default();
                cells
                    .iter()
                    .enumerate()
                    .map(|(position, &cell)| (format!("{path}[{position}]"), Place::Cell(cell)))
                    .collect()
            }
            // The runtime keeps a host task's copy for a time that the graph can't show.
            &Value::Owner(region) if self.regions[region.0].deleter.is_some() => {
                return self.machine().escape(value, span);
            }
            &Value::Wrapped(cell) => vec![(path.to_owned(), Place::Cell(cell))],
            _ => Vec::new(),
        };
        for (path, cell) in parts
            .into_iter()
            .filter_map(|(path, place)| Some((path, place.cell()?)))
        {
            let ty = self.store[cell].ty;
            if self.tables().points(ty) && !self.types().is_any_array(ty) {
                holdings.pointer_cells.push((path.clone(), cell));
            }
            if !self.sema().is_plain_data(ty) {
                let value = self.machine().cell_value(cell, span);
                self.deeper(span, (), |this| {
                    this.gather(&value, ty, &path, holdings, span)
                });
            }
        }
    }

    fn uses_this(&mut self, id: ClosureId) -> bool {
        self.cpp
            .capture_list(id)
            .fields
            .iter()
            .any(|capture| capture.name == "this")
    }

    fn part_names(&mut self, ty: Type) -> Vec<Symbol> {
        let names = |body: Rc<ClassBody>| {
            body.bases
                .iter()
                .map(|_| Symbol::from("_base"))
                .chain(body.fields.iter().map(|field| field.name))
                .collect()
        };
        self.sema().body_of(ty).map(names).unwrap_or_default()
    }

    pub(super) fn describe_kernel(
        &mut self,
        kernel: &Operand,
        holdings: Holdings,
        launch: Launch,
        name: Option<&Argument>,
    ) -> Kernel {
        let span = self.sema().kernel_span(kernel.ty).unwrap_or(kernel.span);
        Kernel {
            name: self.tables().kernel_name(kernel.ty, name.map(Argument::ty)),
            site: self.site(span),
            launch,
            range: None,
            range_span: Default::default(),
            wrong_index: None,
            expects_bad_range: self.cpp.expects_bad_range(),
            required_work_group: Vec::new(),
            required_sub_group: None,
            bounded_uses: Vec::new(),
            accessors: holdings.accessors,
            pointers: holdings.pointers,
            bad_captures: self.bad_captures(kernel.ty),
            casts: Vec::new(),
            has_reduction: false,
            contract: Box::default(),
            may_use_host_memory: self.cpp.launches().may_use_host_memory,
        }
    }
}
