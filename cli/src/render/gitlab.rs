//! GitLab's Code Quality report.

use serde_json::{Value, json};
use syclcheck_analyzer::rules::Level;
use syclcheck_project::fingerprints;

use super::{Region, Results};

pub fn issues(results: &Results) -> Vec<Value> {
    let findings = &results.outcome.findings;
    let identified = findings.iter().zip(fingerprints(findings, results.sources));
    let issues = identified.map(|(finding, fingerprint)| {
        let at = Region::new(finding.diagnostic.span, results.sources);
        json!({
            "check_name": finding.rule.name,
            "description": finding.diagnostic.message,
            "fingerprint": fingerprint,
            "severity": if finding.level == Level::Error { "critical" } else { "minor" },
            "location": {"path": at.file, "lines": {"begin": at.line, "end": at.end_line}},
        })
    });
    issues.collect()
}
