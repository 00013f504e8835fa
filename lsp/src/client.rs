//! What the client can do, and what the server offers it.

use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, Request, WorkspaceDiagnosticRefresh,
};
use lsp_types::*;
use serde_json::{Value, json};
use syclcheck_project::{CONFIG_NAMES, DATABASE_NAME};

use crate::features::markup::Markup;
use crate::features::{actions, commands, dataflow};
use crate::text::Encoding;

pub const NAME: &str = "syclcheck";

#[derive(Clone, Copy, Debug)]
pub struct Client {
    pub encoding: Encoding,
    pub markup: Markup,
    pub pulls_diagnostics: bool,
    pub takes_related_places: bool,
    pub fades_unused: bool,
    pub takes_action_literals: bool,
    pub takes_preferred_actions: bool,
    pub applies_edits: bool,
    pub takes_versioned_edits: bool,
    pub resolves_edits: bool,
    pub shows_documents: bool,
    pub nests_symbols: bool,
    pub takes_snippets: bool,
    pub watches_files: bool,
    refreshes_diagnostics: bool,
    refreshes_hints: bool,
    refreshes_lenses: bool,
}

impl Client {
    /// Read from the raw JSON, so that an oddity in a capability that we never use does no harm.
    pub fn new(capabilities: &Value) -> Self {
        let at = |pointer| capabilities.pointer(pointer).unwrap_or(&Value::Null);
        let can = |pointer| at(pointer) == true;
        let list = |pointer| at(pointer).as_array().into_iter().flatten();
        let mut encodings = list("/general/positionEncodings");
        let encoding = encodings.find_map(|name| match name.as_str()? {
            "utf-8" => Some(Encoding::Utf8),
            "utf-16" => Some(Encoding::Utf16),
            _ => None,
        });
        let mut resolved = list("/textDocument/codeAction/resolveSupport/properties");
        let mut formats = list("/textDocument/hover/contentFormat");
        let markup = formats.find_map(|name| match name.as_str()? {
            "markdown" => Some(Markup::Markdown),
            "plaintext" => Some(Markup::Plain),
            _ => None,
        });
        let (push, pull) = (
            at("/textDocument/publishDiagnostics"),
            at("/textDocument/diagnostic"),
        );
        let refreshes_diagnostics = can("/workspace/diagnostics/refreshSupport");
        // A client that can't be told to pull again would miss a change on disk.
        let pulls_diagnostics = pull.is_object() && (refreshes_diagnostics || !push.is_object());
        // Before version 3.18 of the protocol, the capabilities for pushed diagnostics also applied
        // to pulled ones.
        let of_diagnostics = |name| match &pull[name] {
            own if pulls_diagnostics && !own.is_null() => own,
            _ => &push[name],
        };
        let tags = of_diagnostics("tagSupport")["valueSet"].as_array();
        let takes_action_literals =
            at("/textDocument/codeAction/codeActionLiteralSupport").is_object();
        Client {
            encoding: encoding.unwrap_or(Encoding::Utf16),
            markup: markup.unwrap_or(Markup::Plain),
            pulls_diagnostics,
            takes_related_places: of_diagnostics("relatedInformation") == true,
            fades_unused: tags
                .is_some_and(|tags| tags.contains(&json!(DiagnosticTag::UNNECESSARY))),
            takes_action_literals,
            takes_preferred_actions: can("/textDocument/codeAction/isPreferredSupport"),
            applies_edits: can("/workspace/applyEdit"),
            takes_versioned_edits: can("/workspace/workspaceEdit/documentChanges"),
            resolves_edits: takes_action_literals
                && can("/textDocument/codeAction/dataSupport")
                && resolved.any(|property| property == "edit"),
            shows_documents: can("/window/showDocument/support"),
            nests_symbols: can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            takes_snippets: can("/textDocument/completion/completionItem/snippetSupport"),
            watches_files: can("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_diagnostics,
            refreshes_hints: can("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: can("/workspace/codeLens/refreshSupport"),
        }
    }

    /// Whether a second set of diagnostics for one version of a text reaches it.
    pub fn takes_corrections(self) -> bool {
        !self.pulls_diagnostics || self.refreshes_diagnostics
    }

    /// The requests that make the client ask again about a document that it did not edit.
    pub fn refresh_methods(self) -> impl Iterator<Item = &'static str> {
        let diagnostics = self.pulls_diagnostics && self.refreshes_diagnostics;
        [
            diagnostics.then_some(WorkspaceDiagnosticRefresh::METHOD),
            (self.refreshes_hints).then_some(InlayHintRefreshRequest::METHOD),
            (self.refreshes_lenses).then_some(CodeLensRefresh::METHOD),
        ]
        .into_iter()
        .flatten()
    }

    pub fn offer(self) -> InitializeResult {
        InitializeResult {
            capabilities: self.server_capabilities(),
            server_info: Some(ServerInfo {
                name: NAME.into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        }
    }

    fn server_capabilities(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        };
        let pull = DiagnosticServerCapabilities::Options(DiagnosticOptions {
            identifier: Some(NAME.into()),
            inter_file_dependencies: true,
            ..Default::default()
        });
        let actions = CodeActionOptions {
            code_action_kinds: Some(actions::KINDS.into()),
            resolve_provider: Some(true),
            ..Default::default()
        };
        let mut offered_commands = vec![dataflow::COMMAND.into()];
        if !self.takes_action_literals {
            offered_commands.push(commands::APPLY_EDIT.into());
        }
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(sync.into()),
            diagnostic_provider: self.pulls_diagnostics.then_some(pull),
            code_action_provider: Some(match self.takes_action_literals {
                true => actions.into(),
                false => true.into(),
            }),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions {
                resolve_provider: Some(false),
            }),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["{", "(", "<", ":"].map(String::from).into()),
                ..Default::default()
            }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: offered_commands,
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}

pub fn file_watchers() -> RegistrationParams {
    let code = "*.{cpp,cc,cxx,c++,cp,sycl,C,c,h,hpp,hh,hxx,h++,inl,ipp,tpp,tcc}";
    let watchers = CONFIG_NAMES.into_iter().chain([DATABASE_NAME, code]);
    let watchers = watchers.map(|name| json!({ "globPattern": format!("**/{name}") }));
    let watchers = Vec::from_iter(watchers);
    RegistrationParams {
        registrations: vec![Registration {
            id: "files".into(),
            method: DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": watchers })),
        }],
    }
}
