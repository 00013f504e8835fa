//! The symbol of a free function's kernel: the function's own, with a prefix on its first name.

use super::term::Term;
use super::{Namer, writer};
use crate::sema::entities::{Callee, InstanceId};

const PREFIX: &str = "__sycl_kernel_";

impl Namer<'_, '_> {
    pub fn free_function_symbol(&mut self, instance: InstanceId) -> Option<String> {
        let sema = self.evaluator.sema();
        let Callee::Function(id) = sema.entities[instance].callee else {
            return None;
        };
        let function = sema.entities[id];
        let is_unspecified =
            function.is_specialization() && sema.entities[instance].arguments.is_empty();
        if sema.model.is_windows() || sema.has_vague_arguments(instance) || is_unspecified {
            return None;
        }
        self.steps = 0;
        if self.has_c_linkage(function)? {
            return Some(format!("{PREFIX}{}", function.syntax.name.last()));
        }
        self.evaluator.declared_result(instance);
        let entity = writer::spell(&[Term::Entity(self.function(instance)?)]);
        let own = entity.strip_prefix('L')?.strip_suffix('E')?;
        let (before, rest) = own.split_at(own.find(|it: char| it.is_ascii_digit())?);
        let (length, name) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        let length = length.parse::<usize>().ok()? + PREFIX.len();
        Some(format!("{before}{length}{PREFIX}{name}"))
    }
}
