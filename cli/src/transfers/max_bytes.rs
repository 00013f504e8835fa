//! `--max-bytes`.

use syclcheck_analyzer::transfers::Plan;

use super::words;
use crate::{Status, output};

/// Without `main`, each function is held to the limit.
pub fn judge(plans: &[Plan], is_whole: bool, limit: u64) -> Status {
    let mut faults: Vec<String> = plans
        .iter()
        .filter_map(|plan| excess(plan, limit))
        .collect();
    if !is_whole {
        faults
            .push("the file was not analysed as a whole, so `--max-bytes` can't be proved".into());
    } else if plans.is_empty() {
        faults.push(
            "there is no `main` and no function that copies, so `--max-bytes` has nothing to check"
                .into(),
        );
    }
    faults.iter().for_each(output::error);
    match faults.is_empty() {
        true => Status::Clean,
        false => Status::Findings,
    }
}

fn excess(plan: &Plan, limit: u64) -> Option<String> {
    let function = &plan.function;
    let Some(bytes) = plan.most_bytes else {
        let least = plan.least_bytes();
        if least > limit {
            return Some(format!(
                "`{function}` copies at least {least} bytes, more than the {limit} of `--max-bytes`"
            ));
        }
        let advice =
            words::variables(std::slice::from_ref(plan)).map_or(String::new(), |names| match plan
                .lacks_command_line
            {
                true => {
                    format!("; give {names} with `--assume`, or the command line with `--args`")
                }
                false => format!("; give {names} with `--assume`"),
            });
        return Some(format!(
            "`{function}` can't be proved to copy at most {limit} bytes{advice}"
        ));
    };
    let copies = (plan.traffic.exact_bytes()).map_or("may copy", |_| "copies");
    (bytes > limit).then(|| {
        format!("`{function}` {copies} {bytes} bytes, more than the {limit} of `--max-bytes`")
    })
}
