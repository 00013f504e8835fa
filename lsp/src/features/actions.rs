//! Code actions: quick fixes, silencing, "fix all", and the dataflow page for editors without lenses.

use lsp_types::*;
use serde_json::json;
use similar::{DiffTag, TextDiff};
use syclcheck_analyzer::rules::Group;
use syclcheck_analyzer::source::{FileProvider, Overlay};
use syclcheck_analyzer::{Edit, Fix};
use syclcheck_project::{Error, Finding, Fixer, is_header};

use super::{commands, dataflow, diagnostics, kernels, silence};
use crate::change::Change;
use crate::check::{Checked, Purpose, offsets};

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.syclcheck");
const DATAFLOW: CodeActionKind = CodeActionKind::new("source.dataflow.syclcheck");
pub const KINDS: [CodeActionKind; 3] = [CodeActionKind::QUICKFIX, FIX_ALL, DATAFLOW];

/// Comparing lines takes memory for each, so a longer document gets one edit for all its fixes.
const MAX_COMPARED_LINES: usize = 200_000;

/// The edits to one file, with its version if it is open.
type FileEdits = (Url, Option<i32>, Vec<TextEdit>);

pub fn actions(checked: &Checked, params: &CodeActionParams) -> Result<CodeActionResponse, Error> {
    let only = params.context.only.as_deref();
    let wants =
        |kind: &CodeActionKind| only.is_none_or(|only| only.iter().any(|it| covers(it, kind)));
    let touches = |range: Range| range.start <= params.range.end && params.range.start <= range.end;
    let mut chosen: Vec<&Finding> = checked.outcome.findings.iter().collect();
    chosen.retain(|finding| touches(diagnostics::range(checked, finding)));
    let mut actions = Vec::new();
    if wants(&CodeActionKind::QUICKFIX) {
        actions.extend(chosen.iter().filter_map(|it| quick_fix(checked, it)));
        actions.extend(chosen.iter().filter_map(|it| silencing(checked, it)));
    }
    if wants(&FIX_ALL) && (only.is_some() || !chosen.is_empty()) {
        actions.extend(fix_all_action(checked, only.is_some())?);
    }
    let lines = params.range.start.line..=params.range.end.line;
    let mut kernels = kernels::here(checked).into_iter();
    if wants(&DATAFLOW) && kernels.any(|kernel| lines.contains(&kernel.range.start.line)) {
        let command = dataflow::command(checked, "Show the dataflow".into());
        actions.push(CodeAction {
            title: command.title.clone(),
            kind: Some(DATAFLOW),
            command: Some(command),
            ..CodeAction::default()
        });
    }
    let offer = |action| commands::for_client(checked, action);
    Ok(actions.into_iter().filter_map(offer).collect())
}

/// Kinds form a tree: `source` covers `source.fixAll`.
fn covers(wanted: &CodeActionKind, kind: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(wanted.as_str());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || rest == kind.as_str())
}

fn quick_fix(checked: &Checked, finding: &Finding) -> Option<CodeAction> {
    let (source, fix) = vetted_fix(checked, finding)?;
    let title = match fix.safe {
        true => fix.title.clone(),
        false => format!("{} (may change the result)", fix.title),
    };
    let edit = workspace_edit(checked, by_file(source, &fix.edits)?);
    Some(CodeAction {
        is_preferred: (checked.subject.client.takes_preferred_actions).then_some(fix.safe),
        ..for_finding(checked, finding, title, edit)
    })
}

/// A fix in a header has to hold for all its includers. The spans belong to the returned check.
fn vetted_fix<'a>(checked: &'a Checked, finding: &'a Finding) -> Option<(&'a Checked, &'a Fix)> {
    let fix = finding.diagnostic.fix.as_ref()?;
    if stays_in_document(checked, fix) && !is_header(&checked.subject.path) {
        return Some((checked, fix));
    }
    let identity = |checked: &'a Checked, finding: &Finding| {
        let span = finding.diagnostic.span;
        (finding.rule.name, checked.path_of(span), offsets(span))
    };
    let vetted = checked.vetted();
    let mut findings = vetted.outcome.findings.iter();
    let same = findings.find(|it| identity(vetted, it) == identity(checked, finding))?;
    Some((vetted, same.diagnostic.fix.as_ref()?))
}

fn stays_in_document(checked: &Checked, fix: &Fix) -> bool {
    fix.edits.iter().all(|edit| checked.holds(edit.span))
}

fn silencing(checked: &Checked, finding: &Finding) -> Option<CodeAction> {
    let (span, rule) = (finding.diagnostic.span, finding.rule);
    if !checked.holds(span) || rule.group == Group::Suppressions || finding.is_unchecked_file() {
        return None;
    }
    let edit = silence::edit(checked.text(), span.start as usize, rule.name);
    let title = format!("Silence {} on this line", rule.name);
    let edit = document_edit(checked, vec![edit]);
    Some(for_finding(checked, finding, title, edit))
}

fn for_finding(
    checked: &Checked,
    finding: &Finding,
    title: String,
    edit: WorkspaceEdit,
) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostics::of_finding(checked, finding)]),
        edit: Some(edit),
        ..CodeAction::default()
    }
}

/// Computing the edit takes several analyses, so it is deferred unless the user asked for this
/// action.
fn fix_all_action(checked: &Checked, was_asked_for: bool) -> Result<Option<CodeAction>, Error> {
    let unsafe_fixes = allows_unsafe_fixes(checked);
    let checked = match is_header(&checked.subject.path) {
        true => checked.vetted(),
        false => checked,
    };
    let mut fixes = (checked.outcome.findings.iter()).flat_map(|it| &it.diagnostic.fix);
    if !fixes.any(|fix| (fix.safe || unsafe_fixes) && stays_in_document(checked, fix)) {
        return Ok(None);
    }
    let mut action = CodeAction {
        title: "Fix all syclcheck findings in this file".into(),
        kind: Some(FIX_ALL),
        ..CodeAction::default()
    };
    if checked.subject.client.resolves_edits && !was_asked_for {
        action.data = Some(json!(checked.subject.document.uri));
        return Ok(Some(action));
    }
    match fix_all(checked) {
        Ok(edit) => action.edit = Some(edit),
        Err(error) if was_asked_for => return Err(error),
        Err(_) => return Ok(None),
    }
    Ok(Some(action))
}

fn allows_unsafe_fixes(checked: &Checked) -> bool {
    let preferences = checked.subject.project.preferences(&checked.subject.path);
    preferences.is_ok_and(|preferences| preferences.unsafe_fixes)
}

/// What `--fix` would do, but to this document only: editors run it on saving.
pub fn fix_all(checked: &Checked) -> Result<WorkspaceEdit, Error> {
    let subject = &checked.subject;
    let mut original = Overlay::in_memory();
    original.insert(&subject.path, checked.text().for_analysis());
    let mut fixer = Fixer::new(original, allows_unsafe_fixes(checked));
    let purpose = match is_header(&subject.path) {
        true => Purpose::Fixing,
        false => Purpose::Typing,
    };
    loop {
        let text = fixer.overlay().read(&subject.path).map_err(Error::new)?;
        let text = String::from_utf8(text).map_err(Error::new)?;
        let pass = subject.with_text(text).check(purpose);
        let mut findings = pass.outcome.findings.clone();
        findings.retain(|it| (it.diagnostic.fix.iter()).all(|fix| stays_in_document(&pass, fix)));
        if !fixer.pass(&findings, pass.sources())? {
            break;
        }
    }
    let edits = fixer.into_files().into_iter().flat_map(|file| {
        let [before, after] = [&file.before, &file.after].map(|it| String::from_utf8_lossy(it));
        changed_lines(checked, &before, &after)
    });
    Ok(document_edit(checked, edits.collect()))
}

/// Small edits leave the cursor and the folds where they are.
fn changed_lines(checked: &Checked, before: &str, after: &str) -> Vec<TextEdit> {
    let text = checked.text();
    if text.line_breaks() > MAX_COMPARED_LINES {
        let (old, new) = Change::between(before, after).replacement();
        return vec![TextEdit::new(text.range(old), new.into())];
    }
    let diff = TextDiff::from_lines(before, after);
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    let edit = |op: &similar::DiffOp| {
        let old = op.old_range();
        let range = text.range(text.line_start(old.start)..text.line_start(old.end));
        let new = op.new_range().filter_map(|line| diff.new_slice(line));
        TextEdit::new(range, new.collect())
    };
    changes.map(edit).collect()
}

fn by_file(checked: &Checked, edits: &[Edit]) -> Option<Vec<FileEdits>> {
    let mut files: Vec<FileEdits> = Vec::new();
    for edit in edits {
        let Location { uri, range } = checked.location(edit.span)?;
        let new = (edit.replacement).replace('\n', checked.text_of(edit.span).line_end());
        let version = checked.document_of(edit.span).map(|open| open.version);
        let edit = TextEdit::new(range, new);
        match files.iter_mut().find(|(known, ..)| *known == uri) {
            Some((.., edits)) if edits.contains(&edit) => {}
            Some((.., edits)) => edits.push(edit),
            None => files.push((uri, version, vec![edit])),
        }
    }
    Some(files)
}

fn document_edit(checked: &Checked, edits: Vec<TextEdit>) -> WorkspaceEdit {
    let document = &checked.subject.document;
    let file = (document.uri.clone(), Some(document.version), edits);
    workspace_edit(checked, vec![file])
}

fn workspace_edit(checked: &Checked, files: Vec<FileEdits>) -> WorkspaceEdit {
    let files = files.into_iter();
    if !checked.subject.client.takes_versioned_edits {
        return WorkspaceEdit::new(files.map(|(uri, _, edits)| (uri, edits)).collect());
    }
    let versioned = files.map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(versioned.collect())),
        ..WorkspaceEdit::default()
    }
}
