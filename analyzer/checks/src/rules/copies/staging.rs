//! USM round trips: a download, then an upload of the same bytes to the same address.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syclcheck_graph::{AccessKind, CommandId, RegionKind, UsmKind};

use super::ends::{End, ends, this_copy};
use crate::order::{Act, Order, Point, Saving, Storage};
use crate::rules::{Cause, Finding, words};

/// An explicit copy between USM and host memory, in either direction.
#[derive(Clone, Copy)]
struct Leg<'a, 'g> {
    command: CommandId,
    device: End<'a, 'g>,
    host: End<'a, 'g>,
}

pub(super) fn check(order: &Order) -> Vec<Finding> {
    let sources: FxHashMap<CommandId, End> = ends(order, AccessKind::Read).collect();
    let kind = |end: &End| match end.history.storage {
        Storage::Region(id) => Some(order.graph[id].kind),
        Storage::Buffer(_) => None,
    };
    let leg = |command, device, host| {
        let is_on_device = matches!(
            kind(&device)?,
            RegionKind::Usm(UsmKind::Device | UsmKind::Shared)
        );
        let is_on_host = !matches!(
            kind(&host)?,
            RegionKind::Usm(UsmKind::Device | UsmKind::Shared)
        );
        (is_on_device && is_on_host).then_some(Leg {
            command,
            device,
            host,
        })
    };
    let (mut uploads, mut downloads) = (Vec::new(), FxHashMap::default());
    for (id, to) in ends(order, AccessKind::Write) {
        if let Some(&from) = sources.get(&id) {
            uploads.extend(leg(id, to, from));
            downloads.extend(leg(id, from, to).map(|leg| (id, leg)));
        }
    }
    let findings = uploads
        .into_iter()
        .filter_map(|upload| check_upload(order, upload, &downloads));
    findings.collect()
}

fn check_upload<'a, 'g>(
    order: &Order<'g>,
    upload: Leg<'a, 'g>,
    downloads: &FxHashMap<CommandId, Leg<'a, 'g>>,
) -> Option<Finding> {
    let (outline, point, memory) = (&order.outline, upload.host.point(), upload.host.history);
    // The last use of these host bytes, if it is a download from the same address.
    let download_in = |points: Range<Point>| {
        let touches = memory.within(points).rev();
        let is_elsewhere = |_: usize, act: &Act| is_apart(order, upload.host, act);
        let last = memory
            .scan(outline.site(point), touches, is_elsewhere)
            .last()?;
        let Act::Access(contact) = memory.act(last) else {
            return None;
        };
        let download = *downloads.get(&contact.command?)?;
        let is_same = download.device.history.storage == upload.device.history.storage
            && download.device.bytes == upload.device.bytes
            && download.host.bytes == upload.host.bytes;
        is_same.then_some(download)
    };
    let is_quiet = |points: Range<Point>| {
        let (device, bytes) = (upload.device, upload.device.bytes);
        let bytes = Some(bytes).filter(|bytes| !order.varies(bytes, point));
        order.is_quiet(memory, points.clone(), |_, act| {
            is_apart(order, upload.host, act)
        }) && order.is_quiet(device.history, points, |_, act| order.preserves(act, bytes))
    };
    let in_sequence = download_in(0..point).filter(|download| {
        let start = download.host.point();
        let is_one_turn = !(order.varies(upload.host.bytes, start)
            || order.varies(upload.device.bytes, start))
            || outline.loops_between(start, point).next().is_none();
        is_one_turn && outline.dominates(start, point) && is_quiet(outline.between(start, point))
    });
    let in_last_turn = || {
        let (_, body) = outline.next_turn(point, point)?;
        download_in(point + 1..body.end).filter(|download| {
            let start = download.host.point();
            outline
                .next_turn(start, point)
                .is_some_and(|(repeat, body)| {
                    [upload.host, upload.device]
                        .iter()
                        .all(|end| !end.bytes.varies_since(repeat.first_symbol))
                        && is_quiet(start + 1..body.end)
                        && is_quiet(body.start..point)
                })
        })
    };
    let (download, saving) = match in_sequence {
        Some(download) => (download, Saving::Copy(upload.command)),
        None => (in_last_turn()?, Saving::Repeats(upload.command)),
    };
    let Storage::Region(device) = upload.device.history.storage else {
        return None;
    };
    let message = format!(
        "{} uploads what was just downloaded from {}, with no host use between",
        this_copy(order, upload.command),
        words::region(order.graph, device)
    );
    let finding = Finding::new(&order.graph[upload.command].site, message)
        .label(order.graph[download.command].site.span, "downloaded here")
        .help(
            "leave the data on the device: upload it once, and download it where the host needs it",
        );
    Some(finding.blaming(Cause::Copy(saving)))
}

/// Whether the act accesses only bytes outside this end of the copy.
fn is_apart(order: &Order, end: End, act: &Act) -> bool {
    matches!(act, Act::Access(contact) if contact.footprint.is_apart_from(end.bytes))
        && !order.varies(end.bytes, end.point())
}
