//! Where a buffer's data is and what moves it, as measured with DPC++ 2025.3 on a device with its
//! own memory.

use syclcheck_graph::{BufferId, BufferSource, CommandId, FinalData, Graph, HostForm, HostView};

use super::{Act, Side, Use};

/// The copy state of one root buffer on one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyState {
    pub life: Life,
    /// The side that has the current contents. None while the buffer has no contents.
    pub data: Option<Side>,
    /// A command or a host accessor has required the buffer.
    pub used: bool,
    /// A command has required the buffer on the device.
    pub used_on_device: bool,
    /// A writable accessor has required the buffer.
    pub modified: bool,
    starts_with_data: bool,
    first_destination: Destination,
    destination: Destination,
    write_back: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Unborn,
    Alive,
    Ended,
    /// Unseen code may have used the buffer, so the rest of the state is invalid.
    Lost,
}

/// Where the buffer's destructor writes its contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Nowhere,
    /// None where the memory is not known.
    Host(Option<HostView>),
    /// The destination is unknown, and there may be none.
    Unknown,
}

/// What an act moves: always the whole root buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transfer {
    Nothing,
    Upload,
    Download,
    Unknown,
}

/// A copy that a finding would save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saving {
    /// The upload or download of a root buffer that a command causes.
    ForCommand(BufferId, CommandId),
    /// The download when a root buffer is destroyed.
    WriteBack(BufferId),
    /// All uploads but the first and all downloads but the last of a root buffer that a loop rebuilds.
    RoundTrips(BufferId),
    /// A `copy` or `memcpy` command.
    Copy(CommandId),
    /// All but the first execution of a `copy` or `memcpy` command in a loop.
    Repeats(CommandId),
    /// The move between two memories of the board that a kernel causes.
    Migration(BufferId, CommandId),
}

impl CopyState {
    /// The state before the run starts.
    pub fn new(graph: &Graph, root: BufferId) -> CopyState {
        let buffer = &graph[root];
        let destination = match &buffer.source {
            BufferSource::Host {
                form: HostForm::Const | HostForm::Iterators,
                ..
            }
            | BufferSource::Range => Destination::Nowhere,
            BufferSource::Host { view, .. } => Destination::Host(view.clone()),
            _ => Destination::Unknown,
        };
        let lost = buffer.external || destination == Destination::Unknown;
        CopyState {
            life: if lost { Life::Lost } else { Life::Unborn },
            data: None,
            used: false,
            used_on_device: false,
            modified: false,
            starts_with_data: matches!(buffer.source, BufferSource::Host { .. }),
            first_destination: destination.clone(),
            destination,
            write_back: Some(true),
        }
    }

    pub fn apply(&mut self, act: &Act) -> Transfer {
        let transfer = self.transfer(act);
        match act {
            _ if self.life == Life::Lost => {}
            Act::Begin => self.restart(Life::Alive),
            Act::End => self.restart(Life::Ended),
            Act::Escape => self.restart(Life::Lost),
            Act::SetWriteBack(flag) => self.write_back = *flag,
            Act::SetFinalData(data) => {
                self.destination = match data {
                    FinalData::Nowhere => Destination::Nowhere,
                    FinalData::Host(view) => Destination::Host(Some(view.clone())),
                    FinalData::Unknown => Destination::Unknown,
                }
            }
            Act::Use(used) => self.serve(used),
            _ => {}
        }
        transfer
    }

    /// What the act would move.
    pub fn transfer(&self, act: &Act) -> Transfer {
        match act {
            Act::Use(_) | Act::End if self.life == Life::Lost => Transfer::Unknown,
            Act::Use(used) => self.transfer_for(used),
            Act::End if self.modified && self.data == Some(Side::Device) => {
                match self.destination() {
                    Destination::Nowhere => Transfer::Nothing,
                    Destination::Host(_) => Transfer::Download,
                    Destination::Unknown => Transfer::Unknown,
                }
            }
            _ => Transfer::Nothing,
        }
    }

    pub fn transfer_for(&self, used: &Use) -> Transfer {
        match (used.side, used.discards) {
            _ if self.life == Life::Lost => Transfer::Unknown,
            (_, Some(true)) => Transfer::Nothing,
            (side, _) if self.data.is_none() || side == self.data => Transfer::Nothing,
            (Some(Side::Device), Some(false)) => Transfer::Upload,
            (Some(Side::Host), Some(false)) => Transfer::Download,
            _ => Transfer::Unknown,
        }
    }

    /// The write-back destination, with `set_write_back` taken into account.
    pub fn destination(&self) -> &Destination {
        match (self.write_back, &self.destination) {
            _ if self.life == Life::Lost => &Destination::Unknown,
            (Some(false), _) | (_, Destination::Nowhere) => &Destination::Nowhere,
            (Some(true), destination) => destination,
            (None, _) => &Destination::Unknown,
        }
    }

    fn serve(&mut self, used: &Use) {
        let may_write = used.may_write.or(self.modified.then_some(true));
        let (Some(side), Some(may_write)) = (used.side, may_write) else {
            return self.restart(Life::Lost);
        };
        self.data = Some(side);
        self.used = true;
        self.used_on_device |= side == Side::Device;
        self.modified |= may_write;
    }

    fn restart(&mut self, life: Life) {
        self.life = life;
        self.data = (life == Life::Alive && self.starts_with_data).then_some(Side::Host);
        (self.used, self.used_on_device, self.modified) = (false, false, false);
        self.destination = self.first_destination.clone();
        self.write_back = Some(true);
    }
}
