//! The iteration space of a launch.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::size::{Formula, Size, Variable, VariableKind};
use syclcheck_graph::*;

use super::indices::zeros;
use super::{Language, Models};
use crate::library::Class;
use crate::machine::View;
use crate::machine::value::{NdRange, Operand, Value, WorkItem};
use crate::sema::types::Type;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn launch_range(
        &mut self,
        method: &str,
        kernel: Type,
        operands: &[&Operand],
    ) -> (Launch, Option<NdRange>) {
        let Some(first) = operands.first().filter(|_| method != "single_task") else {
            return (Launch::SingleTask, None);
        };
        let parameter = self.parameter_type(kernel, false).unwrap_or(Type::UNKNOWN);
        let is_grouped = |ty| {
            matches!(
                self.types().library_class(ty),
                Some(Class::NdRange | Class::NdItem)
            )
        };
        let launch = match method == "parallel_for_work_group"
            || is_grouped(first.ty)
            || is_grouped(parameter)
        {
            true => Launch::WorkGroups,
            false if self.dimensions_given(first) == 0 && parameter.is_unknown() => Launch::Unknown,
            false => Launch::Range,
        };
        let dimensions = self
            .dimensions_of(first.ty)
            .or(self.dimensions_of(parameter))
            .unwrap_or_else(|| self.dimensions_given(first));
        let Some(unknown) = self.unknown_index(dimensions) else {
            return (launch, None);
        };
        let second = operands
            .get(1)
            .filter(|it| it.list().is_some() || self.dimensions_of(it.ty).is_some());
        let range = match (self.machine().peek(first), first.list()) {
            (Value::NdRange(range), _) => NdRange::clone(&range),
            (_, Some([global, local]))
                if launch == Launch::WorkGroups && method == "parallel_for" =>
            {
                NdRange {
                    global: self.sizes(global, dimensions),
                    local: self.sizes(local, dimensions),
                    offset: zeros(dimensions),
                }
            }
            _ if launch == Launch::WorkGroups => NdRange {
                global: unknown,
                local: self.unknown_index(dimensions).unwrap_or_default(),
                offset: zeros(dimensions),
            },
            _ => {
                let offset = second.map_or_else(
                    || zeros(dimensions),
                    |offset| self.sizes(offset, dimensions),
                );
                NdRange {
                    global: self.sizes(first, dimensions),
                    local: unknown,
                    offset,
                }
            }
        };
        (launch, Some(range))
    }

    /// "id" or "item", if the kernel takes that class although the launch passes an `nd_item`.
    pub(super) fn wrong_index(
        &mut self,
        kernel: Type,
        operands: &[&Operand],
    ) -> Option<&'static str> {
        let space = self.types().library_class(operands.first()?.ty);
        (space == Some(Class::NdRange) && self.call_signatures(kernel).len() == 1).then_some(())?;
        let parameter = self.parameter_type(kernel, false)?;
        match self.types().library_class(parameter)? {
            Class::Id => Some("id"),
            Class::Item => Some("item"),
            _ => None,
        }
    }

    /// The kernel's first argument, with a variable for each index.
    pub(super) fn work_item(
        &mut self,
        launch: Launch,
        method: &str,
        range: Option<NdRange>,
        span: Span,
    ) -> Option<Operand> {
        let path = match launch {
            Launch::SingleTask => return None,
            Launch::Unknown => return Some(Operand::unknown(span)),
            Launch::Range => "sycl::item",
            Launch::WorkGroups if method == "parallel_for" => "sycl::nd_item",
            Launch::WorkGroups => "sycl::group",
        };
        let Some(range) = range else {
            return Some(Operand::of_type(self.sema().dimensioned(path, 0), span));
        };
        let groups = match launch {
            Launch::WorkGroups => range.groups(),
            _ => Rc::default(),
        };
        let fresh = |counts: &[Size]| {
            Vec::from_iter(
                counts
                    .iter()
                    .map(|_| Variable::fresh(VariableKind::Iteration)),
            )
        };
        let (mut global, group, local) = (fresh(&range.global), fresh(&groups), fresh(&groups));
        for (dimension, (group, local)) in group.iter().zip(&local).enumerate() {
            let first = &Size::from(group.clone()) * &range.local[dimension];
            let formula = Formula::Same(&first + &Size::from(local.clone()));
            global[dimension] = global[dimension].clone().with_formula(formula);
        }
        let mut indices = |variables: Vec<Variable>, counts: &[Size], view| -> Rc<[Size]> {
            let index = |(variable, count): (Variable, &Size)| {
                self.path.iterate(variable.clone(), count.clone(), view);
                if variable.formula().is_none() {
                    self.restrict(Condition::Turn(variable.clone(), count.clone().into()));
                }
                Size::from(variable)
            };
            variables.into_iter().zip(counts).map(index).collect()
        };
        let global_id = indices(global, &range.global, View::Global)
            .iter()
            .zip(range.offset.iter())
            .map(|(at, offset)| at + offset)
            .collect();
        let (group_id, local_id) = (
            indices(group, &groups, View::Grouped),
            indices(local, &range.local, View::Grouped),
        );
        let ty = self.sema().dimensioned(path, range.global.len());
        Some(Operand::value(
            ty,
            Value::WorkItem(Rc::new(WorkItem {
                range,
                global_id,
                local_id,
                group_id,
                groups,
            })),
            span,
        ))
    }
}
