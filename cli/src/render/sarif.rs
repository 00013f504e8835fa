//! SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use syclcheck_analyzer::Fix;
use syclcheck_analyzer::rules::{self, Level, Rule};
use syclcheck_analyzer::source::Span;
use syclcheck_project::{Error, Finding, file_uri};

use super::places::Places;
use super::{Region, Results, includes, related};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// The usual name of the repository's root. Its place is left to the reader, whose checkout it is.
const ROOT_ID: &str = "%SRCROOT%";

pub fn log(results: &Results) -> Value {
    let (outcome, places) = (results.outcome, &Places::new(results));
    let findings = places.findings().into_iter();
    let files = (outcome.failures.iter()).map(|error| notification(error, places));
    let mut skipped = Vec::from_iter(&outcome.skipped);
    skipped.sort_by_key(|region| places.path(region.span).as_os_str());
    let skipped = skipped.into_iter().map(|region| {
        let text = format!("not analysed: {}", region.reason);
        let locations = [location(region.span, places)];
        json!({"level": "note", "message": message(&text), "locations": locations})
    });
    let is_unchecked = outcome.findings.iter().any(Finding::is_unchecked_file);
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
                "executionSuccessful": outcome.failures.is_empty() && !is_unchecked,
                "toolExecutionNotifications": Vec::from_iter(files.chain(skipped)),
            }],
            "originalUriBaseIds": {ROOT_ID: {"description": message("The root of the repository.")}},
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.map(|(finding, id)| result(finding, &id, places))),
        }],
    })
}

fn notification(error: &Error, places: &Places) -> Value {
    let Some(file) = &error.file else {
        return json!({"level": "error", "message": message(&error.message)});
    };
    let path = places.sources.absolute(Path::new(file));
    let from_root = Error {
        file: Some(places.root.name(&path)),
        ..error.clone()
    };
    let locations = [json!({"physicalLocation": {"artifactLocation": artifact(&path, places)}})];
    json!({"level": "error", "message": message(&from_root.to_string()), "locations": locations})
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

fn result(finding: &Finding, fingerprint: &str, places: &Places) -> Value {
    let diagnostic = &finding.diagnostic;
    let mut notes = related(finding, places.sources);
    notes.extend(includes(finding));
    let mut text = escaped(&diagnostic.message);
    // Code scanning shows only the related locations that the message links to.
    for (id, note) in notes.iter().enumerate() {
        text += &format!("\nnote: [{}]({id})", escaped(&note.message));
    }
    if let Some(help) = &diagnostic.help {
        text += &format!("\nhelp: {}", escaped(help));
    }
    let related = notes.iter().enumerate().map(|(id, note)| {
        let mut location = location(note.span, places);
        (location["id"], location["message"]) = (id.into(), message(&note.message));
        location
    });
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rules::all().iter().position(|rule| rule.name == finding.rule.name),
        "level": finding.level.name(),
        "message": {"text": text},
        "locations": [location(diagnostic.span, places)],
        "relatedLocations": Vec::from_iter(related),
        "partialFingerprints": {"syclcheck/v1": fingerprint},
        "fixes": Vec::from_iter(diagnostic.fix.iter().map(|found| fix(found, places))),
    })
}

fn message(text: &str) -> Value {
    json!({"text": escaped(text)})
}

/// In a message, `{0}` would be a placeholder (§3.11.5) and `[text](target)` a link (§3.11.6).
fn escaped(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

fn fix(fix: &Fix, places: &Places) -> Value {
    let mut by_file: BTreeMap<&Path, Vec<Value>> = BTreeMap::new();
    for edit in &fix.edits {
        let deleted = Region::new(edit.span, places.sources);
        let replacement = json!({
            "deletedRegion": region(deleted),
            "insertedContent": {"text": edit.replacement},
        });
        by_file
            .entry(places.path(edit.span))
            .or_default()
            .push(replacement);
    }
    let changes = by_file.into_iter().map(
        |(file, edits)| json!({"artifactLocation": artifact(file, places), "replacements": edits}),
    );
    json!({
        "description": message(&fix.title),
        "artifactChanges": Vec::from_iter(changes),
        "properties": {"safe": fix.safe},
    })
}

fn location(span: Span, places: &Places) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": artifact(places.path(span), places),
        "region": region(Region::new(span, places.sources)),
    }})
}

/// A file outside the repository has an absolute URI.
fn artifact(file: &Path, places: &Places) -> Value {
    let uri = |path: &Path| file_uri(path).map(String::from).unwrap_or_default();
    let (file, root) = (uri(&places.root.tracked(file)), uri(places.root.folder()));
    match file.strip_prefix(&format!("{}/", root.trim_end_matches('/'))) {
        // Before a colon, a relative URI's first part would be a scheme.
        Some(relative) => json!({"uri": relative.replace(':', "%3A"), "uriBaseId": ROOT_ID}),
        None => json!({"uri": file}),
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
