//! This rule is checked where suppressions are applied, so neither its check nor its fix is here.

use super::{Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule {
    fixable: true,
    ..Rule::new(
        "unused-suppression",
        Group::Suppressions,
        Level::Warning,
        "A `NOLINT` comment names a rule and silences nothing.",
        MANUAL,
        |_| Vec::new(),
    )
    .marking_unused()
};

const MANUAL: Manual = Manual {
    text: "
A suppression that outlives its finding hides the next real one on that line.
Only comments that name a syclcheck rule count: clang-tidy's check names and a bare `NOLINT` are left alone.

The fix removes the suppression. It is unsafe, as another configuration may need it.",
    bad: "
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};  // NOLINT(redundant-copy-in)
    h.fill(out, 0);
  });
}",
    good: "
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.fill(out, 0);
  });
}",
};
