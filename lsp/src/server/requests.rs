//! What the client asks. A request waits until its document's analysis is current.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_server::{ErrorCode, RequestId, Response, ResponseError};
use lsp_types::notification::ShowMessage;
use lsp_types::request::*;
use lsp_types::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use syclcheck_project::caught;

use super::{Answer, Event, Phase, Server, is_running};
use crate::check::Checked;
use crate::client::Client;
use crate::features::commands::{self, OfferedEdit};
use crate::features::{actions, completion, dataflow, diagnostics, hints, hover, kernels};

pub enum Reply {
    Result(Value),
    /// A page for the user's browser.
    Show(Url),
}

type Handler = Box<dyn FnOnce(&Checked) -> Answer<Reply> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Reads the analysis. An edit makes its positions meaningless.
    Lookup,
    /// Diagnostics, for the text as it is when its analysis or a preview is ready.
    Latest,
    /// Analyses again, off the main loop. An edit makes its result useless.
    Fix,
    /// Like `Fix`, but it survives an edit.
    Page,
}

pub struct Waiting {
    id: RequestId,
    pub path: PathBuf,
    kind: Kind,
    /// `None` once the handler is running.
    handler: Option<Handler>,
    /// Dropped with the request, which tells a queued job not to begin.
    wanted: Arc<()>,
}

enum Route {
    Now(Value),
    Later(Url, Kind, Handler),
}

pub fn error(code: ErrorCode, message: impl Display) -> ResponseError {
    ResponseError {
        code: code as i32,
        message: message.to_string(),
        data: None,
    }
}

pub fn parse<P: DeserializeOwned>(params: Value) -> Answer<P> {
    serde_json::from_value(params).map_err(|cause| error(ErrorCode::InvalidParams, cause))
}

fn failed(cause: impl Display) -> ResponseError {
    error(ErrorCode::RequestFailed, cause)
}

fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    caught(work).unwrap_or_else(|panic| Err(error(ErrorCode::InternalError, panic)))
}

/// The route of a request whose parameters name their document in the usual place.
fn about_document<P: DeserializeOwned + Send + 'static, R: Serialize>(
    params: Value,
    kind: Kind,
    handler: impl FnOnce(&Checked, P) -> Answer<R> + Send + 'static,
) -> Answer<Route> {
    let named = json!({ "textDocument": params.get("textDocument") });
    let named: DocumentSymbolParams = parse(named)?;
    let params = parse(params)?;
    let handler = |checked: &Checked| Ok(Reply::Result(json!(handler(checked, params)?)));
    Ok(Route::Later(
        named.text_document.uri,
        kind,
        Box::new(handler),
    ))
}

fn lookup<P: DeserializeOwned + Send + 'static, R: Serialize + 'static>(
    params: Value,
    handler: fn(&Checked, &P) -> R,
) -> Answer<Route> {
    about_document(params, Kind::Lookup, move |it, p| Ok(handler(it, &p)))
}

impl Server {
    pub(super) fn on_request(&mut self, request: lsp_server::Request) {
        let lsp_server::Request { id, method, params } = request;
        match guarded(|| self.route(&method, params)) {
            Ok(Route::Now(result)) => self.respond(id, Ok(result)),
            Ok(Route::Later(uri, kind, handler)) => {
                self.waiting.push(Waiting {
                    id,
                    path: self.documents.workspace.path(&uri),
                    kind,
                    handler: Some(handler),
                    wanted: Arc::new(()),
                });
                self.answer_what_is_ready();
            }
            Err(error) => self.respond(id, Err(error)),
        }
    }

    fn route(&mut self, method: &str, params: Value) -> Answer<Route> {
        let refuse = |code, why| Err(error(code, why));
        match (self.phase, method) {
            (Phase::Uninitialized, Initialize::METHOD) => self.initialize(&params).map(Route::Now),
            (Phase::Uninitialized, _) => {
                refuse(ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
            (_, Initialize::METHOD) => refuse(ErrorCode::InvalidRequest, "already initialized"),
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                self.refuse(|_| true, &error(ErrorCode::RequestCanceled, "shut down"));
                Ok(Route::Now(Value::Null))
            }
            _ => self.route_feature(method, params),
        }
    }

    fn route_feature(&mut self, method: &str, params: Value) -> Answer<Route> {
        match method {
            HoverRequest::METHOD => lookup(params, hover::hover),
            InlayHintRequest::METHOD => lookup(params, hints::hints),
            CodeLensRequest::METHOD => lookup(params, kernels::lenses),
            DocumentSymbolRequest::METHOD => lookup(params, kernels::symbols),
            Completion::METHOD => self.complete(parse(params)?).map(Route::Now),
            DocumentDiagnosticRequest::METHOD => about_document(params, Kind::Latest, |it, p| {
                Ok(diagnostics::pulled(it, &p))
            }),
            CodeActionRequest::METHOD => about_document(params, Kind::Fix, |it, p| {
                actions::actions(it, &p).map_err(failed)
            }),
            CodeActionResolveRequest::METHOD => resolve(parse(params)?),
            ExecuteCommand::METHOD => self.execute(parse(params)?),
            dataflow::METHOD => {
                let pages = Arc::clone(&self.pages);
                about_document(params, Kind::Page, move |checked, _: Value| {
                    Ok(json!({ "html": pages.html(checked).map_err(failed)? }))
                })
            }
            _ => Err(error(
                ErrorCode::MethodNotFound,
                format!("unknown method `{method}`"),
            )),
        }
    }

    fn initialize(&mut self, params: &Value) -> Answer {
        let Some(capabilities) = params.get("capabilities") else {
            return Err(error(ErrorCode::InvalidParams, "`capabilities` is missing"));
        };
        self.client = Client::new(capabilities);
        // A client in another container names a process that can't be seen from here.
        let process = params["processId"]
            .as_i64()
            .and_then(|it| it.try_into().ok());
        self.client_process = process.filter(|&id| is_running(id));
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let folders = folders.map(|it| &it["uri"]).chain([&params["rootUri"]]);
        for folder in folders.filter_map(|it| it.as_str()?.parse().ok()) {
            self.documents.workspace.add_folder(&folder);
        }
        self.phase = Phase::Serving;
        Ok(json!(self.client.offer()))
    }

    /// Completion needs no analysis, so it never waits for one.
    fn complete(&mut self, params: CompletionParams) -> Answer {
        let at = params.text_document_position;
        let path = self.documents.workspace.path(&at.text_document.uri);
        let Some(document) = self.documents.get(&path).cloned() else {
            return Ok(Value::Null);
        };
        let memories = || {
            let ways = self.documents.workspace.project(&path).options(&path);
            let memories = ways.ok()?.into_iter().next()?.board_memories?;
            Some(memories.into_iter().map(|it| it.name).collect())
        };
        let items = completion::complete(&document.text, at.position, self.client, memories);
        Ok(json!(items))
    }

    fn execute(&mut self, params: ExecuteCommandParams) -> Answer<Route> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        if params.command == commands::APPLY_EDIT && self.client.applies_edits {
            return self.apply(parse(argument)?).map(Route::Now);
        }
        if params.command != dataflow::COMMAND {
            let unknown = format!("unknown command `{}`", params.command);
            return Err(error(ErrorCode::InvalidParams, unknown));
        }
        let uri = parse(argument)?;
        let pages = Arc::clone(&self.pages);
        let handler = move |checked: &Checked| pages.file(checked).map(Reply::Show).map_err(failed);
        Ok(Route::Later(uri, Kind::Page, Box::new(handler)))
    }

    fn apply(&mut self, offered: OfferedEdit) -> Answer {
        let is_current = |(uri, version): &(Url, i32)| {
            let document = self.documents.get(&self.documents.workspace.path(uri));
            document.is_some_and(|it| it.version == *version)
        };
        if !offered.versions.iter().all(is_current) {
            return Err(failed("the text has changed since this edit was offered"));
        }
        let (label, edit) = (Some(offered.title), offered.edit);
        self.ask(
            ApplyWorkspaceEdit::METHOD,
            ApplyWorkspaceEditParams { label, edit },
        );
        Ok(Value::Null)
    }

    pub(super) fn answer_what_is_ready(&mut self) {
        let mut answers = Vec::new();
        for request in &mut self.waiting {
            let id = request.id.clone();
            if self.documents.get(&request.path).is_none() {
                answers.push((id, about_closed_document(request.kind)));
            } else if request.kind == Kind::Latest
                && let Some(preview) = self.documents.preview(&request.path)
            {
                let report = diagnostics::report(preview.to_vec());
                answers.push((id, Ok(Reply::Result(json!(report)))));
            } else if let Some(checked) = self.documents.checked(&request.path).cloned()
                && let Some(handler) = request.handler.take()
            {
                let answer = move || guarded(|| handler(&checked));
                if matches!(request.kind, Kind::Lookup | Kind::Latest) {
                    answers.push((id, answer()));
                    continue;
                }
                let wanted = Arc::downgrade(&request.wanted);
                self.answerer.run(move || match wanted.upgrade() {
                    Some(_) => Event::Answered(id, answer()),
                    None => Event::Skipped,
                });
            }
        }
        for (id, answer) in answers {
            self.on_answered(&id, answer);
        }
    }

    /// Does nothing where the request has had its answer.
    pub(super) fn on_answered(&mut self, id: &RequestId, answer: Answer<Reply>) {
        let Some(index) = self.waiting.iter().position(|request| request.id == *id) else {
            return;
        };
        let request = self.waiting.remove(index);
        let answer = answer.map(|reply| match reply {
            Reply::Result(result) => result,
            Reply::Show(page) => self.show(page),
        });
        self.respond(request.id, answer);
    }

    fn show(&mut self, page: Url) -> Value {
        if self.client.shows_documents {
            let params = json!({ "uri": page, "external": true });
            self.ask(ShowDocument::METHOD, params);
        } else {
            self.notify::<ShowMessage>(ShowMessageParams {
                typ: MessageType::INFO,
                message: format!("The dataflow page is at {}", page.as_str()),
            });
        }
        json!({ "uri": page })
    }

    pub(super) fn refuse_outdated(&mut self, edited: &Path) {
        let is_outdated = |request: &Waiting| {
            request.path == edited && matches!(request.kind, Kind::Lookup | Kind::Fix)
        };
        let modified = error(ErrorCode::ContentModified, "the document has changed");
        self.refuse(is_outdated, &modified);
    }

    fn refuse(&mut self, is_meant: impl Fn(&Waiting) -> bool, error: &ResponseError) {
        let refused: Vec<_> = self.waiting.extract_if(.., |it| is_meant(it)).collect();
        for request in refused {
            self.respond(request.id, Err(error.clone()));
        }
    }

    pub(super) fn respond(&mut self, id: RequestId, response_result: Answer) {
        self.send(Response {
            id,
            response_result,
        });
    }
}

fn resolve(mut action: CodeAction) -> Answer<Route> {
    let Some(data) = action.data.take() else {
        return Ok(Route::Now(json!(action)));
    };
    let handler = move |checked: &Checked| {
        action.edit = Some(actions::fix_all(checked).map_err(failed)?);
        Ok(Reply::Result(json!(action)))
    };
    Ok(Route::Later(parse(data)?, Kind::Fix, Box::new(handler)))
}

/// Editors close documents with requests under way, so that is no error.
fn about_closed_document(kind: Kind) -> Answer<Reply> {
    match kind {
        Kind::Lookup | Kind::Fix => Ok(Reply::Result(Value::Null)),
        Kind::Latest => Ok(Reply::Result(json!({ "kind": "full", "items": [] }))),
        Kind::Page => Err(failed("the document is not open")),
    }
}
