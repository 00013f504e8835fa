//! Host tasks, and the variables that they refer to.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::CaptureMode;
use syclcheck_graph::{CommandKind, GroupId, HostTask, RegionId, Site};

use super::command_bodies::Body;
use super::{CallSite, Language, Models};
use crate::machine::value::{ClosureValue, Operand, Value};
use crate::sema::entities::Entity;

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub(super) fn host_task(&mut self, group: GroupId, task: &Operand, site: &CallSite<'a>) {
        let span = site.span;
        if !self.mode.is_live() {
            return;
        }
        let accessors = self.held_by(task).accessors;
        let references = match self.machine().peek(task) {
            Value::Closure(closure) => self.captured_references(&closure, span),
            _ => Vec::new(),
        };
        let takes_interop = self.parameter_count(task.ty) == Some(1);
        let effects = self.run_command(task, Body::HostTask, span, |this, body| {
            let interop = takes_interop
                .then(|| Operand::of_type(this.sema().library("sycl::interop_handle", &[]), span));
            this.call_body(body, interop.as_slice(), site);
        });
        let task = HostTask {
            accessors,
            references,
        };
        self.issue_body(group, CommandKind::HostTask(task), effects, span);
    }

    fn captured_references(&mut self, closure: &ClosureValue, span: Span) -> Vec<(RegionId, Site)> {
        let (lambda, captures) = (
            self.tables().entities[closure.id].syntax,
            self.cpp.capture_list(closure.id),
        );
        let mut references = Vec::new();
        for capture in captures
            .fields
            .iter()
            .filter(|it| it.by_reference && !it.has_initializer)
        {
            let Some(Entity::Local(local)) = self.sema().find(closure.scope, capture.name, false)
            else {
                continue;
            };
            let region = match self
                .place_of(&local)
                .cell()
                .map(|cell| &self.store[cell].value)
            {
                Some(&Value::Container(region)) => Some(region),
                _ => {
                    let place = self.place_of(&local).clone();
                    self.machine().in_memory(&place, span).region()
                }
            };
            let written = (lambda.captures.iter())
                .find(|it| it.name == capture.name && it.mode == CaptureMode::Reference);
            let site = self.site(written.map_or(lambda.introducer, |it| it.span));
            references.extend(region.map(|region| (region, site)));
        }
        references
    }
}
