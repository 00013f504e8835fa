//! The places in the source that launch a kernel or copy, fill or free USM, and which are checked.

use serde::{Deserialize, Serialize};
use syclcheck_front::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandPlace {
    /// The whole call.
    pub span: Span,
    /// The name that it calls. Where that is spelled tells one place from another.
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
    /// A run reaches it, and knows its queue, its memory and its kernel's body.
    Checked,
    /// A run reaches it.
    Unknown(Obstacle),
    /// It only has a command's name.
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
    /// The header, function or variable at fault. Empty where it has no name.
    pub subject: String,
    /// Where the cause lies, if not at the command.
    pub span: Option<Span>,
    /// The unit uses a name that nothing declares, and so may have lost its pointers and queues there.
    pub follows_unread_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObstacleKind {
    MissingHeader,
    ErrorDirective,
    /// The object that it is called on has an unknown type.
    UnknownReceiver,
    UnknownKernel,
    /// Its kernel calls a function that is not followed.
    UnseenCall,
    /// Its kernel takes more than its budget.
    LongKernel,
    /// It, or code in its kernel, could not be parsed or followed.
    NotUnderstood,
    UnknownMemory,
    UnknownQueue,
    /// A `command_graph` records it.
    Recorded,
    SpentBudget,
    /// Its function runs, and takes another way.
    Untaken,
    /// No run calls its function.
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

    /// Whether it is a name or a type that text which was not read may well declare.
    pub fn may_be_unread_text(&self) -> bool {
        use ObstacleKind::*;
        matches!(
            self.kind,
            UnknownReceiver | UnknownKernel | UnseenCall | NotUnderstood
        ) || self.follows_unread_name && matches!(self.kind, UnknownMemory | UnknownQueue)
    }
}
