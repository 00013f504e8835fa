//! Any bytes as a source file, and as the header that it may include.

#![no_main]

mod stack;

use std::path::Path;
use std::sync::Arc;

use syclcheck_analyzer::preprocess::{Options, Pass, Preprocessor};
use syclcheck_analyzer::source::{Overlay, Sources};

fn preprocess(bytes: &[u8]) {
    let (path, options) = (Path::new("/fuzz/main.cpp"), Options::default());
    let mut files = Overlay::in_memory();
    files.insert(path, bytes);
    files.insert("/fuzz/half.hpp", &bytes[..bytes.len() / 2]);
    let preprocessor = Preprocessor::new(Arc::new(Sources::new(files, "/fuzz")));
    let sources = preprocessor.sources();
    preprocessor.may_reach_sycl(path, &options).unwrap();
    preprocessor.included_files(path, &options);
    let unit = preprocessor.run(sources.load(path).unwrap(), &options, Pass::Device);

    let tokens = unit.tokens.iter().map(|token| token.span).take(10_000);
    for span in tokens.chain(unit.problems.iter().map(|problem| problem.span)) {
        for span in [span, sources.spelling(span)] {
            let text = sources.file(span.file).text();
            assert!(text.get(span.start as usize..span.end as usize).is_some());
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stack::with_large_stack(preprocess, bytes));
