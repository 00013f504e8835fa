//! The calls in the source that launch a kernel or copy, fill or free USM, and whether each was
//! checked.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandPlace {
    /// The whole call.
    pub span: Span,
    /// The callee's name. Its spelling location identifies the command across macro expansions.
    pub name: Span,
    pub action: Action,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Launch,
    Copy,
    Fill,
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// A run reaches the command, and knows its queue, its memory and its kernel's body.
    Checked,
    /// A run reaches the command, but can't check it.
    Unknown(Obstacle),
    /// The call only shares its name with a SYCL command.
    NoCommand,
    Unreached(Obstacle),
}

impl Verdict {
    pub fn obstacle(&self) -> Option<&Obstacle> {
        match self {
            Verdict::Unknown(obstacle) | Verdict::Unreached(obstacle) => Some(obstacle),
            Verdict::Checked | Verdict::NoCommand => None,
        }
    }
}

/// Why a command is not checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// The header, function or variable that caused the obstacle. Empty if it has no name.
    pub subject: String,
    /// Where the cause lies, if not at the command.
    pub span: Option<Span>,
    /// The unit uses an undeclared name, which may be why its pointers and queues are unknown.
    pub follows_unread_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObstacleKind {
    MissingHeader,
    ErrorDirective,
    /// The object that the command is called on has an unknown type.
    UnknownReceiver,
    UnknownKernel,
    /// The kernel calls a function that is not followed.
    UnseenCall,
    /// The kernel exceeds its step budget.
    LongKernel,
    /// The command, or code in its kernel, could not be parsed or followed.
    NotUnderstood,
    UnknownMemory,
    UnknownQueue,
    /// A `command_graph` records the command.
    Recorded,
    SpentBudget,
    /// The enclosing function runs, but takes another branch.
    Untaken,
    /// No run calls the enclosing function.
    Uncalled,
}

impl Obstacle {
    pub fn new(kind: ObstacleKind) -> Self {
        Obstacle {
            kind,
            subject: String::new(),
            span: None,
            follows_unread_name: false,
        }
    }

    pub fn at(kind: ObstacleKind, subject: &str, span: Span) -> Self {
        Obstacle {
            kind,
            subject: subject.into(),
            span: Some(span),
            follows_unread_name: false,
        }
    }

    /// Whether the cause may be a name or a type that an unread header declares.
    pub fn may_be_unread_text(&self) -> bool {
        use ObstacleKind::*;
        matches!(
            self.kind,
            UnknownReceiver | UnknownKernel | UnseenCall | NotUnderstood
        ) || self.follows_unread_name && matches!(self.kind, UnknownMemory | UnknownQueue)
    }
}
