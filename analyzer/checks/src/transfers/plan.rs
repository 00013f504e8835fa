//! A run's copies as plain data.

use std::fmt::{self, Display, Formatter};

use syclcheck_front::source::Span;

use crate::Label;

/// The copies of one successful run of `main`, or of a function that nothing calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub function: String,
    pub span: Span,
    pub is_main: bool,
    /// The plan is for `main`, and its arguments were not given.
    pub lacks_command_line: bool,
    /// All the bytes that move between host and device.
    pub traffic: Traffic,
    /// The buffers' share of `traffic`.
    pub buffers: Traffic,
    /// All copies between pointers, in any direction.
    pub usm: Total,
    /// An upper bound on the bytes of shared USM that migrate.
    pub migration_bytes: Amount,
    /// A proved upper bound on the bytes that move between host and device, on any path.
    pub most_bytes: Option<u64>,
    /// Why a total is not exact, or which assumptions its figures need.
    pub doubts: Vec<Label>,
    /// In program order.
    pub transfers: Vec<Transfer>,
    pub nodes: Vec<Node>,
    pub flows: Vec<Flow>,
    /// The run-time variables in the plan's sizes and counts.
    pub variables: Vec<String>,
}

impl Plan {
    /// The bytes that every successful run moves between host and device.
    pub fn least_bytes(&self) -> u64 {
        (self.traffic.upload.least).saturating_add(self.traffic.download.least)
    }

    pub fn has(&self, cause: Cause) -> bool {
        self.transfers.iter().any(|it| it.cause == cause)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traffic {
    pub upload: Total,
    pub download: Total,
}

impl Traffic {
    /// The bytes uploaded and downloaded, where both are proved.
    pub fn exact_bytes(&self) -> Option<(u64, u64)> {
        self.upload.exact.zip(self.download.exact)
    }
}

/// A sum of bytes over one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Total {
    pub exact: Option<u64>,
    /// The sum of the known copies, assuming that each loop runs at least once.
    pub seen: Amount,
    /// There are no copies besides the known ones.
    pub sees_all: bool,
    /// A proved lower bound.
    pub least: u64,
}

impl Total {
    /// The whole sum, as a number or an expression.
    pub fn amount(&self) -> Amount {
        match self.sees_all {
            true => self.seen.clone(),
            false => Amount::Unknown,
        }
    }
}

/// A number of bytes, elements or times.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Amount {
    Known(u64),
    /// A C++ expression in the program's own names, with `?` for a value that has none.
    Symbolic(String),
    Unknown,
}

impl Amount {
    pub fn value(&self) -> Option<u64> {
        match self {
            Amount::Known(value) => Some(*value),
            _ => None,
        }
    }

    /// "512 B", "4.1 kB", "4 MB", "4 * n B" or "? B".
    pub fn as_bytes(&self) -> String {
        let Amount::Known(bytes @ 1000..) = *self else {
            return format!("{self} B");
        };
        let mut scaled = bytes as f64 / 1000.0;
        let mut units = ["kB", "MB", "GB", "TB", "PB", "EB"].as_slice();
        while scaled >= 999.5 && units.len() > 1 {
            (scaled, units) = (scaled / 1000.0, &units[1..]);
        }
        let digits = format!("{scaled:.*}", usize::from(scaled < 100.0));
        format!("{} {}", digits.trim_end_matches(".0"), units[0])
    }
}

impl Display for Amount {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Amount::Known(value) => write!(out, "{value}"),
            Amount::Symbolic(text) => out.write_str(text),
            Amount::Unknown => out.write_str("?"),
        }
    }
}

/// The copies of one size that one source location makes under one call stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub direction: Direction,
    /// If false, one end's memory is unknown, and `direction` is what its use suggests.
    pub has_proved_direction: bool,
    pub cause: Cause,
    /// The cause in words, such as "accessor `in` of kernel `Saxpy`".
    pub reason: String,
    /// The name of the buffer or memory that is copied.
    pub subject: String,
    /// The accessor, the copy command, or for a write-back the point where the buffer is destroyed.
    pub span: Span,
    /// The calls that led to `span`, innermost first.
    pub trace: Vec<Label>,
    /// Where the buffer that owns the storage is created. None for a USM copy.
    pub buffer: Option<Span>,
    /// Where the accessors that cause the copy are created. For a write-back, the writable ones.
    pub accessors: Vec<Span>,
    /// Where the memory that is copied through pointers is allocated.
    pub allocations: Vec<Span>,
    /// The size of one copy. For a migration, an upper bound.
    pub bytes: Amount,
    pub count: Amount,
    pub total_bytes: Amount,
    /// Every successful run makes the copy `count` times. Otherwise `count` is the maximum over all
    /// paths.
    pub certain: bool,
    pub waste: Option<Waste>,
    /// Positions in [`Plan::nodes`].
    pub from: usize,
    pub to: usize,
}

impl Transfer {
    /// "↑ 4 MB", or "↑ ≤ 4 MB" for a migration.
    pub fn arrow_and_size(&self) -> String {
        let bound = match self.cause {
            Cause::Migration => "≤ ",
            _ => "",
        };
        format!(
            "{} {bound}{}",
            self.direction.arrow(),
            self.bytes.as_bytes()
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    Upload,
    Download,
    /// Within one side: the host, the device, or the device's memories.
    Move,
    /// A USM copy of which neither end is known.
    Other,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Direction::Upload => "upload",
            Direction::Download => "download",
            Direction::Move => "move",
            Direction::Other => "copy",
        }
    }

    pub fn arrow(self) -> char {
        match self {
            Direction::Upload => '↑',
            Direction::Download => '↓',
            Direction::Move => '→',
            Direction::Other => '↔',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    /// A command on the device needs the buffer.
    Accessor,
    HostAccessor,
    HostTask,
    UpdateHost,
    WriteBack,
    /// A kernel needs the buffer at another `buffer_location`.
    Location,
    /// `handler::copy` with an accessor.
    Copy,
    /// `memcpy` or `copy` between pointers.
    UsmCopy,
    /// One side touches shared memory after the other.
    Migration,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Cause::Accessor => "accessor",
            Cause::HostAccessor => "host-accessor",
            Cause::HostTask => "host-task",
            Cause::UpdateHost => "update-host",
            Cause::WriteBack => "write-back",
            Cause::Location => "location",
            Cause::Copy => "copy",
            Cause::UsmCopy => "usm-copy",
            Cause::Migration => "migration",
        }
    }
}

/// What fixing a finding would save.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waste {
    pub rule: &'static str,
    /// The wasted part of the transfer's `total_bytes`.
    pub bytes: Amount,
}

/// A node of the dataflow graph. The objects that a loop creates at one source location share a
/// node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub kind: NodeKind,
    pub name: String,
    /// Such as "1024 × float". May be empty.
    pub detail: String,
    /// Its `buffer_location`, with the board's name for it: "1", or "1 (QDR)".
    pub location: Option<String>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// The same memory gets one node as the source of uploads, and another as the destination of
    /// downloads.
    HostMemory,
    Buffer,
    /// A device or shared allocation, or memory of unknown origin.
    Usm,
    Kernel,
}

/// A kernel's use of a buffer, by its declared mode, or of a USM allocation, by its accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    /// Positions in [`Plan::nodes`].
    pub kernel: usize,
    pub memory: usize,
    pub reads: bool,
    pub writes: bool,
}
