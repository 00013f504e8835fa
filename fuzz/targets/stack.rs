//! libFuzzer's own thread is too small for the analyzer.

pub fn with_large_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(syclcheck_analyzer::STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap();
    });
}
