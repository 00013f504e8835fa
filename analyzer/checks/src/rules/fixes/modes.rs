//! Edits to an accessor's mode and properties.

use syclcheck_graph::{AccessMode, AccessorId, AccessorKind, Role, SpellingForm};

use super::Facts;
use super::arguments::{Call, is_path};
use super::dialect::{is_legacy, qualifier, uses_2020_names};
use super::tokens::Tokens;
use super::uses::{self, Mention};
use crate::rules::Context;
use crate::{Edit, Fix};

fn safe_fix(title: impl Into<String>, edits: Vec<Edit>) -> Fix {
    Fix {
        title: title.into(),
        safe: true,
        edits,
    }
}

/// The mode's template argument, if it is an enumerator written in this call.
fn written_mode(call: &Call) -> Option<Tokens> {
    let mode = call.template_argument(if call.form() == SpellingForm::Typed {
        2
    } else {
        0
    })?;
    let is_enumerator = call.code.before(mode.end, 2) == "::"
        && matches!(call.code.before(mode.end, 1), "write" | "read_write");
    (is_enumerator && is_path(call.code, mode.clone())).then_some(mode)
}

fn replace_last(call: &Call, name: &Tokens, word: &str) -> Edit {
    call.code.replace(name.end - 1..name.end, word)
}

/// `get_access(h)`, which names no mode and may take a tag as well as a template argument.
fn is_bare_get_access(call: &Call) -> bool {
    call.form() == SpellingForm::GetAccessWithMode
        && call.code.before(call.open, 1) == "get_access"
        && matches!(call.arguments[..], [(Role::Handler, _)])
}

fn give_mode(call: &Call, mode: &str) -> Option<Edit> {
    // In a template, the buffer's type may be dependent.
    let is_dependent = call.code.contains(&["template"]);
    let keyword = if is_dependent { "template " } else { "" };
    let method = format!(
        "{keyword}get_access<{}access::mode::{mode}>",
        qualifier(call)
    );
    (call.code.before(call.open, 2) != "template")
        .then(|| call.code.replace(call.open - 1..call.open, method))
}

pub(super) fn add_no_init(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let mut fix = discard_contents(cx, call, id)?;
    // A placeholder would discard the contents for every command that requires it.
    fix.safe &= cx.graph[id].group.is_some();
    Some(fix)
}

fn discard_contents(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let code = call.code;
    let with_mode = call.form() == SpellingForm::GetAccessWithMode;
    let discard = || use_discard_mode(cx, call, id);
    if is_legacy(cx, code)
        && matches!(
            call.form(),
            SpellingForm::GetAccessWithMode | SpellingForm::Typed
        )
    {
        return discard();
    }
    let property = || {
        let edits = match with_mode {
            true => use_tag_and_no_init(cx, call, id)?,
            false => vec![add_property(cx, call, id)?],
        };
        Some(safe_fix("add `no_init`", edits))
    };
    match with_mode && !uses_2020_names(code) && !is_bare_get_access(call) {
        true => discard().or_else(property),
        false => property().or_else(discard),
    }
}

fn use_discard_mode(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let mode = match cx.graph[id].mode? {
        AccessMode::Write => "discard_write",
        AccessMode::ReadWrite => "discard_read_write",
        _ => return None,
    };
    let edit = match written_mode(call) {
        Some(written) => replace_last(call, &written, mode),
        None if is_bare_get_access(call) => give_mode(call, mode)?,
        None => return None,
    };
    (call.argument(Role::Tag).is_none() && uses::all(cx, call, id, |found| found != Mention::Other))
        .then(|| safe_fix(format!("use `{mode}`"), vec![edit]))
}

/// `get_access<Mode>(h)` takes no properties; `get_access(h, tag, ..)` does, and gives the same type.
fn use_tag_and_no_init(cx: &Context, call: &Call, id: AccessorId) -> Option<Vec<Edit>> {
    let (code, sycl) = (call.code, qualifier(call));
    let tag = match cx.graph[id].mode? {
        AccessMode::Write => "write_only",
        AccessMode::ReadWrite => "read_write",
        _ => return None,
    };
    let append = call.append(&format!("{sycl}{tag}, {sycl}no_init"))?;
    if is_bare_get_access(call) {
        return Some(vec![append]);
    }
    let mode = written_mode(call)?;
    let is_plain = mode.end + 1 == call.open
        && code.before(mode.start, 2) == "get_access"
        && matches!(call.arguments[..], [(Role::Handler, _)]);
    let keyword = usize::from(code.before(mode.start, 3) == "template");
    is_plain.then(|| {
        vec![
            code.replace(mode.start - 2 - keyword..call.open, "get_access"),
            append,
        ]
    })
}

fn add_property(cx: &Context, call: &Call, id: AccessorId) -> Option<Edit> {
    let no_init = format!("{}no_init", qualifier(call));
    if call.argument(Role::Properties).is_none() {
        return call.append(&no_init);
    }
    let (open, class) = call.inline_list()?;
    let keeps_type = class == "property_list" || call.form() == SpellingForm::Typed;
    (keeps_type || uses::all(cx, call, id, |found| found != Mention::Other))
        .then(|| call.add_to_list(open, &no_init))
}

pub(super) fn narrow_to_read(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let accessor = &cx.graph[id];
    let root = cx.graph.root(accessor.buffer?);
    let may_be_const = |found| match found {
        Mention::Subscript(start, end) => uses::may_be_const(cx, call.code, id, start..end),
        Mention::Neutral | Mention::Source => true,
        Mention::Operand | Mention::Other => false,
    };
    if accessor.no_init != Some(false) || !uses::all(cx, call, id, may_be_const) {
        return None;
    }
    let tag = match call.argument(Role::Tag) {
        Some(tag) => Some(narrow_tag(call, &tag)?),
        None => None,
    };
    let edits = match (call.form(), tag) {
        (SpellingForm::Deduced | SpellingForm::GetAccessForwarding, Some(tag)) => vec![tag],
        (SpellingForm::Deduced | SpellingForm::GetAccessForwarding, None) => {
            vec![add_read_tag(call)?]
        }
        (SpellingForm::GetAccessWithMode, _) if is_bare_get_access(call) => {
            match is_legacy(cx, call.code) {
                true => vec![give_mode(call, "read")?],
                false => vec![add_read_tag(call)?],
            }
        }
        (SpellingForm::GetAccessWithMode | SpellingForm::Typed, tag) => {
            let mode = narrow_template_arguments(cx, call, accessor.kind)?;
            std::iter::once(mode).chain(tag).collect()
        }
    };
    Some(Fix {
        title: "make it read-only".into(),
        safe: !Facts::of(cx).needs_every_accessor(root),
        edits,
    })
}

fn narrow_tag(call: &Call, tag: &Tokens) -> Option<Edit> {
    let narrow = match call.code.before(tag.end, 1) {
        "read_write" | "write_only" => "read_only",
        "read_write_host_task" | "write_only_host_task" => "read_only_host_task",
        _ => return None,
    };
    is_path(call.code, tag.clone()).then(|| {
        let prefix = call.code.slice(&(tag.start..tag.end - 1));
        match qualifier(call) {
            sycl if sycl == prefix => replace_last(call, tag, narrow),
            sycl => call.code.replace(tag.clone(), format!("{sycl}{narrow}")),
        }
    })
}

fn add_read_tag(call: &Call) -> Option<Edit> {
    let mut arguments = call.arguments.iter();
    let (_, last) = arguments.rfind(|(role, _)| *role != Role::Properties)?;
    let tag = format!(", {}read_only", qualifier(call));
    Some(call.code.insert_after(last.end - 1, tag))
}

fn narrow_template_arguments(cx: &Context, call: &Call, kind: AccessorKind) -> Option<Edit> {
    if let Some(mode) = written_mode(call) {
        return Some(replace_last(call, &mode, "read"));
    }
    // The default mode, of `accessor<T>` or `accessor<T, D>`.
    let count = call.spelling.template_arguments.len();
    let class = call.code.before(call.template_argument(0)?.start, 2);
    let last = call.template_argument(count.checked_sub(1)?)?;
    let dimensions = if count == 1 { ", 1" } else { "" };
    let modes = if is_legacy(cx, call.code) {
        "access::mode"
    } else {
        "access_mode"
    };
    let text = format!("{dimensions}, {}{modes}::read", qualifier(call));
    (kind == AccessorKind::Device
        && class == "accessor"
        && count <= 2
        && call.code.at(last.end) == ">")
        .then(|| call.code.insert_after(last.end - 1, text))
}

pub(super) fn add_no_offset(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let is_deduced = matches!(
        call.form(),
        SpellingForm::Deduced | SpellingForm::GetAccessForwarding
    );

    if !(is_deduced || is_bare_get_access(call) && !is_legacy(cx, call.code))
        || !uses::all(cx, call, id, Mention::is_subscript_or_neutral)
    {
        return None;
    }
    let (code, oneapi) = (call.code, format!("{}ext::oneapi::", qualifier(call)));
    let no_offset = format!("{oneapi}no_offset");
    let list_with = |others: &str| format!("{oneapi}accessor_property_list{{{no_offset}{others}}}");
    let edit = match (call.argument(Role::Properties), call.inline_list()) {
        (None, _) => call.append(&list_with(""))?,
        (Some(_), Some((open, "accessor_property_list"))) => call.add_to_list(open, &no_offset),
        (Some(bare), None)
            if code.before(bare.end, 1) == "no_init" && is_path(code, bare.clone()) =>
        {
            code.replace(bare.clone(), list_with(&format!(", {}", code.slice(&bare))))
        }
        _ => return None,
    };
    Some(safe_fix("add `no_offset`", vec![edit]))
}
