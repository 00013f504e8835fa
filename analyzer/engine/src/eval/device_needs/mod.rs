//! Watches expressions for what a kernel needs of its device, and for the host's device queries.
//! Nothing here runs unless a device is named or an editor asks.

mod doubles;
mod folding;
mod questions;

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::ast::{Builtin, Expr, Initializer, Variable};

use super::Evaluator;
use crate::library::Class;
use crate::machine::value::{Operand, Place};
use crate::sema::types::{Type, Types};

pub(super) fn is_wanted(evaluator: &Evaluator) -> bool {
    (evaluator.options.insights || !evaluator.options.devices.is_empty())
        && evaluator.machine.mode.is_live()
        && !evaluator.machine.mode.constant_required
        && !evaluator.machine.path.dead
}

/// Call it after the expression, and so all its parts, have been evaluated.
pub(super) fn watch<'a>(evaluator: &mut Evaluator<'a>, expr: &'a Expr, operand: &Operand) {
    match &evaluator.machine.command {
        Some(command) if command.is_kernel => {
            doubles::watch(evaluator, expr, operand);
            if let Some(aspect) = aspect_of(&evaluator.sema.types, operand.ty) {
                let site = evaluator.machine.site(expr.span);
                evaluator.launches.contracts.aspects.add(aspect, site);
            }
        }
        None if !evaluator.options.devices.is_empty() => questions::watch(evaluator, expr, operand),
        _ => {}
    }
}

/// A variable that can't change, or a `double`, is as wide as its initializer.
pub(super) fn watch_variable(
    evaluator: &mut Evaluator,
    variable: &Variable,
    ty: Type,
    place: &Place,
) {
    let initializer = match &variable.initializer {
        Some(Initializer::Copy(only)) => only,
        Some(Initializer::Arguments(given)) if let [only] = &given.values[..] => only,
        _ => return,
    };
    if !(evaluator.machine.command.as_ref()).is_some_and(|it| it.is_kernel) {
        return;
    }
    if evaluator.sema.types.is_reference(ty) && matches!(place, Place::Memory(_)) {
        evaluator
            .launches
            .contracts
            .aspects
            .retract(initializer.span);
    }
    if let (&Place::Cell(cell), Some(builtin)) = (place, ty.builtin()) {
        let width = doubles::converted(evaluator, initializer, builtin);
        let log = &mut evaluator.launches.contracts.aspects;
        if ty.is_const() || builtin == Builtin::Double {
            log.variables.insert(cell, width);
        }
        log.defer(cell, initializer.span);
    }
}

/// The aspect that any use of the type needs. DPC++ determines fp16 and atomic64 before it
/// optimises.
fn aspect_of(types: &Types, ty: Type) -> Option<Aspect> {
    let element = types.element(ty);
    match types.library_class(ty)? {
        Class::Number(_) => (types.library_item(ty)?.name == "half").then_some(Aspect::Fp16),
        Class::Vec | Class::Marray => aspect_of(types, element),
        Class::AtomicRef => {
            let is_long = element.builtin().is_some_and(|it| it.bytes() == 8);
            (is_long || types.is_pointer(element)).then_some(Aspect::Atomic64)
        }
        _ => None,
    }
}
