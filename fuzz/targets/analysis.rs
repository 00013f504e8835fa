//! Any bytes as a program: through the parser, the evaluator, the rules and their fixes.

#![no_main]

mod stack;

use std::path::Path;

use syclcheck_analyzer::source::Overlay;
use syclcheck_analyzer::{Options, Runtime, Session};

fn analyse(bytes: &[u8]) {
    let path = Path::new("/fuzz/main.cpp");
    let mut files = Overlay::in_memory();
    files.insert(path, bytes);
    let session = Session::new(files, "/fuzz");
    let options = Options {
        runtime: [Runtime::Current, Runtime::Legacy][bytes.len() % 2],
        transfers: true,
        insights: true,
        ..Options::default()
    };
    let report = session.analyze(path, &options).unwrap();

    let sources = session.sources();
    for found in &report.diagnostics {
        let labels = found.labels.iter().chain(&found.trace);
        let edits = found.fix.iter().flat_map(|fix| &fix.edits);
        let spans = (labels.map(|label| label.span)).chain(edits.map(|edit| edit.span));
        for span in spans.chain([found.span]) {
            let text = sources.file(span.file).text();
            assert!(text.get(span.start as usize..span.end as usize).is_some());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stack::with_large_stack(analyse, bytes));
