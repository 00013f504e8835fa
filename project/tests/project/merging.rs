use syclcheck_analyzer::{KernelReport, Label, Skipped};
use syclcheck_metadata::{AddressSpace, Allocation, Kernel, Parameter, Role, Target};

use super::*;

fn two_units() -> Tree {
    Tree::new(&[
        ("a.cpp", "first"),
        ("b.cpp", "second"),
        ("h.hpp", "\n  shared other"),
    ])
}

#[test]
fn a_finding_in_a_header_comes_once_whatever_each_unit_adds() {
    let tree = two_units();
    let with_label = |span| Diagnostic {
        labels: vec![Label {
            message: "here".into(),
            span,
        }],
        ..found(tree.span("h.hpp", "shared"))
    };
    let (first, second) = (tree.span("a.cpp", "first"), tree.span("b.cpp", "second"));
    let outcome = tree.outcome(vec![
        ("a.cpp", report([with_label(first), with_label(first)])),
        ("b.cpp", report([with_label(second), found(second)])),
    ]);
    assert_eq!(
        tree.listed(&outcome),
        ["b.cpp:1 redundant-copy-in", "h.hpp:2 redundant-copy-in"]
    );
}

#[test]
fn a_third_party_header_is_blamed_once_for_all_its_includers() {
    let tree = two_units();
    let including = |unit, text| {
        let labels = vec![Label {
            message: "the header".into(),
            span: tree.span("h.hpp", "shared"),
        }];
        (
            unit,
            report([Diagnostic {
                rule: "third-party-header",
                labels,
                ..found(tree.span(unit, text))
            }]),
        )
    };
    let outcome = tree.outcome(vec![
        including("a.cpp", "first"),
        including("b.cpp", "second"),
    ]);
    assert_eq!(tree.listed(&outcome), ["a.cpp:1 third-party-header"]);
}

#[test]
fn a_fix_survives_only_if_every_unit_agrees() {
    let tree = two_units();
    let span = tree.span("h.hpp", "shared");
    let fix_beside = |other: Report| {
        let mut outcome = tree.outcome(vec![
            ("a.cpp", report([fixable(span, "x")])),
            ("b.cpp", other),
        ]);
        outcome
            .findings
            .remove(0)
            .diagnostic
            .fix
            .map(|fix| fix.safe)
    };
    let vetoing = |rule| Report {
        vetoes: vec![(rule, span)],
        ..report([])
    };
    let mut risky = fixable(span, "x");
    risky.fix.as_mut().unwrap().safe = false;
    assert_eq!(fix_beside(report([fixable(span, "x")])), Some(true));
    assert_eq!(fix_beside(report([risky])), Some(false));
    assert_eq!(fix_beside(vetoing("unused-buffer")), Some(true));
    assert_eq!(fix_beside(vetoing(RULE)), None);
    let cut_short = Report {
        files: vec![(span.file, None)],
        skipped: vec![Skipped {
            span: tree.span("b.cpp", "second"),
            reason: "budget".into(),
            limit: true,
            is_call: false,
            whole_unit: false,
        }],
        ..report([])
    };
    assert_eq!(fix_beside(cut_short), None);
    assert_eq!(fix_beside(report([fixable(span, "y")])), None);
    assert_eq!(fix_beside(report([found(span)])), None);
}

#[test]
fn an_excluded_header_is_neither_reported_nor_edited() {
    let tree = two_units();
    tree.write("syclcheck.toml", "exclude = ['h.hpp']");
    let header = tree.span("h.hpp", "shared");
    let edits_header = Diagnostic {
        span: tree.span("a.cpp", "first"),
        ..fixable(header, "x")
    };
    let outcome = tree.outcome(vec![("a.cpp", report([found(header), edits_header]))]);
    assert_eq!(tree.listed(&outcome), ["a.cpp:1 redundant-copy-in"]);
    assert_eq!(outcome.findings[0].diagnostic.fix, None);
}

fn kernel(span: Span, allocations: [Allocation; 2]) -> KernelReport {
    let pointer = |allocation| {
        let mut pointer = Parameter::pointer("p", Role::Usm, AddressSpace::Global, Target::Spir64);
        pointer.allocation = Some(allocation);
        pointer
    };
    KernelReport {
        span,
        entry: Kernel::complete(allocations.map(pointer).into()),
        unknown_at: None,
    }
}

fn holding(kernels: Vec<KernelReport>) -> Report {
    Report {
        kernels,
        ..report([])
    }
}

#[test]
fn a_kernel_in_a_header_comes_once_with_the_facts_that_all_units_share() {
    use Allocation::{Device, Host};
    let tree = two_units();
    let span = tree.span("h.hpp", "shared");
    let outcome = tree.outcome(vec![
        ("a.cpp", holding(vec![kernel(span, [Device, Device])])),
        ("b.cpp", holding(vec![kernel(span, [Device, Host])])),
    ]);
    let [kernel] = &outcome
        .sidecar(&tree.sources, Target::Spir64)
        .unwrap()
        .kernels[..]
    else {
        panic!("not one kernel");
    };
    assert_eq!(
        (kernel.place().as_str(), kernel.units.join(" ").as_str()),
        ("h.hpp:2:3", "a.cpp b.cpp")
    );
    assert_eq!(
        Vec::from_iter(kernel.parameters.iter().map(|p| p.allocation)),
        [Some(Device), None]
    );
}

#[test]
fn instantiations_without_a_symbol_stay_apart_and_say_where_the_unknown_is() {
    let tree = two_units();
    let unknown = KernelReport {
        span: tree.span("h.hpp", "shared"),
        entry: Kernel::incomplete("`T` is unknown"),
        unknown_at: Some(tree.span("h.hpp", "other")),
    };
    let outcome = tree.outcome(vec![("a.cpp", holding(vec![unknown.clone(), unknown]))]);
    assert_eq!(
        (outcome.summary.kernels, outcome.summary.kernels_incomplete),
        (2, 2)
    );
    assert_eq!(
        outcome.all_kernels(&tree.sources)[0].reason.as_deref(),
        Some("`T` is unknown (at h.hpp:2:10)")
    );
}

#[test]
fn a_sidecar_needs_a_target_that_all_units_have() {
    let tree = two_units();
    let unit = || {
        holding(vec![kernel(
            tree.span("h.hpp", "shared"),
            [Allocation::Host; 2],
        )])
    };
    let mut outcome = tree.outcome(vec![
        ("a.cpp", unit()),
        ("a.cpp", unit()),
        ("b.cpp", unit()),
    ]);
    outcome.analyses[2].options.target = Target::Nvptx64;
    let error = outcome.sidecar(&tree.sources, Target::Spir64).unwrap_err();
    assert!(error.message.contains("nvptx64, spir64"), "{error}");
    outcome.analyses[1].options.target = Target::Nvptx64;
    assert_eq!(
        outcome
            .sidecar(&tree.sources, Target::Spir64)
            .unwrap()
            .target,
        Target::Nvptx64
    );
}
