//! Code actions as commands, for a client that knows no code action literals.

use lsp_types::{CodeAction, CodeActionOrCommand, Command, Url, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::check::Checked;

/// Has the server send an edit back to the client. Its argument is an `OfferedEdit`.
pub const APPLY_EDIT: &str = "syclcheck.applyEdit";

#[derive(Serialize, Deserialize)]
pub struct OfferedEdit {
    pub title: String,
    pub edit: WorkspaceEdit,
    /// The open documents that the edit was computed from, with their versions at that time.
    pub versions: Vec<(Url, i32)>,
}

/// `None` where the client has no way to carry the action out.
pub fn for_client(checked: &Checked, action: CodeAction) -> Option<CodeActionOrCommand> {
    let subject = &checked.subject;
    if subject.client.takes_action_literals {
        return Some(action.into());
    }
    let Some(edit) = action.edit else {
        return action.command.map(Into::into);
    };
    let open = subject.snapshot.documents.iter();
    let read = open.filter(|(path, _)| checked.depends_on(path));
    let offered = OfferedEdit {
        title: action.title.clone(),
        edit,
        versions: read.map(|(_, it)| (it.uri.clone(), it.version)).collect(),
    };
    let command = Command::new(action.title, APPLY_EDIT.into(), Some(vec![json!(offered)]));
    subject.client.applies_edits.then(|| command.into())
}
