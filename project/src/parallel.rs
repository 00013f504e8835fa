//! Running the analyzer on threads with the stack that it needs, where a panic fails one item.

use std::cell::Cell;
use std::io;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use syclcheck_analyzer::STACK_BYTES;

thread_local! {
    static HAS_DEEP_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread that analyses single files itself, and so keeps its caches between them.
pub fn spawn_analyst(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        HAS_DEEP_STACK.set(true);
        work();
    })
}

/// One result for each item, in the items' order. `Err` describes a panic.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<Result<R, String>> {
    let cores = || thread::available_parallelism().ok();
    let threads = match items.len() {
        // Counting the cores reads several files.
        few @ (0 | 1) => few,
        many => jobs
            .or_else(cores)
            .map_or(1, NonZeroUsize::get)
            .min(many)
            .min(room_for_threads()),
    };
    if threads <= 1 && HAS_DEEP_STACK.get() {
        return items.iter().map(|item| caught(|| work(item))).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let claimed = claimed.map_while(|index| Some((index, items.get(index)?)));
        claimed
            .map(|(index, item)| (index, caught(|| work(item))))
            .collect::<Vec<_>>()
    };
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .ok()
        };
        // Go on with as many threads as could be started.
        let workers: Vec<_> = (0..threads).map_while(spawn).collect();
        for (index, result) in workers
            .into_iter()
            .flat_map(|worker| worker.join())
            .flatten()
        {
            results[index] = Some(result);
        }
    });
    let no_thread = || Err("no thread could be started".to_string());
    results
        .into_iter()
        .map(|result| result.unwrap_or_else(no_thread))
        .collect()
}

/// Under `ulimit -v`, each stack counts in full, and so does each thread's heap arena. Half the
/// address space is left for the analysis.
fn room_for_threads() -> usize {
    #[cfg(target_os = "linux")]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        const ARENA_BYTES: u64 = 128 << 20;
        return (limit / 2 / (STACK_BYTES as u64 + ARENA_BYTES)).max(1) as usize;
    }
    usize::MAX
}

/// `Err` describes a panic.
pub fn caught<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        format!(
            "internal error, which is a bug in syclcheck: {}",
            text.unwrap_or("panic")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_one_item_and_the_order_stays() {
        let results = map(&[4, 0, 2, 1], NonZeroUsize::new(3), |divisor| 8 / divisor);
        assert!(results[1].as_ref().unwrap_err().contains("divide by zero"));
        assert_eq!(results.into_iter().flatten().collect::<Vec<_>>(), [2, 4, 8]);
    }
}
