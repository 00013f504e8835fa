//! libFuzzer's own thread is too small for the analyzer.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};

/// Runs every input on one thread, as starting one costs more than most inputs.
pub fn with_large_stack(work: fn(&[u8]), bytes: &[u8]) {
    static INPUTS: OnceLock<Sender<(Vec<u8>, Sender<()>)>> = OnceLock::new();
    let inputs = INPUTS.get_or_init(|| {
        let (inputs, received) = mpsc::channel::<(Vec<u8>, Sender<()>)>();
        let thread = std::thread::Builder::new().stack_size(syclcheck_analyzer::STACK_BYTES);
        let serve = move || {
            for (bytes, done) in received {
                work(&bytes);
                done.send(()).unwrap();
            }
        };
        thread.spawn(serve).unwrap();
        inputs
    });
    let (done, awaited) = mpsc::channel();
    inputs.send((bytes.to_vec(), done)).unwrap();
    awaited.recv().unwrap();
}
