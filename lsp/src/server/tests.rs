use std::io::{BufReader, pipe};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::json;
use syclcheck_project::{Flags, Project, file_uri};

use crate::{Ending, Services, serve};

/// No input is known to panic the real binary, so the page's renderer does it here.
#[test]
fn a_panic_fails_one_request_only() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::new(folder.path(), Flags::default());
    let ((input, mut to_server), (from_server, output)) = (pipe().unwrap(), pipe().unwrap());
    let services = Services {
        page: |_, _| panic!("no page"),
        release_memory: || {},
    };
    let server = thread::spawn(move || serve(project, services, input, output));
    let uri = file_uri(&folder.path().join("a.cpp")).unwrap();
    let text = "#include <sycl/sycl.hpp>\nint main() { sycl::queue q; q.single_task([] {}); }";
    let item = json!({ "uri": uri, "languageId": "cpp", "version": 1, "text": text });
    let document = json!({ "textDocument": item });
    let mut from_server = BufReader::new(from_server);
    let mut ask = |method: &str, params| {
        let request = Request::new(1.into(), method.into(), params);
        let open = Notification::new("textDocument/didOpen".into(), &document);
        for message in [Message::from(open), request.into()] {
            message.write(&mut to_server).unwrap();
        }
        loop {
            if let Message::Response(it) = Message::read(&mut from_server).unwrap().unwrap() {
                return it.response_result;
            }
        }
    };
    ask("initialize", json!({ "capabilities": {} })).unwrap();
    for _ in 0..2 {
        let error = ask("syclcheck/dataflow", document.clone()).unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError as i32);
        assert!(error.message.contains("no page"), "{}", error.message);
    }
    assert!(ask("textDocument/codeLens", document.clone()).is_ok());
    ask("shutdown", json!(null)).unwrap();
    drop(to_server);
    assert_eq!(server.join().unwrap().unwrap(), Ending::Orderly);
}
