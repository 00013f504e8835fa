use syclcheck_graph::size::Size;
use syclcheck_graph::{Access, Accessor, AccessorId, CommandId, Target};

use crate::rules::{
    Cause, Context, Cure, Finding, FixScope, Group, Level, Manual, Rule, geometry, grouped, words,
};

pub(super) static RULE: Rule = Rule::new(
    "double-offset",
    Group::Offsets,
    Level::Warning,
    "A kernel's subscript adds the accessor's offset, which the accessor adds again.",
    MANUAL,
    check,
)
.fixing(FixScope::Accesses);

const MANUAL: Manual = Manual {
    text: "
Since SYCL 2020, `a[0]` is the element at the accessor's offset; in SYCL 1.2.1 it was the buffer's first. A
subscript that adds the offset (as an equal value, as `get_offset()`, or as the launch's offset) \
lands twice as far
in. A pointer from `get_pointer()` or `get_multi_ptr()` does start at the buffer's first element, and is not
reported. Nor is a stencil: a shifted subscript that stays in range, in a kernel that also uses \
the earlier elements.

The fix removes the term from the subscripts. It is unsafe, as it changes the result.",
    bad: "
void penalise(sycl::queue &q, sycl::buffer<int> &times) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor late{times, h, sycl::range<1>{32}, sycl::id<1>{32}};
    h.parallel_for(32, [=](sycl::id<1> i) { late[32 + i] += 10; });
  });
}",
    good: "
void penalise(sycl::queue &q, sycl::buffer<int> &times) {
  sycl::buffer<int> second_heat{times, sycl::id<1>{32}, sycl::range<1>{32}};
  q.submit([&](sycl::handler &h) {
    sycl::accessor late{second_heat, h};
    h.parallel_for(32, [=](sycl::id<1> i) { late[i] += 10; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (command_id, command, _) in cx.kernels() {
        let accesses = command.accesses.iter().enumerate();
        let subscripts = accesses.filter_map(|(position, access)| match access.target {
            Target::Accessor(id) if !access.through_pointer => {
                let offset = &cx.graph[id].offset;
                (access.subscript.len() == offset.len() && !offset.iter().all(Size::is_zero))
                    .then_some((id, (position, access)))
            }
            _ => None,
        });
        for (id, first, mut uses) in grouped(subscripts) {
            uses.insert(0, first);
            findings.extend(judge(cx, command_id, id, &uses));
        }
    }
    findings
}

fn judge(
    cx: &Context,
    command: CommandId,
    id: AccessorId,
    uses: &[(usize, &Access)],
) -> Option<Finding> {
    let accessor = &cx.graph[id];
    let is_doubled = |access: &Access| {
        (0..accessor.offset.len()).any(|dimension| doubles(accessor, access, dimension, uses))
    };
    let doubled: Vec<_> = uses
        .iter()
        .filter(|(_, access)| is_doubled(access))
        .collect();
    let ((_, first), others) = doubled.split_first()?;
    let name = words::accessor(cx.graph, id);
    let offset = words::aside(words::coordinates(&accessor.offset));
    let message =
        format!("this subscript adds the offset of {name}{offset}, which the accessor adds again");
    let finding = Finding::new(&first.site, message)
        .label(accessor.site.span, "the offset is given here")
        .also_at(others.iter().map(|(_, access)| &access.site))
        .help("count from 0: leave the offset out of the subscript, or out of the launch")
        .blaming(Cause::Accessor(id));
    // Moving only some of the subscripts would leave the kernel wrong in a new way.
    let positions = doubled.iter().map(|(position, _)| *position).collect();
    let counts_from_zero = |access: &Access| {
        access
            .subscript
            .iter()
            .all(|index| index.fixed_part().is_zero())
    };
    let strays = (uses.iter()).any(|(_, access)| !is_doubled(access) && !counts_from_zero(access));
    Some(match strays {
        true => finding,
        false => finding.risky_cure(Cure::RemoveDoubledOffset(command, positions)),
    })
}

fn doubles(
    accessor: &Accessor,
    access: &Access,
    dimension: usize,
    uses: &[(usize, &Access)],
) -> bool {
    let offset = &accessor.offset[dimension];
    let rest = &access.subscript[dimension] - offset;
    let shift = rest.fixed_part();
    let moving = &rest - &shift;
    if offset.is_zero() || !moving.is_never_negative() {
        return false;
    }
    let is_outside = geometry::overrun(accessor, access).is_some();
    let is_inside = (access
        .extent
        .get(dimension)
        .zip(accessor.range.get(dimension)))
    .is_some_and(|(side, length)| side.end.at_most(length));
    let adds_it = match offset.value() {
        // A constant may equal the offset by chance, and 1 often does.
        Some(1) => shift.is_zero() && rest.iterates() && is_outside,
        Some(_) => shift.is_zero() && (rest.iterates() || is_outside),
        None if rest.iterates() => shift.is_zero() || (shift.value().is_some() && !is_inside),
        None => shift.is_zero() && !is_inside,
    };
    // If the kernel also indexes from 0, this access is a stencil neighbour at that distance.
    let is_stencil = !is_outside
        && uses.iter().any(|(_, other)| {
            let distance = &access.subscript[dimension] - &other.subscript[dimension];
            offset.at_most(&distance)
                || other.subscript[dimension].fixed_part().is_zero() && !offset.iterates()
        });
    adds_it && !is_stencil
}
