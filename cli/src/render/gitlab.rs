//! GitLab's Code Quality report.

use serde_json::{Value, json};
use syclcheck_analyzer::rules::Level;

use super::places::Places;
use super::{Region, Results};

pub fn issues(results: &Results) -> Vec<Value> {
    let places = Places::new(results);
    let issues = places.findings().into_iter().map(|(finding, fingerprint)| {
        let at = Region::new(finding.diagnostic.span, results.sources);
        let path = places.name(finding.diagnostic.span);
        json!({
            "check_name": finding.rule.name,
            "description": finding.diagnostic.message,
            "fingerprint": fingerprint,
            "severity": if finding.level == Level::Error { "critical" } else { "minor" },
            "location": {"path": path, "lines": {"begin": at.line, "end": at.end_line}},
        })
    });
    issues.collect()
}
