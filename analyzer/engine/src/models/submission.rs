//! A command group, from its function's call to its command's start.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_graph::{
    AccessKind, Command, CommandId, CommandKind, Event, GroupId, QueueId, Step, Target,
};

use super::{Language, Models, Throws};
use crate::machine::State;
use crate::machine::value::{Operand, Place, Value};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    /// Creates a command of the group, with all that the handler has gathered.
    pub(super) fn new_command(&mut self, group: GroupId, kind: CommandKind, span: Span) -> Command {
        let (requirements, unknown_requirements) = self.requirements(group);
        let state = self.group(group);
        let (dependencies, earlier) = (self.dependencies(group), self.issued(group));
        let inherited = earlier
            .iter()
            .flat_map(|&earlier| &self.graph[earlier].requirements);
        Command {
            site: self.site(span),
            submission: None,
            kind,
            group,
            queue: state.queue,
            requirements: inherited.chain(requirements.iter()).copied().collect(),
            unknown_dependencies: dependencies.is_none(),
            dependencies: dependencies.unwrap_or_default(),
            unknown_requirements: unknown_requirements
                || self.store[state.issued].value == Value::Unknown,
            earlier,
            accesses: Vec::new(),
            unknown_accesses: false,
            synchronizes: false,
        }
    }

    pub(super) fn issue(&mut self, mut command: Command) {
        self.defer_if_recorded(&mut command);
        let (id, group, span) = (
            CommandId(self.graph.commands.len()),
            command.group,
            command.site.span,
        );
        for access in command
            .accesses
            .iter()
            .filter(|access| access.kind != AccessKind::Read)
        {
            if let Target::Region(region) = access.target {
                self.machine().make_volatile(region, span);
            }
        }
        let requirements = self.group(group).requirements;
        self.store.set(
            requirements,
            Value::Requirements(Rc::default(), command.unknown_requirements),
        );
        let (issued, dependencies) = (self.group(group).issued, self.group(group).dependencies);
        self.store.set(dependencies, Value::Event(Rc::default()));
        self.store.set(issued, Value::number(id.0 as i128));
        self.graph.commands.push(command);
        self.emit(Event::Submit(id), span);
    }

    /// Runs a command group function, and returns its event.
    pub(super) fn submit(
        &mut self,
        queue: Option<QueueId>,
        span: Span,
        run: impl FnOnce(&mut Self, GroupId, &Operand),
    ) -> Operand {
        let (group, handler) = (
            self.open_group(queue),
            self.sema().library("sycl::handler", &[]),
        );
        let handler = Operand::place(
            handler,
            Place::Cell(self.store.add(handler, Value::Handler(group))),
            span,
        );
        self.cpp.may_throw(Throws::OnFailure, span);
        let (first_step, first_command) = (self.steps.len(), self.graph.commands.len());
        self.full_expression(span, |this| run(this, group, &handler));
        let (_, is_open) = self.requirements(group);
        if self.store[self.group(group).issued].value == Value::Null {
            let mut command = self.new_command(
                group,
                if is_open {
                    CommandKind::Unknown
                } else {
                    CommandKind::Nothing
                },
                span,
            );
            command.unknown_accesses = is_open;
            self.issue(command);
        } else {
            self.add_late_requirements(group, first_command, span);
            self.start_after_function(group, first_step, first_command);
            let commands = self.graph.commands[first_command..].iter_mut();
            (commands.filter(|it| it.group == group)).for_each(|it| it.submission = Some(span));
        }
        Operand::value(
            self.sema().library("sycl::event", &[]),
            Value::Event(Rc::new([group])),
            span,
        )
    }

    /// `depends_on` and `require` apply even if they follow the command in the group's function.
    fn add_late_requirements(&mut self, group: GroupId, first_command: usize, span: Span) {
        let (accessors, is_open) = self.requirements(group);
        let dependencies = self.dependencies(group);
        if let Some(id) = self.issued(group) {
            let command = &mut self.graph.commands[id.0];
            let new = accessors
                .iter()
                .filter(|it| !command.requirements.contains(it));
            command.requirements.extend(Vec::from_iter(new.copied()));
            command.unknown_requirements |= is_open;
            command.unknown_dependencies |= dependencies.is_none();
            return command
                .dependencies
                .extend(dependencies.unwrap_or_default());
        }
        // It is unknown which of the commands they apply to.
        for command in self.graph.commands[first_command..]
            .iter_mut()
            .filter(|it| it.group == group)
        {
            command.unknown_requirements |= !accessors.is_empty();
            command.unknown_dependencies |= dependencies.as_ref().is_none_or(|it| !it.is_empty());
        }
        for &accessor in accessors.iter() {
            self.machine().escape(&Value::Accessor(accessor), span);
        }
    }

    /// Moves the `Submit` after the host's work in the group's function, since the command starts
    /// only when that has returned.
    fn start_after_function(&mut self, group: GroupId, first_step: usize, first_command: usize) {
        let State { steps, graph, .. } = &mut **self;
        let steps = steps.get_mut(first_step..).unwrap_or_default();
        let submits =
            |event: &Event| matches!(event, &Event::Submit(id) if graph[id].group == group);
        let is_host_work = |event: &Event| {
            matches!(
                event,
                Event::Access(_) | Event::Wait(_) | Event::CreateAccessor(_)
            )
        };
        let Some(submit) = steps.iter().position(|it| has_event(it, &submits)) else {
            return;
        };
        let Some(last) = steps[submit + 1..]
            .iter()
            .rposition(|it| has_event(it, &is_host_work))
        else {
            return;
        };
        if matches!(steps[submit], Step::Event(..))
            && !steps[submit..]
                .iter()
                .any(|it| matches!(it, Step::Leave(_)))
        {
            return steps[submit..=submit + 1 + last].rotate_left(1);
        }
        for command in graph.commands[first_command..]
            .iter_mut()
            .filter(|it| it.group == group)
        {
            command.synchronizes = true;
        }
    }

    fn dependencies(&self, group: GroupId) -> Option<Vec<GroupId>> {
        match &self.store[self.group(group).dependencies].value {
            Value::Event(groups) => Some(groups.to_vec()),
            _ => None,
        }
    }

    /// The command that the group has issued on every path here.
    fn issued(&self, group: GroupId) -> Option<CommandId> {
        match &self.store[self.group(group).issued].value {
            Value::Integer(number) => number.value().map(|number| CommandId(number as usize)),
            _ => None,
        }
    }
}

fn has_event(step: &Step, wanted: &impl Fn(&Event) -> bool) -> bool {
    let any = |steps: &[Step]| steps.iter().any(|it| has_event(it, wanted));
    match step {
        Step::Event(event, _) => wanted(event),
        Step::Branch(branch) => branch.arms.iter().any(|arm| any(arm)),
        Step::Loop(turns) => any(&turns.body),
        Step::Scope(_, steps) => any(steps),
        Step::Leave(_) | Step::Stop => false,
    }
}
