//! This rule is checked when the units' reports are merged, since one unit may check a command that
//! another can't.

use syclcheck_graph::{Action, CommandPlace, Obstacle, ObstacleKind};

use super::{Group, Level, Manual, Rule};
use crate::{Diagnostic, Label};

pub static RULE: Rule = Rule::new(
    "unchecked-command",
    Group::Coverage,
    Level::Off,
    "A kernel launch, or a USM copy, fill or `free`, was not checked.",
    MANUAL,
    |_| Vec::new(),
);

/// The words for an obstacle.
pub struct Explanation {
    /// Names the header or function responsible, and must fit every command that has this cause.
    pub cause: String,
    pub cure: &'static str,
    label: &'static str,
}

impl Explanation {
    pub fn of(obstacle: &Obstacle) -> Explanation {
        use ObstacleKind::*;
        let subject = &obstacle.subject;
        let (cause, cure, label) = match obstacle.kind {
            MissingHeader => (
                &*format!("the header `{subject}` was not found"),
                "build the header first if it is generated, or give its folder with `-I`",
                "the header is included here",
            ),
            ErrorDirective => (
                "an `#error` is reached",
                "give the build's macros with `-D`, or its compile database with `-p`",
                "the `#error`",
            ),
            UnknownReceiver => (
                "the type of the queue or handler is not known",
                "describe the function that returns it under `[[functions]]` in syclcheck.toml",
                "",
            ),
            UnknownKernel => (
                "the kernel's code is not known",
                "launch a lambda or a function object, and instantiate a template that takes one",
                "",
            ),
            UnseenCall => (
                match subject.is_empty() {
                    true => "the kernel calls code that is not known",
                    false => &*format!("the kernel calls `{subject}`, whose body is not followed"),
                },
                "check the file that defines the function too, \
                 or describe it under `[[functions]]` in syclcheck.toml",
                "the call",
            ),
            LongKernel => (
                "the kernel's body takes more steps than its budget",
                "describe its largest helpers under `[[functions]]` in syclcheck.toml",
                "the budget ends here",
            ),
            NotUnderstood => (
                "code could not be parsed or followed",
                "see the reason with `--verbose`, and rewrite that code",
                "this code",
            ),
            UnknownMemory => (
                "a pointer or accessor can't be traced to its memory",
                "pass it as an argument or a member, \
                 or describe the function that it comes from under `[[functions]]` in syclcheck.toml",
                "it is unknown from here on",
            ),
            UnknownQueue => (
                "the queue can't be traced to its construction or to a parameter",
                "pass it as an argument or a member, \
                 or describe the function that it comes from under `[[functions]]` in syclcheck.toml",
                "",
            ),
            Recorded => (
                "a `command_graph` may record the command, so when it runs is not known",
                "check a build that submits the commands directly",
                "",
            ),
            SpentBudget => (
                "a budget is spent before a run reaches the command",
                "split the file, or describe its largest helpers under `[[functions]]` in syclcheck.toml",
                "the budget ends here",
            ),
            Untaken => (
                "no run takes the branch, or calls the lambda, that holds the command",
                "check the build or the caller that takes it too, or remove it",
                "",
            ),
            Uncalled => (
                "no run calls the function that holds the command",
                "check a file that calls or instantiates it too, or remove it",
                "",
            ),
        };
        let cause = cause.into();
        Explanation { cause, cure, label }
    }
}

/// None for a command that is checked.
pub fn diagnostic(place: &CommandPlace) -> Option<Diagnostic> {
    let obstacle = place.verdict.obstacle()?;
    let Explanation { cause, cure, label } = Explanation::of(obstacle);
    let command = match place.action {
        Action::Launch => "launch",
        Action::Copy => "copy",
        Action::Fill => "fill",
        Action::Free => "`free`",
    };
    let subject = match (obstacle.kind, &*obstacle.subject) {
        (_, "") => String::new(),
        (ObstacleKind::UnknownMemory | ObstacleKind::Uncalled, name) => format!(" (`{name}`)"),
        _ => String::new(),
    };
    let elsewhere = (obstacle.span).filter(|&it| it != place.span && it.start < it.end);
    Some(Diagnostic {
        rule: RULE.name,
        message: format!("this {command} is not checked: {cause}{subject}"),
        span: place.span,
        labels: Vec::from_iter(elsewhere.map(|span| Label {
            message: label.into(),
            span,
        })),
        trace: Vec::new(),
        help: Some(cure.into()),
        fix: None,
        is_conditional: false,
    })
}

const MANUAL: Manual = Manual {
    text: "
The summary says how many commands were checked, and this rule lists the others, each with the \
reason and what to do about it. With `-Werror=unchecked-command`, a build fails if any command \
was not checked, so that an empty report is not mistaken for a clean program.

A *command* is a call in the source that launches a kernel, or copies, fills or frees USM. It \
counts once, however many files, macros or instantiations use it, and whether or not it is ever \
executed. Commands in excluded files, in `-isystem` headers and in branches that `#if` leaves out \
don't count.

A command is *checked* if the analysis reaches it from at least one entry point and knows:

- its queue;
- the allocation or buffer behind each pointer and accessor that it uses. A pointer to one of \
several allocations also counts, if they have equal kinds and sizes, or if the kernel chooses \
among them;
- all of its kernel's body, with the functions that it calls.

A function that nothing calls, such as a library's public function, is analysed with unknown \
arguments. Queues and pointers count as known if they come from its arguments, from their members \
and arrays, or from globals: the rules follow each through the function. But the rules don't know \
the size or kind of the memory behind such a pointer, or whether two pointers alias. So a bug \
that depends on a caller is found only if that caller is checked too.",
    bad: "
void clear(sycl::queue &q, int **rows) {
  q.parallel_for(64, [=](sycl::id<1> i) { rows[i][0] = 0; }).wait();
}",
    good: "
void clear(sycl::queue &q, int *rows) {
  q.parallel_for(64, [=](sycl::id<1> i) { rows[i * 64] = 0; }).wait();
}",
};
