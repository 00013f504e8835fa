//! What a kernel needs of its device, for its hover.

use syclcheck_analyzer::KernelReport;
use syclcheck_analyzer::insights::KernelNeeds;
use syclcheck_analyzer::transfers::Amount;

use super::distinct;
use super::hover::extents;
use crate::check::Checked;

/// A kernel may be launched with many sizes.
const MAX_LINES: usize = 4;

/// A line for each different launch. Empty where no run launches the kernel.
pub fn lines(checked: &Checked, kernel: &KernelReport) -> Vec<String> {
    let all = checked.reports().flat_map(|it| &it.insights.kernels);
    let own = all.filter(|it| {
        let span = checked.sources().spelling(it.span);
        (span.file, span.start) == (kernel.span.file, kernel.span.start)
            && it.name == kernel.entry.name
    });
    let mut lines = distinct(own.map(line));
    lines.truncate(MAX_LINES);
    lines
}

fn line(needs: &KernelNeeds) -> String {
    let mut aspects = Vec::from_iter(needs.aspects.iter().map(|it| format!("`{}`", it.name())));
    aspects.extend(
        needs
            .is_partial
            .then(|| "those of code that was not analysed".into()),
    );
    let mut facts = vec![match aspects.is_empty() {
        true => "aspects: none found".to_string(),
        false => format!("aspects: {}", aspects.join(", ")),
    }];
    facts.push(match &needs.local_bytes {
        Amount::Known(0) => "local memory: none".into(),
        bytes => format!("local memory: {}", bytes.as_bytes()),
    });
    if !needs.work_group.is_empty() {
        facts.push(format!("work-group: {}", extents(&needs.work_group, " × ")));
    }
    facts.extend(needs.sub_group.map(|size| format!("sub-group: {size}")));
    format!("Needs {}", facts.join(" · "))
}
