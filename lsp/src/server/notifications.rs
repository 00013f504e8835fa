//! What the client tells the server.

use std::path::Path;
use std::sync::Arc;

use lsp_server::ErrorCode;
use lsp_types::notification::*;
use lsp_types::request::{RegisterCapability, Request};
use lsp_types::*;
use serde_json::Value;

use super::requests::{error, parse};
use super::{Answer, Phase, Server};
use crate::client;
use crate::document::Document;
use crate::text::Text;
use crate::transport::Oversized;

impl Server {
    pub(super) fn on_notification(&mut self, note: lsp_server::Notification) {
        if note.method == Exit::METHOD {
            self.end = Some(Ok(()));
        } else if self.phase == Phase::Serving
            && let Err(error) = self.dispatch_notification(&note.method, note.params)
        {
            self.log(format!("{} was ignored: {}", note.method, error.message));
        }
    }

    /// Later edits would not fit a text that has missed one, so that text is dropped.
    pub(super) fn on_oversized(&mut self, message: Oversized) {
        let cause = Oversized::cause();
        let carries_text = [DidOpenTextDocument::METHOD, DidChangeTextDocument::METHOD];
        match (message.id, message.method, message.params.text_document) {
            (Some(id), Some(_), _) => {
                self.respond(id, Err(error(ErrorCode::InvalidRequest, cause)))
            }
            (_, Some(method), Some(named))
                if self.phase == Phase::Serving && carries_text.contains(&method.as_str()) =>
            {
                let path = self.documents.workspace.path(&named.uri);
                let version = named.version.unwrap_or_default();
                let document = self.document(&path, named.uri, version, None);
                self.refuse_outdated(&path);
                self.documents.set(path, document);
            }
            _ => self.log(format!("a message was ignored: {cause}")),
        }
    }

    fn dispatch_notification(&mut self, method: &str, params: Value) -> Answer<()> {
        match method {
            Initialized::METHOD if self.client.watches_files => {
                self.ask(RegisterCapability::METHOD, client::file_watchers());
            }
            DidOpenTextDocument::METHOD => {
                self.open(parse::<DidOpenTextDocumentParams>(params)?.text_document)
            }
            DidChangeTextDocument::METHOD => self.change(parse(params)?)?,
            DidCloseTextDocument::METHOD => self.close(&parse(params)?),
            DidSaveTextDocument::METHOD => {
                self.documents.settle();
                self.documents.look_at_disk();
            }
            DidChangeWatchedFiles::METHOD => self.files_changed(&parse(params)?),
            DidChangeWorkspaceFolders::METHOD => self.folders_changed(&parse(params)?),
            DidChangeConfiguration::METHOD => self.documents.look_at_disk(),
            Cancel::METHOD => self.cancel(parse(params)?),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, item: TextDocumentItem) {
        let path = self.documents.workspace.path(&item.uri);
        let document = self.document(&path, item.uri, item.version, Some(item.text));
        self.documents.look_at_disk();
        self.documents.set(path, document);
    }

    fn document(&self, path: &Path, uri: Url, version: i32, text: Option<String>) -> Document {
        Document {
            uri,
            real_path: path.canonicalize().unwrap_or_else(|_| path.into()),
            version,
            is_dropped: text.is_none(),
            text: Arc::new(Text::new(text.unwrap_or_default(), self.client.encoding)),
        }
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) -> Answer<()> {
        let path = self.documents.workspace.path(&params.text_document.uri);
        let closed = || error(ErrorCode::InvalidParams, "the document is not open");
        let mut document = self.documents.get(&path).ok_or_else(closed)?.clone();
        let mut changes = params.content_changes;
        if let Some(whole) = changes.iter().rposition(|change| change.range.is_none()) {
            let text = changes.drain(..=whole).next_back().map(|it| it.text);
            document.text = Arc::new(Text::new(text.unwrap_or_default(), self.client.encoding));
            document.is_dropped = false;
        }
        if !document.is_dropped && !changes.is_empty() {
            let edits = changes.into_iter().map(|it| (it.range, it.text));
            document.text = Arc::new(document.text.edited(edits));
        }
        document.version = params.text_document.version;
        self.refuse_outdated(&path);
        self.documents.set(path, document);
        Ok(())
    }

    fn close(&mut self, params: &DidCloseTextDocumentParams) {
        let path = self.documents.workspace.path(&params.text_document.uri);
        if let Some(document) = self.documents.close(&path) {
            self.publish(document.uri, Vec::new(), None);
            self.has_garbage = true;
        }
    }

    fn files_changed(&mut self, params: &DidChangeWatchedFilesParams) {
        let documents = &mut self.documents;
        let is_closed = |uri| documents.get(&documents.workspace.path(uri)).is_none();
        if params.changes.iter().any(|event| is_closed(&event.uri)) {
            documents.forget_files();
        }
        documents.look_at_disk();
    }

    fn folders_changed(&mut self, params: &DidChangeWorkspaceFoldersParams) {
        for folder in &params.event.removed {
            self.documents.workspace.remove_folder(&folder.uri);
        }
        for folder in &params.event.added {
            self.documents.workspace.add_folder(&folder.uri);
        }
        self.documents.reload();
    }

    fn cancel(&mut self, params: CancelParams) {
        let id = match params.id {
            NumberOrString::Number(number) => number.into(),
            NumberOrString::String(text) => text.into(),
        };
        let cancelled = error(ErrorCode::RequestCanceled, "cancelled");
        self.on_answered(&id, Err(cancelled));
    }
}
