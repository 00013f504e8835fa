//! Prints the graph as text, for snapshots and for comparing two binaries.
//!
//! Objects are numbered in the order that the runs first mention them, so unreached objects don't
//! appear.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;
use syclcheck_front::source::Span;

use crate::{Part, *};

impl Graph {
    /// `place` formats a source location.
    pub fn dump(&self, place: &dyn Fn(Span) -> String) -> String {
        let mut dump = Dump {
            graph: self,
            place,
            text: String::new(),
            depth: 0,
            numbers: FxHashMap::default(),
            counts: FxHashMap::default(),
        };
        for run in &self.runs {
            dump.block(format!("run {}", run.name), &run.steps);
        }
        dump.text
    }
}

struct Dump<'g> {
    graph: &'g Graph,
    place: &'g dyn Fn(Span) -> String,
    text: String,
    depth: usize,
    /// The printed number of each object, keyed by its id's prefix and its index in the graph.
    numbers: FxHashMap<(&'static str, usize), usize>,
    counts: FxHashMap<&'static str, usize>,
}

impl Dump<'_> {
    fn line(&mut self, text: impl Display) {
        _ = writeln!(self.text, "{:1$}{text}", "", 2 * self.depth);
    }

    fn block(&mut self, head: impl Display, steps: &[Step]) {
        self.line(head);
        self.depth += 1;
        steps.iter().for_each(|step| self.step(step));
        self.depth -= 1;
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Event(Event::Submit(id), _) => self.command(&self.graph[*id]),
            Step::Event(event, site) => {
                let event = self.event(event);
                self.line(format!("{event} at {}", (self.place)(site.span)));
            }
            Step::Branch(branch) => {
                for (position, arm) in branch.arms.iter().enumerate() {
                    self.block(if position == 0 { "either" } else { "or" }, arm);
                }
            }
            Step::Loop(turns) => self.block(format!("loop {}", known(&turns.count)), &turns.body),
            Step::Scope(label, body) => {
                let label = self.number("scope", label.0 as usize).0;
                self.block(label, body);
            }
            Step::Leave(label) => {
                let label = self.number("scope", label.0 as usize).0;
                self.line(format!("leave {label}"));
            }
            Step::Stop => self.line("stop"),
        }
    }

    fn event(&mut self, event: &Event) -> String {
        match event {
            Event::Allocate(id) => format!("allocate {}", self.region(*id)),
            Event::Free(id) => format!("free {}", self.region(*id)),
            Event::Access(access) => self.access(access),
            Event::Escape(Object::Region(id)) => format!("escape {}", self.region(*id)),
            Event::Escape(Object::Buffer(id)) => format!("escape {}", self.buffer(*id)),
            Event::Escape(Object::Accessor(id)) => format!("escape {}", self.accessor(*id)),
            Event::Escape(Object::Queue(id)) => format!("escape {}", self.queue(*id)),
            Event::Escape(Object::Group(id)) => format!("escape {}", self.group(*id)),
            Event::UnknownCall => "unknown call".into(),
            Event::UnseenWork => "unseen work".into(),
            Event::CreateBuffer(id) => format!("create {}", self.buffer(*id)),
            Event::DestroyBuffer(id) => format!("destroy {}", self.buffer(*id)),
            Event::SetWriteBack(id, flag) => {
                format!("write back {} {}", self.buffer(*id), known(flag))
            }
            Event::SetFinalData(id, data) => {
                let data = match data {
                    FinalData::Nowhere => "nowhere".into(),
                    FinalData::Host(view) => self.view(view),
                    FinalData::Unknown => "?".into(),
                };
                format!("final data {} {data}", self.buffer(*id))
            }
            Event::CreateAccessor(id) => format!("create {}", self.accessor(*id)),
            Event::DestroyAccessor(id) => format!("destroy {}", self.accessor(*id)),
            Event::TakePointer(id) => format!("take pointer {}", self.accessor(*id)),
            Event::Note(note) => match **note {
                Note::Annotation(_) => "annotation",
                Note::Asks(..) | Note::Demands(_) => "question",
                Note::Lacks(_) => "missing property",
                Note::Returns(..) => "result",
                Note::Pipe(_) => "pipe",
                Note::MisplacedAtomic { .. } => "misplaced atomic",
                Note::OffsetPointer(_) => "offset pointer",
            }
            .into(),
            Event::Cast(cast) => self.cast(cast),
            Event::Submit(id) => format!("submit {}", self.group(self.graph[*id].group)),
            Event::Wait(Wait::Queue(id)) => format!("wait {}", self.queue(*id)),
            Event::Wait(Wait::Groups(groups)) => {
                format!("wait {}", list(groups, |id| self.group(*id)))
            }
            Event::Wait(Wait::Reachable) => "wait for what is reachable".into(),
            Event::Wait(Wait::Unknown) => "wait ?".into(),
            Event::Failure => "failure".into(),
            Event::Deallocate(call) => {
                format!("deallocate {} by {:?}", self.region(call.region), call.by)
            }
            Event::ReadClock => "read clock".into(),
            Event::Optional(bracket) => format!("optional {bracket:?}"),
        }
    }

    fn command(&mut self, command: &Command) {
        let kind = match &command.kind {
            CommandKind::Kernel(kernel) => format!(
                "kernel {:?} holding {}",
                kernel.launch,
                list(&kernel.accessors, |id| self.accessor(*id))
            ),
            CommandKind::HostTask(_) => "host task".into(),
            CommandKind::Copy { bytes, .. } => format!("copy {}", known(bytes)),
            CommandKind::Fill { bytes, .. } => format!("fill {}", known(bytes)),
            other => format!("{other:?}"),
        };
        let text = format!(
            "submit {} to {}: {kind}, requires {}, after {}{} at {}",
            self.group(command.group),
            known(&command.queue.map(|id| self.queue(id))),
            list(&command.requirements, |id| self.accessor(*id)),
            list(&command.dependencies, |id| self.group(*id)),
            flags([
                (command.unknown_requirements, "unknown-requirements"),
                (command.unknown_dependencies, "unknown-dependencies"),
                (command.unknown_accesses, "unknown-accesses"),
                (command.synchronizes, "synchronizes"),
                (command.earlier.is_some(), "second"),
            ]),
            (self.place)(command.site.span),
        );
        self.line(text);
        for access in &command.accesses {
            let text = self.access(access);
            self.line(format!("  {text} at {}", (self.place)(access.site.span)));
        }
        if let CommandKind::Kernel(kernel) = &command.kind {
            for (cast, site) in &kernel.casts {
                let text = self.cast(cast);
                self.line(format!("  {text} at {}", (self.place)(site.span)));
            }
        }
    }

    fn access(&mut self, access: &Access) -> String {
        let target = match access.target {
            Target::Region(id) => self.region(id),
            Target::Accessor(id) => self.accessor(id),
        };
        let kind = match access.kind {
            AccessKind::Read => "read",
            AccessKind::Write => "write",
            AccessKind::Update => "update",
            AccessKind::Unknown => "use",
        };
        format!(
            "{kind} {target} {}{}{}",
            list(&access.extent, |it| format!("{}..{}", it.start, it.end)),
            String::from_iter(access.member.iter().map(|part| match part {
                Part::Member(position) => format!(".{position}"),
                Part::Element(Some(index)) => format!("[{index}]"),
                Part::Element(None) => "[?]".into(),
            })),
            flags([
                (access.certain, "certain"),
                (access.dense, "dense"),
                (access.through_pointer, "pointer"),
                (access.atomic, "atomic"),
            ])
        )
    }

    fn cast(&mut self, cast: &PointerCast) -> String {
        let space = if cast.to_device { "device" } else { "host" };
        format!("cast {} to {space}", self.region(cast.region))
    }

    fn view(&mut self, view: &HostView) -> String {
        format!("{}+{}", self.region(view.region), known(&view.offset))
    }

    /// The object's printed id, and whether this is its first mention.
    fn number(&mut self, prefix: &'static str, index: usize) -> (String, bool) {
        let count = self.counts.entry(prefix).or_default();
        let number = *self.numbers.entry((prefix, index)).or_insert(*count);
        let is_new = number == *count;
        *count += usize::from(is_new);
        (format!("{prefix}{number}"), is_new)
    }

    /// An object's id. Its first mention also gets a line that describes it.
    fn object(
        &mut self,
        prefix: &'static str,
        index: usize,
        describe: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let (id, is_new) = self.number(prefix, index);
        if is_new {
            let description = describe(self);
            self.line(format!("{id} = {description}"));
        }
        id
    }

    fn group(&mut self, id: GroupId) -> String {
        self.number("group", id.0 as usize).0
    }

    fn region(&mut self, id: RegionId) -> String {
        let region = &self.graph[id];
        self.object("memory", id.0, |_| {
            format!(
                "{} {:?} {} bytes{}",
                known(&region.name),
                region.kind,
                known(&region.bytes),
                flags([
                    (region.initialized, "initialized"),
                    (region.external, "external")
                ])
            )
        })
    }

    fn queue(&mut self, id: QueueId) -> String {
        let queue = &self.graph[id];
        self.object("queue", id.0, |_| {
            let marks = flags([
                (queue.is_default, "default"),
                (queue.is_global, "global"),
                (queue.external, "external"),
            ]);
            format!("in order {}{marks}", known(&queue.in_order))
        })
    }

    fn buffer(&mut self, id: BufferId) -> String {
        let buffer = &self.graph[id];
        self.object("buffer", id.0, |this| {
            let source = match &buffer.source {
                BufferSource::Range => "its own".into(),
                BufferSource::Host { view, form } => {
                    let view = view.as_ref().map(|view| this.view(view));
                    format!("{form:?} {}", known(&view))
                }
                BufferSource::Sub { parent, offset } => {
                    format!("{} from {}", this.buffer(*parent), sizes(offset))
                }
                BufferSource::Reinterpreted { parent } => this.buffer(*parent),
                BufferSource::Unknown => "?".into(),
            };
            format!(
                "{} {} {} on {source}{}",
                known(&buffer.name),
                known(&buffer.element_type),
                sizes(&buffer.range),
                flags([
                    (buffer.use_host_ptr, "use-host-ptr"),
                    (buffer.external, "external")
                ])
            )
        })
    }

    fn accessor(&mut self, id: AccessorId) -> String {
        let accessor = &self.graph[id];
        self.object("accessor", id.0, |this| {
            format!(
                "{} {:?} {} of {} {} from {}, no_init {}",
                known(&accessor.name),
                accessor.kind,
                known(&accessor.mode.map(|mode| format!("{mode:?}"))),
                known(&accessor.buffer.map(|buffer| this.buffer(buffer))),
                sizes(&accessor.range),
                sizes(&accessor.offset),
                known(&accessor.no_init),
            )
        })
    }
}

fn known(value: &Option<impl Display>) -> String {
    value.as_ref().map_or("?".into(), ToString::to_string)
}

fn list<T>(items: &[T], show: impl FnMut(&T) -> String) -> String {
    format!(
        "[{}]",
        items.iter().map(show).collect::<Vec<_>>().join(", ")
    )
}

fn sizes(sizes: &[size::Size]) -> String {
    list(sizes, ToString::to_string)
}

fn flags<const N: usize>(flags: [(bool, &str); N]) -> String {
    let set = flags.into_iter().filter(|(is_set, _)| *is_set);
    set.flat_map(|(_, name)| [" ", name]).collect()
}
