//! Edits that change or add a buffer.

use syclcheck_front::headers::Implementation;
use syclcheck_graph::{
    AccessorId, AccessorKind, Buffer, BufferId, BufferSource, CommandKind, Event, HostForm,
    HostView, Object, RegionId, Role, SpellingForm, Target,
};

use super::Facts;
use super::arguments::{Call, constructs, is_path, is_pure};
use super::dialect::{is_legacy, qualifier};
use super::facts::Setting;
use super::statements::{Declaration, insert_after, insert_before, remove};
use super::tokens::{Code, Tokens};
use super::uses::{self, Mention};
use crate::rules::Context;
use crate::{Edit, Fix};

/// The declaration of a buffer, if non-const methods can be called on it.
fn mutable_declaration<'a>(call: &Call<'a>, buffer: &'a Buffer) -> Option<Declaration<'a>> {
    let declaration = Declaration::of(call, buffer.name.as_deref())?;
    let is_const = call.code.at(declaration.statement.start) == "const"
        || call.code.before(declaration.at, 1) == "const";
    let is_by_value = !matches!(call.code.before(declaration.at, 1), "*" | "&" | "&&");
    let is_allocated = (call.code.words(declaration.at..call.open).iter())
        .any(|&word| word == "new" || word.starts_with("make_"));
    (!is_const && is_by_value && !is_allocated && !call.code.is_conditional(&declaration.statement))
        .then_some(declaration)
}

pub(super) fn drop_write_back(cx: &Context, call: &Call, id: BufferId) -> Option<Fix> {
    let (code, facts) = (call.code, Facts::of(cx));
    let declaration = mutable_declaration(call, &cx.graph[id])?;
    let edit = match facts.settings(id) {
        [] => {
            let statement = format!("{}.set_write_back(false);", declaration.name);
            insert_after(code, &declaration.statement, &statement)
        }
        [Setting::FinalData] if matches!(cx.graph[id].source, BufferSource::Range) => {
            remove(code, &final_data_statement(cx, code, &declaration)?)
        }
        _ => return None,
    };
    // These destructors wait with or without a write-back.
    let still_waits = matches!(
        cx.graph[id].source,
        BufferSource::Host {
            form: HostForm::Pointer | HostForm::Container,
            ..
        }
    );
    Some(Fix {
        title: "cancel the write-back".into(),
        safe: still_waits || facts.may_lose_final_wait(id),
        edits: vec![edit],
    })
}

/// A call of `set_final_data` right after the declaration.
fn final_data_statement(cx: &Context, code: &Code, declaration: &Declaration) -> Option<Tokens> {
    let start = declaration.statement.end;
    let close = code.closer(start + 3)?;
    let is_plain = code.words(start..start + 4) == [declaration.name, ".", "set_final_data", "("]
        && code.at(close + 1) == ";"
        && !code.is_conditional(&(declaration.statement.start..close + 2));
    (is_plain && is_pure(cx, code, start + 4..close)).then_some(start..close + 2)
}

pub(super) fn build_from_range(cx: &Context, call: &Call, id: BufferId) -> Option<Fix> {
    let (code, buffer) = (call.code, &cx.graph[id]);
    let BufferSource::Host { view, form } = &buffer.source else {
        return None;
    };
    let declaration = mutable_declaration(call, buffer)?;
    let data = call.argument(Role::HostData)?;
    let is_plain = |(role, _): &(Role, Tokens)| matches!(role, Role::HostData | Role::Range);
    if !call.arguments.iter().all(is_plain) || !is_pure(cx, code, data.clone()) {
        return None;
    }
    let (sycl, dimensions) = (qualifier(call), buffer.range.len());
    let (pointer, range) = match (form, call.argument(Role::Range)) {
        (HostForm::Iterators | HostForm::SharedPointer, _) => return None,
        (_, Some(range)) if code.at(range.start) == "{" && dimensions > 0 => (
            code.slice(&data).to_string(),
            format!("{sycl}range<{dimensions}>{}", code.slice(&range)),
        ),
        (_, Some(range)) => (code.slice(&data).into(), code.slice(&range).into()),
        (_, None) => {
            let container = postfix_operand(call, &data);
            let range = format!("{sycl}range<1>({container}.size())");
            (format!("{container}.data()"), range)
        }
    };
    let mut edits = Vec::new();
    if call.form() == SpellingForm::Deduced {
        edits.push(spell_type(call, &declaration, buffer, &pointer)?);
    }
    // With parentheses, `b(range<1>(n))` would declare a function.
    edits.push(code.replace(call.open..call.close + 1, format!("{{{range}}}")));
    if *form != HostForm::Const {
        let statement = format!("{}.set_final_data({pointer});", declaration.name);
        edits.push(insert_after(code, &declaration.statement, &statement));
    }
    let facts = Facts::of(cx);
    // The destructor of a buffer from a range waits only if it writes back.
    let keeps_its_wait = match facts.settings(id) {
        [] if *form != HostForm::Const => true,
        [] | [Setting::NoWriteBack] => facts.may_lose_final_wait(id),
        _ => false,
    };
    let is_left_alone = |view: &HostView| !may_look_at_host_memory(cx, id, view.region);
    Some(Fix {
        title: "build the buffer from its range".into(),
        safe: keeps_its_wait && declaration.is_alone && view.as_ref().is_some_and(is_left_alone),
        edits,
    })
}

fn postfix_operand(call: &Call, tokens: &Tokens) -> String {
    let text = call.code.slice(tokens);
    match is_path(call.code, tokens.clone()) {
        true => text.into(),
        false => format!("({text})"),
    }
}

/// Without the host memory, the element type can't be deduced.
fn spell_type(
    call: &Call,
    declaration: &Declaration,
    buffer: &Buffer,
    pointer: &str,
) -> Option<Edit> {
    let code = call.code;
    let class = (declaration.statement.start..call.open)
        .rfind(|&at| code.at(at) == "buffer" && at != declaration.at)?;
    let in_template = buffer.site.calls().any(|call| call.is_template);
    let element = match buffer.element_type.as_deref() {
        Some(name) if uses::is_number_type(name) && !in_template => name.to_string(),
        _ => format!("std::decay_t<decltype(*({pointer}))>"),
    };
    let arguments = match buffer.range.len() {
        0 => return None,
        1 => format!("<{element}>"),
        dimensions => format!("<{element}, {dimensions}>"),
    };
    (declaration.is_alone).then(|| code.insert_after(class, arguments))
}

/// A buffer on host memory may keep its data there, and a program can come to rely on that.
fn may_look_at_host_memory(cx: &Context, id: BufferId, region: RegionId) -> bool {
    let graph = cx.graph;
    let start = Facts::of(cx)
        .created_at
        .get(&id)
        .copied()
        .unwrap_or_default();
    let alive = cx
        .reached
        .events
        .iter()
        .skip(start)
        .map(|&(event, _)| event);
    let is_ours = |accessor: AccessorId| {
        graph[accessor]
            .buffer
            .is_some_and(|buffer| graph.root(buffer) == id)
    };
    for event in alive {
        let looks = match *event {
            Event::DestroyBuffer(other) if other == id => return false,
            Event::Access(ref access) => access.target == Target::Region(region),
            Event::Escape(object) => [Object::Buffer(id), Object::Region(region)].contains(&object),
            Event::CreateAccessor(made) => graph[made].kind == AccessorKind::Host && is_ours(made),
            Event::Submit(command) => matches!(graph[command].kind, CommandKind::UpdateHost),
            _ => false,
        };
        if looks {
            return true;
        }
    }
    true
}

pub(super) fn use_sub_buffer(cx: &Context, call: &Call, id: AccessorId) -> Option<Fix> {
    let code = call.code;
    let declaration = Declaration::of(call, cx.graph[id].name.as_deref())?;
    let (range, offset) = (call.argument(Role::Range)?, call.argument(Role::Offset)?);
    let parent = call.argument(Role::Buffer).or_else(|| call.head())?;

    let name = format!("{}_buffer", declaration.name);
    // `get_offset()` and the pointers would change their meaning.
    if !uses::all(cx, call, id, Mention::is_subscript_or_neutral)
        || cx.library.implementation != Implementation::Dpcpp
        || !is_path(code, parent.clone())
        || code.at(parent.end) == "->"
        || code.contains(&[&name])
    {
        return None;
    }
    let parent_name = code.slice(&parent);
    let is_deducible =
        constructs(code, &range, "range").is_some() && constructs(code, &offset, "id").is_some();
    let class = match is_deducible && !is_legacy(cx, code) {
        true => format!("{}buffer", qualifier(call)),
        false => format!("std::decay_t<decltype({parent_name})>"),
    };
    let (offset, range) = (code.slice(&offset), code.slice(&range));
    let sub_buffer = format!("{class} {name}({parent_name}, {offset}, {range});");
    Some(Fix {
        title: "access a sub-buffer".into(),
        safe: false,
        edits: vec![
            insert_before(code, &declaration.statement, &sub_buffer),
            code.replace(parent, name),
            call.remove(Role::Range)?,
            call.remove(Role::Offset)?,
        ],
    })
}
