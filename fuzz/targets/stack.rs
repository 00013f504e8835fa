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
            catch_overflows();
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

/// libFuzzer's handler needs a stack of its own to save the input that overflows this thread's.
fn catch_overflows() {
    let room = vec![0u8; 1 << 20].leak();
    let stack = libc::stack_t {
        ss_sp: room.as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: room.len(),
    };
    // SAFETY: the memory is never freed, and nothing else uses it.
    assert_eq!(
        unsafe { libc::sigaltstack(&stack, std::ptr::null_mut()) },
        0
    );
}
