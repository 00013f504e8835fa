//! A client, with a temporary folder as its workspace.

use std::collections::VecDeque;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only ends a test that hangs.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub process: Child,
    pub capabilities: Value,
    /// Received, and not yet asked for.
    pub unread: VecDeque<Value>,
    folder: TempDir,
    messages: Receiver<Result<Value, String>>,
    last_id: u64,
}

impl Editor {
    pub fn uninitialized(flags: &[&str]) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_syclcheck"));
        command.arg("lsp").args(flags);
        Editor::start(command)
    }

    #[cfg(target_os = "linux")]
    pub fn in_two_gigabytes() -> Editor {
        let mut command = Command::new("sh");
        let script = "ulimit -v 2000000; exec \"$0\" lsp";
        command.args(["-c", script, env!("CARGO_BIN_EXE_syclcheck")]);
        Editor::start(command).initialize(json!({ "capabilities": usual_capabilities() }))
    }

    fn start(mut command: Command) -> Editor {
        let folder = tempfile::Builder::new().prefix("lsp").tempdir().unwrap();
        command.current_dir(folder.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| frame(&mut output)).try_for_each(|it| sender.send(it))
        });
        Editor {
            process,
            capabilities: Value::Null,
            unread: VecDeque::new(),
            folder,
            messages,
            last_id: 0,
        }
    }

    pub fn new() -> Editor {
        Editor::with(json!({}))
    }

    pub fn with(more_capabilities: Value) -> Editor {
        let mut capabilities = usual_capabilities();
        merge(&mut capabilities, &more_capabilities);
        Editor::with_only(capabilities)
    }

    pub fn with_only(capabilities: Value) -> Editor {
        Editor::uninitialized(&[]).initialize(json!({ "capabilities": capabilities }))
    }

    pub fn initialize(mut self, mut params: Value) -> Editor {
        if params["workspaceFolders"].is_null() {
            params["rootUri"] = self.uri("").into();
        }
        self.capabilities = self.ask("initialize", params)["capabilities"].take();
        self.notify("initialized", json!({}));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        match name.contains(':') {
            true => name.into(),
            false => format!("file://{}", self.path(name).display()),
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // The server must never see half of it.
        fs::write(self.path("draft"), text).unwrap();
        fs::rename(self.path("draft"), path).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        self.send_bytes(framed(&message.to_string()));
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        let message = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.send_bytes(framed(&message.to_string()));
        id
    }

    pub fn next(&mut self, is_meant: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_meant) {
                return self.unread.remove(index).unwrap();
            }
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push_back(message.unwrap()),
                Err(cause) => panic!("{cause}, after {:#?}", self.unread),
            }
        }
    }

    /// The parameters of the server's next call of a method.
    pub fn heard(&mut self, method: &str) -> Value {
        self.next(|message| message["method"] == method)["params"].take()
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.next(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    pub fn error_code(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)["error"]["code"].take()
    }

    /// Sends `textDocument/METHOD`.
    pub fn ask_about(&mut self, name: &str, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.ask(&format!("textDocument/{method}"), params)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let item =
            json!({ "uri": self.uri(name), "languageId": "cpp", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn change(&mut self, name: &str, version: usize, changes: Value) {
        let document = json!({ "uri": self.uri(name), "version": version });
        let params = json!({ "textDocument": document, "contentChanges": changes });
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, name: &str, version: usize, text: &str) {
        self.change(name, version, json!([{ "text": text }]));
    }

    pub fn close(&mut self, name: &str) {
        let params = json!({ "textDocument": { "uri": self.uri(name) } });
        self.notify("textDocument/didClose", params);
    }

    /// The next publication for a document.
    pub fn published(&mut self, name: &str) -> Value {
        let uri = self.uri(name);
        let is_meant = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        };
        self.next(is_meant)["params"].take()
    }

    /// The rules in the next publication.
    pub fn rules(&mut self, name: &str) -> Vec<String> {
        let published = self.published(name);
        let codes = crate::each(&published["diagnostics"], "code");
        codes.into_iter().map(String::from).collect()
    }

    /// Waits until the server ends by itself, and returns its exit status.
    pub fn exit_status(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => _ = message.unwrap(),
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn usual_capabilities() -> Value {
    let literals = json!({ "codeActionKind": { "valueSet": ["quickfix", "source"] } });
    json!({ "textDocument": {
        "codeAction": { "codeActionLiteralSupport": literals, "isPreferredSupport": true },
        "hover": { "contentFormat": ["markdown", "plaintext"] },
        "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1, 2] } },
    } })
}

fn merge(into: &mut Value, more: &Value) {
    match more.as_object().filter(|_| into.is_object()) {
        Some(fields) => fields
            .iter()
            .for_each(|(name, it)| merge(&mut into[name], it)),
        None => *into = more.clone(),
    }
}

pub fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// Strict, so that every test also shows that the output holds nothing but the protocol.
fn frame(output: &mut impl BufRead) -> Option<Result<Value, String>> {
    let mut header = String::new();
    output.read_line(&mut header).ok().filter(|&it| it > 0)?;
    let mut message = || {
        output.read_line(&mut header).ok()?;
        let length = header.strip_prefix("Content-Length: ")?;
        let length = length.strip_suffix("\r\n\r\n")?.parse().ok()?;
        serde_json::from_reader(output.by_ref().take(length)).ok()
    };
    Some(message().ok_or_else(|| format!("not the protocol: {header}")))
}
