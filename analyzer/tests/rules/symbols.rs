//! The kernels' symbols against those that DPC++ gave.

use std::collections::BTreeSet;

use crate::program::Program;

#[test]
fn symbols_equal_the_compilers() {
    let mut faults = Vec::new();
    for path in crate::fixtures("symbols") {
        let program = Program::read(&path);
        let lines: Vec<&str> = program.text.lines().collect();
        let recorded = std::fs::read_to_string(path.with_extension("symbols")).unwrap();
        let wanted: BTreeSet<(u32, &str)> = (recorded.lines())
            .map(|row| row.split_once(' ').unwrap())
            .map(|(line, symbol)| (line.parse().unwrap(), symbol))
            .filter(|&(line, _)| !lines[line as usize - 1].ends_with("// no symbol"))
            .collect();
        assert!(!wanted.is_empty(), "{}", program.name());
        let analysis = program.analyse();
        let given: BTreeSet<(u32, &str)> = (analysis.report.kernels.iter())
            .filter_map(|it| Some((analysis.spelled_line(it.span), it.entry.symbol.as_deref()?)))
            .collect();
        for row @ (line, symbol) in wanted.symmetric_difference(&given) {
            let fault = if given.contains(row) {
                "false"
            } else {
                "missed"
            };
            faults.push(format!("{}:{line}: {fault} {symbol}", program.name()));
        }
    }
    crate::assert_no_faults(&faults);
}
