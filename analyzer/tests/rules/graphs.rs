//! Compares the program graphs with the stored dumps.

use syclcheck_analyzer::source::Overlay;
use syclcheck_analyzer::{Options, STACK_BYTES, Session};

#[test]
fn each_graph_is_as_stored() {
    let session = Session::new(Overlay::on_disk(), crate::repository());
    let options = Options {
        graph_dump: true,
        ..Options::default()
    };
    let compare = move || {
        let stale = |path: std::path::PathBuf| {
            let dump = session.analyze(&path, &options).ok().unwrap().graph_dump;
            assert!(dump.starts_with("run "), "{} has no run", path.display());
            crate::stale(&path.with_extension("graph"), &dump, "UPDATE_FIXTURES")
        };
        Vec::from_iter(crate::fixtures("graphs").into_iter().filter_map(stale))
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    crate::assert_no_faults(&thread.spawn(compare).unwrap().join().unwrap());
}
