use syclcheck_graph::{BadCapture, CaptureProblem, Kernel};

use crate::rules::{Context, Finding, Group, Level, Manual, Rule};

pub(super) static RULE: Rule = Rule::new(
    "invalid-capture",
    Group::Misuse,
    Level::Error,
    "A kernel captures something by reference, `this` implicitly, a buffer, or a value that is \
     not device-copyable.",
    MANUAL,
    check,
);

const MANUAL: Manual = Manual {
    text: "
What a kernel captures is copied to the device byte for byte, so it must be trivially copyable or have a
specialisation of `sycl::is_device_copyable`. DPC++ rejects anything else, often with an error deep in its own
headers. In a member function, `[=]` captures `this` as soon as the kernel names a member.",
    bad: "
void reverse(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{from, h, sycl::read_only};
    sycl::accessor out{to, h, sycl::write_only, sycl::no_init};
    h.parallel_for(to.get_range(), [=](sycl::id<1> i) { out[i] = in[from.size() - 1 - i[0]]; });
  });
}",
    good: "
void reverse(sycl::queue &q, sycl::buffer<int> &from, sycl::buffer<int> &to) {
  q.submit([&](sycl::handler &h) {
    sycl::accessor in{from, h, sycl::read_only};
    sycl::accessor out{to, h, sycl::write_only, sycl::no_init};
    h.parallel_for(to.get_range(), [=](sycl::id<1> i) { out[i] = in[in.size() - 1 - i[0]]; });
  });
}",
};

fn check(cx: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, _, kernel) in cx.kernels() {
        let captures = kernel.bad_captures.iter();
        findings.extend(captures.map(|capture| describe(kernel, capture)));
    }
    findings
}

fn describe(kernel: &Kernel, capture: &BadCapture) -> Finding {
    let name = &capture.name;
    let (what, help) = match &capture.problem {
        CaptureProblem::ByReference => (
            format!("`{name}` by reference"),
            "capture by value, as with `[=]`",
        ),
        CaptureProblem::ImplicitThis => (
            "`this` implicitly".into(),
            "copy the members that it needs into local variables, or capture `*this`",
        ),
        CaptureProblem::Buffer => (
            format!("buffer `{name}`"),
            "use an accessor, which also knows its size and range",
        ),
        CaptureProblem::NotDeviceCopyable(type_name) => (
            format!("`{name}`, whose type `{type_name}` is not device-copyable"),
            "capture the plain values that it needs, or specialise `sycl::is_device_copyable` if \
             a copy of the bytes is valid",
        ),
    };
    let message = format!("the kernel captures {what}, which the compiler rejects");
    Finding::new(&kernel.site, message)
        .label(capture.site.span, format!("this captures {what}"))
        .help(help)
}
