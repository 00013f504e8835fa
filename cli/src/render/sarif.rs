//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use syclcheck_analyzer::Fix;
use syclcheck_analyzer::rules::{self, Level, Rule};
use syclcheck_analyzer::source::{Sources, Span};
use syclcheck_project::{Finding, fingerprints};

use super::{Region, Results, includes, related};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(results: &Results) -> Value {
    let Results {
        outcome, sources, ..
    } = *results;
    let findings = outcome
        .findings
        .iter()
        .zip(fingerprints(&outcome.findings, sources));
    let failures = outcome.failures.iter().map(|error| ("error", error));
    let files = failures.chain(outcome.oversized.iter().map(|error| ("note", error)));
    let files =
        files.map(|(level, error)| json!({"level": level, "message": message(&error.to_string())}));
    let skipped = outcome.skipped.iter().map(|region| {
        let text = format!("not analysed: {}", region.reason);
        let locations = [location(region.span, sources)];
        json!({"level": "note", "message": message(&text), "locations": locations})
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "syclcheck",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules::all().iter().map(|rule| descriptor(rule))),
            }},
            "invocations": [{
                "executionSuccessful": outcome.failures.is_empty(),
                "toolExecutionNotifications": Vec::from_iter(files.chain(skipped)),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.map(|(finding, id)| result(finding, &id, sources))),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let page = rule.page();
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {
            "enabled": rule.level != Level::Off,
            "level": rule.level.max(Level::Warning).name(),
        },
        "properties": {"tags": [rule.group.name()]},
    })
}

fn result(finding: &Finding, fingerprint: &str, sources: &Sources) -> Value {
    let diagnostic = &finding.diagnostic;
    let notes = related(finding, sources)
        .into_iter()
        .chain(includes(finding));
    let related = notes.enumerate().map(|(id, note)| {
        let mut location = location(note.span, sources);
        (location["id"], location["message"]) = (id.into(), message(&note.message));
        location
    });
    let text = match &diagnostic.help {
        Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    };
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rules::all().iter().position(|rule| rule.name == finding.rule.name),
        "level": finding.level.name(),
        "message": message(&text),
        "locations": [location(diagnostic.span, sources)],
        "relatedLocations": Vec::from_iter(related),
        "partialFingerprints": {"syclcheck/v1": fingerprint},
        "fixes": Vec::from_iter(diagnostic.fix.iter().map(|found| fix(found, sources))),
    })
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    match text.contains("](") {
        true => json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")}),
        false => json!({"text": text}),
    }
}

fn fix(fix: &Fix, sources: &Sources) -> Value {
    let mut by_file: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let deleted = Region::new(edit.span, sources);
        let replacement = json!({
            "deletedRegion": region(deleted),
            "insertedContent": {"text": edit.replacement},
        });
        by_file.entry(deleted.file).or_default().push(replacement);
    }
    let changes = by_file
        .into_iter()
        .map(|(file, edits)| json!({"artifactLocation": artifact(file), "replacements": edits}));
    json!({
        "description": message(&fix.title),
        "artifactChanges": Vec::from_iter(changes),
        "properties": {"safe": fix.safe},
    })
}

fn location(span: Span, sources: &Sources) -> Value {
    let place = Region::new(span, sources);
    json!({"physicalLocation": {"artifactLocation": artifact(place.file), "region": region(place)}})
}

fn artifact(file: &str) -> Value {
    let path = utf8_percent_encode(file, ESCAPED_IN_URI).to_string();
    match Path::new(file).is_absolute() {
        true => json!({"uri": format!("file:///{}", path.trim_start_matches('/'))}),
        false => json!({"uri": path}),
    }
}

fn region(region: Region) -> Value {
    json!({
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    })
}
