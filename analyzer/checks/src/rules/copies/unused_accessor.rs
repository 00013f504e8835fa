use syclcheck_graph::{AccessMode, AccessorId, BufferId};

use super::sized_buffer;
use super::usage::{Usage, Usages};
use crate::order::{
    Act, CopyState, Heading, History, Order, Saving, Searched, Side, Transfer, Use, Visit,
};
use crate::rules::{Cause, Cure, Finding, FixScope, Group, Level, Manual, Rule, words};

pub(super) static RULE: Rule = Rule::new(
    "unused-accessor",
    Group::Copies,
    Level::Warning,
    "Nothing uses an accessor, and it causes a copy.",
    MANUAL,
    |cx| cx.for_each_buffer(check),
)
.fixing(FixScope::Accessors)
.marking_unused();

const MANUAL: Manual = Manual {
    text: "
An accessor that is built with a handler, or given to `require`, has its buffer uploaded whether \
or not the command uses it. If it may write, the buffer is downloaded too.
An unused accessor that causes no copy is not reported, as it may be there to order two commands. \
Nor is one whose upload a later kernel needs anyway.",
    bad: "
void brighten(sycl::queue &q, sycl::buffer<int> &image, const std::vector<int> &bits) {
  sycl::buffer mask{bits};
  q.submit([&](sycl::handler &h) {
    sycl::accessor pixel{image, h};
    sycl::accessor keep{mask, h, sycl::read_only};
    h.parallel_for(image.get_range(), [=](sycl::id<1> i) { pixel[i] += 10; });
  });
}",
    good: "
void brighten(sycl::queue &q, sycl::buffer<int> &image) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor pixel{image, h};
    h.parallel_for(image.get_range(), [=](sycl::id<1> i) { pixel[i] += 10; });
  });
}",
};

fn check(order: &Order, id: BufferId, history: &History) -> Vec<Finding> {
    let graph = order.graph;
    let usages = Usages::new(order, history);
    let is_unused = |&&id: &&AccessorId| usages.of(id) == Usage::Unused;
    let is_idle = |used: &Use| used.accessors.iter().all(|id| is_unused(&id));
    let write_back = usages.write_back_is_needless(order, history);

    let mut findings = Vec::new();
    // Once an unused accessor has caused the upload, removing it only moves the upload to the next
    // accessor.
    let mut idle_upload = false;
    for (touch, used) in history.uses() {
        let Some(command) = used.command.filter(|_| is_idle(used) || write_back) else {
            idle_upload = false;
            continue;
        };
        let uploads = is_idle(used) && causes_upload(history, touch, used, &is_idle);
        idle_upload = is_idle(used) && used.on_device() && (uploads || idle_upload);
        for &accessor in used.accessors.iter().filter(is_unused) {
            let downloads = write_back && graph[accessor].mode != Some(AccessMode::Read);
            let copies = match (idle_upload, downloads) {
                (true, true) => "uploaded and downloaded",
                (true, false) => "uploaded",
                (false, true) => "downloaded",
                (false, false) => continue,
            };
            let (name, buffer) = (words::accessor(graph, accessor), sized_buffer(graph, id));
            let savings = [
                (uploads, Saving::ForCommand(id, command)),
                (downloads, Saving::WriteBack(id)),
            ];
            let causes = savings
                .into_iter()
                .filter_map(|(applies, saving)| applies.then_some(Cause::Copy(saving)));
            let finding = Finding::new(
                &graph[accessor].site,
                format!("nothing uses {name}, but it has {buffer} {copies}"),
            )
            .help("remove the accessor");
            let finding = causes.fold(finding, Finding::blaming);
            let cure = Cure::RemoveAccessor(accessor);
            findings.push(finding.cure(cure));
        }
    }
    findings
}

/// Whether this use uploads the buffer, and no later command would need that upload.
fn causes_upload(
    history: &History,
    touch: usize,
    used: &Use,
    is_idle: &impl Fn(&Use) -> bool,
) -> bool {
    let uploads = |state: &CopyState| state.transfer_for(used) == Transfer::Upload;
    let first_time_uploads = history.always(touch, |state| uploads(state) || state.used_on_device)
        && !history.always(touch, |state| !uploads(state));
    let later = || {
        history.search(touch, Heading::Forward, |_, act| match act {
            Act::End => Visit::Stop,
            Act::Escape => Visit::GiveUp,
            Act::Use(next) if is_idle(next) => Visit::Pass,
            Act::Use(next) if next.side == Some(Side::Host) || next.discards == Some(true) => {
                Visit::Stop
            }
            Act::Use(_) => Visit::GiveUp,
            _ => Visit::Pass,
        })
    };
    first_time_uploads && matches!(later(), Searched::Closed | Searched::Open)
}
