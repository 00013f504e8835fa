//! What the client tells the server.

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

    fn dispatch_notification(&mut self, method: &str, params: Value) -> Answer<()> {
        match method {
            Initialized::METHOD if self.client.watches_files => {
                self.ask(RegisterCapability::METHOD, client::file_watchers());
            }
            DidOpenTextDocument::METHOD => self.open(parse(params)?),
            DidChangeTextDocument::METHOD => self.change(parse(params)?)?,
            DidCloseTextDocument::METHOD => self.close(&parse(params)?),
            DidSaveTextDocument::METHOD => {
                self.documents.settle();
                self.documents.forget_listings();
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

    fn open(&mut self, params: DidOpenTextDocumentParams) {
        let item = params.text_document;
        let path = self.documents.workspace.path(&item.uri);
        let document = Document {
            uri: item.uri,
            real_path: path.canonicalize().unwrap_or_else(|_| path.clone()),
            version: item.version,
            text: Arc::new(Text::new(item.text, self.client.encoding)),
        };
        self.documents.look_at_disk();
        self.documents.set(path, document);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) -> Answer<()> {
        let path = self.documents.workspace.path(&params.text_document.uri);
        let closed = || error(ErrorCode::InvalidParams, "the document is not open");
        let mut document = self.documents.get(&path).ok_or_else(closed)?.clone();
        for change in params.content_changes {
            document.text = Arc::new(document.text.edited(change.range, &change.text));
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
