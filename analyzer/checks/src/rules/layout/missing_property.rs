use syclcheck_graph::{Event, Lack, Note, Object, PropertyKind, Question, Run, Site};

use super::properties::spelled;
use crate::rules::surroundings::Surroundings;
use crate::rules::{Context, Finding, Group, Level, Manual, Rule, grouped};

pub(super) static RULE: Rule = Rule::new(
    "missing-property",
    Group::Layout,
    Level::Error,
    "`get_profiling_info` or `get_property` needs a property that its object was built without.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
`get_profiling_info` throws `errc::invalid` unless the event's queue was built with
`property::queue::enable_profiling`. So does `get_property<P>()` of a queue, buffer or accessor that was built
without `P`.

A call inside a `try` is not reported, nor is one that may be guarded by `has_property<P>()`. A \
`try` or a guard in a calling function counts too.",
    bad: "
auto finish_time() {
  sycl::queue q;
  sycl::event done = q.single_task([] {});
  return done.get_profiling_info<sycl::info::event_profiling::command_end>();
}",
    good: "
auto finish_time() {
  sycl::queue q{sycl::property::queue::enable_profiling{}};
  sycl::event done = q.single_task([] {});
  return done.get_profiling_info<sycl::info::event_profiling::command_end>();
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut events = cx.reached.events.iter();
    if !events.any(|(event, _)| matches!(event.note(), Some(Note::Lacks(_)))) {
        return Vec::new();
    }
    let calls = cx.graph.runs.iter().flat_map(|run| throwing_calls(cx, run));
    let calls = calls.map(|(lack, site)| ((lack.built.span, lack.is_profiling), (lack, site)));
    (grouped(calls).into_iter())
        .map(|(_, (lack, site), others)| describe(lack, site).also_at(others.iter().map(|it| it.1)))
        .collect()
}

fn throwing_calls<'a>(cx: &Context, run: &'a Run) -> Vec<(&'a Lack, &'a Site)> {
    let (mut calls, mut sees_all_queues) = (Vec::new(), run.is_main);
    let mut has_stored_event = false;
    Surroundings::walk(run, &mut |event, site, around| {
        has_stored_event |= matches!(event, Event::Escape(Object::Group(_)));
        sees_all_queues &= match event {
            Event::UnknownCall | Event::UnseenWork | Event::Escape(Object::Queue(_)) => false,
            Event::Submit(id) => cx.graph[*id].queue.is_some(),
            _ => true,
        };
        let Some(Note::Lacks(lack)) = event.note() else {
            return;
        };
        let is_tested = around.is_guarded_by(|question| {
            matches!(question, Question::Property(it)
                if *it == lack.property || *it == PropertyKind::Unknown)
        });
        // A loop over a container of events has no iterations unless an event was stored there.
        let is_proved = !lack.is_by_elimination
            || sees_all_queues && (has_stored_event || around.loops.is_empty());
        if is_proved && !is_tested && !may_be_for_another(cx, lack, site) {
            calls.push((lack, site));
        }
    });
    calls
}

/// Whether one condition may both pick an object that has the property, and lead to the call.
fn may_be_for_another(cx: &Context, lack: &Lack, call: &Site) -> bool {
    let mut others = cx.graph.contracts.built.values();
    call.guard.may_repeat_test_of(&lack.built.guard)
        && others.any(|it| {
            it.properties.contains(&lack.property) && !it.site.guard.is(&lack.built.guard)
        })
}

fn describe(lack: &Lack, site: &Site) -> Finding {
    let (property, noun) = (spelled(&lack.property), lack.noun);
    let message = match lack.is_profiling {
        true => format!("this throws, as the event's queue was built without {property}"),
        false => format!("this throws, as the {noun} was built without {property}"),
    };
    Finding::new(site, message)
        .label(lack.built.span, format!("the {noun} is built here"))
        .help(format!(
            "give the {noun}'s constructor the property, or ask `has_property` first"
        ))
}
