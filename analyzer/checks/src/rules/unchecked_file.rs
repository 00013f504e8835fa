//! This rule is checked when the units' reports are merged, from the skipped regions that lose a
//! whole unit.

use super::{Group, Level, Manual, Rule};

pub static RULE: Rule = Rule::new(
    "unchecked-file",
    Group::Coverage,
    Level::Error,
    "A source that may hold SYCL could not be analysed as a whole.",
    MANUAL,
    |_| Vec::new(),
);

const MANUAL: Manual = Manual {
    text: "
Without this error, such a file would look clean, and a sidecar would silently lack its kernels. \
The finding points to the cause, which may lie in a header:

- a comment, a raw string or an `#if` that is never closed;
- the markers of a merge conflict, outside comments and branches that `#if` leaves out;
- a file that is not text, or is UTF-16 without a byte order mark;
- a limit for a whole file, such as its size, or the step limit if that is reached before any \
function has been analysed;
- a source that the given compile database lists, and that does not exist.

A text file that neither names nor includes SYCL is not reported. A damaged file gets no other \
findings, as they would be guesses.

After this error, `metadata`, `transfers` and `--write-baseline` write nothing. Neither a baseline nor a `NOLINT` comment silences it.
To accept it for a file, `exclude` that file, or lower the rule's level in `[[overrides]]`.
The language server does not report an unclosed comment, raw string or `#if` in an open document, \
as it is probably still being typed.",
    bad: "
/* Clears the buffer.
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.fill(out, 0);
  });
}",
    good: "
/* Clears the buffer. */
void clear(sycl::queue &q, sycl::buffer<int> &data) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor out{data, h, sycl::write_only, sycl::no_init};
    h.fill(out, 0);
  });
}",
};
