//! What a function of another library does, as a role for each argument.
//!
//! The built-in tables and `[[functions]]` in syclcheck.toml use the same words, which
//! docs/libraries.md explains.

use smallvec::SmallVec;
use syclcheck_graph::{Action, RegionKind, UsmKind};

use super::{Effect, Item, Kind, at};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain(Effect),
    Queue,
    /// If the argument is omitted, the default queue of dpct and syclcompat is used.
    QueueOrDefault,
    /// The queue becomes that default queue.
    NewDefault,
    /// A device policy of oneDPL, which holds a queue.
    Policy,
    Events,
    To,
    From,
    Pattern,
    Free,
    Bytes,
    Count,
    /// Bytes, or elements of the template argument where there is one.
    Size,
    /// The end of the range that starts at the previous argument.
    End,
    In,
    Out,
    InOut,
    /// Any part of the memory may be read or written, or none.
    Scratch,
    /// The pointee is updated atomically.
    Atomic,
}

const ROLES: &[(&str, Role)] = &[
    ("value", Role::Plain(Effect::Value)),
    ("read", Role::Plain(Effect::Read)),
    ("write", Role::Plain(Effect::Write)),
    ("keep", Role::Plain(Effect::Keep)),
    ("any", Role::Plain(Effect::Any)),
    ("queue", Role::Queue),
    ("queue-or-default", Role::QueueOrDefault),
    ("new-default", Role::NewDefault),
    ("policy", Role::Policy),
    ("events", Role::Events),
    ("to", Role::To),
    ("from", Role::From),
    ("pattern", Role::Pattern),
    ("free", Role::Free),
    ("bytes", Role::Bytes),
    ("count", Role::Count),
    ("size", Role::Size),
    ("end", Role::End),
    ("in", Role::In),
    ("out", Role::Out),
    ("inout", Role::InOut),
    ("scratch", Role::Scratch),
    ("atomic", Role::Atomic),
];

impl Role {
    pub fn is_queue(self) -> bool {
        matches!(self, Role::Queue | Role::QueueOrDefault | Role::Policy)
    }

    pub fn is_length(self) -> bool {
        matches!(self, Role::Bytes | Role::Count | Role::Size | Role::End)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Role::In | Role::Out | Role::InOut | Role::Scratch)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub role: Role,
    /// Set by `+keep`: the function keeps using the argument after it has returned.
    pub is_kept: bool,
    times: Times,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Times {
    Once,
    Optional,
    Any,
}

/// The queues that a library keeps for the whole program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalQueue {
    Default,
    InOrder,
    OutOfOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// The result may point into any of the arguments.
    Unknown,
    /// `void`, or a value that points to none of the program's memory.
    Data,
    Event,
    Memory(RegionKind),
    /// A pointer into the last output, or else into the first input.
    Pointer,
    /// A value of the type of the argument at this position.
    Like(usize),
    Queue(GlobalQueue),
    QueuePointer(GlobalQueue),
    NewInOrderQueuePointer,
    /// An object of a library's class. A policy holds the queue that was given.
    Object(&'static Item),
}

const RESULTS: &[(&str, Gives)] = &[
    ("unknown", Gives::Unknown),
    ("data", Gives::Data),
    ("event", Gives::Event),
    ("device-memory", usm(UsmKind::Device)),
    ("host-memory", usm(UsmKind::Host)),
    ("shared-memory", usm(UsmKind::Shared)),
    ("heap-memory", Gives::Memory(RegionKind::Heap)),
    ("pointer", Gives::Pointer),
    ("like-first", Gives::Like(0)),
    ("like-second", Gives::Like(1)),
    ("queue", Gives::Queue(GlobalQueue::Default)),
    ("in-order-queue", Gives::Queue(GlobalQueue::InOrder)),
    ("out-of-order-queue", Gives::Queue(GlobalQueue::OutOfOrder)),
    ("queue*", Gives::QueuePointer(GlobalQueue::Default)),
    ("in-order-queue*", Gives::QueuePointer(GlobalQueue::InOrder)),
    ("new-in-order-queue*", Gives::NewInOrderQueuePointer),
];

const fn usm(kind: UsmKind) -> Gives {
    Gives::Memory(RegionKind::Usm(kind))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waits {
    Nothing,
    /// Waits for the command that the function submits.
    Command,
    /// Waits for the function's queue, after any command that it submits.
    Queue,
    /// First waits for every queue that a library or a global holds.
    GlobalQueues,
    /// First waits for every command.
    Everything,
}

const WAITS: &[(&str, Waits)] = &[
    ("nothing", Waits::Nothing),
    ("command", Waits::Command),
    ("queue", Waits::Queue),
    ("global-queues", Waits::GlobalQueues),
    ("everything", Waits::Everything),
];

/// The words for one overload: its arguments, what it returns, and what it waits for.
pub type Words<'w> = [&'w str; 3];

pub type Parameters = SmallVec<[Parameter; 16]>;

#[derive(Clone, Debug)]
pub struct Summary {
    parameters: Parameters,
    pub gives: Gives,
    /// Set by `+filled`: the returned memory is initialized.
    pub is_filled: bool,
    pub waits: Waits,
}

fn meaning<T: Copy>(table: &[(&str, T)], word: &str, what: &str) -> Result<T, String> {
    let found = table.iter().find(|(name, _)| *name == word);
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let known = Vec::from_iter(table.iter().map(|(name, _)| *name)).join(", ");
        format!("`{word}` is not {what}; use one of: {known}")
    })
}

impl Parameter {
    fn parse(word: &str) -> Result<Parameter, String> {
        let (word, times) = match (word.strip_suffix("..."), word.strip_suffix('?')) {
            (Some(word), _) => (word, Times::Any),
            (_, Some(word)) => (word, Times::Optional),
            _ => (word, Times::Once),
        };
        let role = word.strip_suffix("+keep");
        Ok(Parameter {
            role: meaning(ROLES, role.unwrap_or(word), "a role of an argument")?,
            is_kept: role.is_some(),
            times,
        })
    }
}

impl Summary {
    /// The error quotes the word that is wrong.
    pub fn parse([arguments, returns, waits]: Words) -> Result<Summary, String> {
        let unmarked = returns.strip_suffix("+filled");
        let returns = unmarked.unwrap_or(returns);
        let class = || {
            let path = syclcheck_front::source::Symbol::from(returns).as_str();
            at(path).filter(|it| matches!(it.kind, Kind::Class(_)))
        };
        let words = arguments.split_ascii_whitespace();
        let summary = Summary {
            parameters: words.map(Parameter::parse).collect::<Result<_, _>>()?,
            gives: match returns.contains("::").then(class).flatten() {
                Some(class) => Gives::Object(class),
                None => meaning(RESULTS, returns, "a result")?,
            },
            is_filled: unmarked.is_some(),
            waits: meaning(WAITS, waits, "a thing to wait for")?,
        };
        summary.fault().map_or(Ok(summary), |it| Err(it.into()))
    }

    /// Why the roles are inconsistent, if they are.
    fn fault(&self) -> Option<&'static str> {
        let count = |is: fn(Role) -> bool| self.parameters.iter().filter(|it| is(it.role)).count();
        let (to, sources) = (
            count(|it| it == Role::To),
            count(|it| matches!(it, Role::From | Role::Pattern)),
        );
        let (lengths, has_data) = (count(Role::is_length), count(Role::is_data) > 0);
        let has_size = lengths > count(|it| it == Role::End);
        let allocates = matches!(self.gives, Gives::Memory(_));
        let actions = [to > 0, has_data, allocates, self.has(Role::Free)];
        let submits = to > 0 || has_data && self.has_queue();
        let is_needed = |it: &&Parameter| {
            it.role.is_length() || matches!(it.role, Role::To | Role::From | Role::Pattern)
        };
        let mut pairs = self.parameters.windows(2);
        let mut after_first = self.parameters.iter().enumerate();
        Some(match () {
            _ if pairs.any(|it| {
                it[0].times == Times::Any
                    || it[0].times != Times::Once && it[1].times == Times::Once
            }) =>
            {
                "only the last arguments may have `?`, and only the very last `...`"
            }
            _ if count(Role::is_queue) > 1 => "only one argument may be the queue",
            _ if lengths > 1 => "only one argument may be `bytes`, `count`, `size` or `end`",
            _ if (self.parameters.iter().filter(is_needed)).any(|it| it.times != Times::Once) => {
                "`to`, `from`, `pattern` and a length can't be optional or repeated"
            }
            _ if (to, sources) != (0, 0) && ((to, sources) != (1, 1) || !has_size) => {
                "a copy or fill needs one `to`, one `from` or `pattern`, and `bytes`, `count` or `size`"
            }
            _ if self.is_filled && !allocates => "only memory can be `+filled`",
            _ if allocates && !has_size => "an allocation needs `bytes`, `count` or `size`",
            _ if actions.iter().filter(|it| **it).count() > 1 => {
                "a function may only do one of these: copy or fill, allocate, free, or use `in` and `out`"
            }
            _ if after_first.any(|(at, it)| {
                it.role == Role::End && (at == 0 || !self.parameters[at - 1].role.is_data())
            }) =>
            {
                "`end` must follow `in`, `out`, `inout` or `scratch`"
            }
            _ if self.waits == Waits::Command && !submits => {
                "it waits for its command, but submits none: that takes `to`, or a queue with `in` or `out`"
            }
            _ if self.waits == Waits::Queue && !self.has_queue() => {
                "it waits for its queue, but no argument is the queue"
            }
            _ => return None,
        })
    }

    pub fn has(&self, role: Role) -> bool {
        self.parameters.iter().any(|it| it.role == role)
    }

    pub fn has_queue(&self) -> bool {
        self.parameters.iter().any(|it| it.role.is_queue())
    }

    /// The kind of command that a call counts as in the census.
    pub fn action(&self) -> Option<Action> {
        [
            (Role::From, Action::Copy),
            (Role::Pattern, Action::Fill),
            (Role::Free, Action::Free),
        ]
        .into_iter()
        .find_map(|(role, action)| self.has(role).then_some(action))
    }

    /// One parameter for each of `count` arguments. None if this overload doesn't take that many.
    pub fn parameters_for(&self, count: usize) -> Option<Parameters> {
        let mut all = Parameters::new();
        for &parameter in &self.parameters {
            let left = count.checked_sub(all.len())?;
            let times = match parameter.times {
                Times::Once => 1,
                Times::Optional => left.min(1),
                Times::Any => left,
            };
            all.extend(std::iter::repeat_n(parameter, times));
        }
        (all.len() == count).then_some(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_described_arity_matches() {
        let summary = Summary::parse(["to from bytes queue?", "event", "nothing"]).unwrap();
        let fits = [2, 3, 4, 5].map(|count| summary.parameters_for(count).is_some());
        assert_eq!(fits, [false, true, true, false]);
    }

    #[test]
    fn roles_that_do_not_fit_together_are_refused() {
        for (words, part) in [
            (["raed", "data", "nothing"], "`raed` is not a role"),
            (["", "nil", "nothing"], "`nil` is not a result"),
            (["", "data", "all"], "`all` is not a thing to wait for"),
            (["value? read", "data", "nothing"], "only the last"),
            (["value... read?", "data", "nothing"], "only the last"),
            (["queue queue", "data", "nothing"], "only one argument"),
            (["to from", "data", "nothing"], "a copy or fill needs"),
            (["to from bytes?", "data", "nothing"], "can't be optional"),
            (["queue", "device-memory", "nothing"], "an allocation needs"),
            (["", "data+filled", "nothing"], "only memory"),
            (["free in", "data", "nothing"], "only do one"),
            (["end in", "data", "nothing"], "`end` must follow"),
            (["in", "data", "command"], "submits none"),
            (["", "data", "queue"], "no argument is the queue"),
        ] {
            let error = Summary::parse(words).unwrap_err();
            assert!(error.contains(part), "{words:?}: {error}");
        }
    }
}
