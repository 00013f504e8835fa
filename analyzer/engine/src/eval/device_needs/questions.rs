//! The calls by which a program asks what its device can do.
//!
//! They are told by name, as the type of a device that comes out of a list is often unknown. A
//! question only ever silences a finding.

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Expr, ExprKind, Name};
use syclcheck_graph::{Note, Question};

use crate::eval::Evaluator;

pub(super) fn watch(evaluator: &mut Evaluator, expr: &Expr) {
    let ExprKind::Call(callee, _) = &expr.kind else {
        return;
    };
    let (ExprKind::Name(name) | ExprKind::Member { name, .. }) = &callee.kind else {
        return;
    };
    let (questions, note): (_, fn(Question) -> Note) = match name.last().as_str() {
        "aspect_selector" | "has_capability_or_fail" => (aspects(expr), Note::Demands),
        "has" | "has_extension" => (aspects(expr), Note::Asks),
        "get_info" => {
            let mut questions = Vec::new();
            Node::Name(name).any_name(|it| {
                questions.extend(question(it.last().as_str()));
                false
            });
            (questions, Note::Asks)
        }
        other => {
            let asked = question(other.strip_prefix("get_").unwrap_or(other));
            (Vec::from_iter(asked), Note::Asks)
        }
    };
    for question in questions {
        evaluator.machine.note(note(question), expr.span);
    }
}

/// The aspects that the call names, or any where it names none.
fn aspects(call: &Expr) -> Vec<Question> {
    let (mut questions, mut names_one) = (Vec::new(), false);
    Node::Expr(call).any_name(|name: &Name| {
        let known = Aspect::ALL.into_iter().find(|it| name.last() == it.name());
        let qualifier = name.segments.iter().rev().nth(1);
        names_one |= known.is_some() || qualifier.is_some_and(|it| it.identifier == "aspect");
        questions.extend(known.map(|it| Question::Aspect(Some(it))));
        false
    });
    questions.extend((!names_one).then_some(Question::Aspect(None)));
    questions
}

/// For an `info` descriptor, or a function named like one.
fn question(name: &str) -> Option<Question> {
    Some(match name {
        "double_fp_config" | "native_vector_width_double" | "preferred_vector_width_double" => {
            Question::Aspect(Some(Aspect::Fp64))
        }
        "half_fp_config" | "native_vector_width_half" | "preferred_vector_width_half" => {
            Question::Aspect(Some(Aspect::Fp16))
        }
        "aspects" | "extensions" => Question::Aspect(None),
        "sub_group_sizes" | "max_sub_group_size" => Question::SubGroupSize,
        "max_work_group_size" | "max_work_item_sizes" | "work_group_size" => {
            Question::WorkGroupSize
        }
        "local_mem_size" => Question::LocalMemory,
        "architecture"
        | "ext_oneapi_architecture_is"
        | "backend"
        | "vendor"
        | "vendor_id"
        | "is_cpu"
        | "is_compatible"
        | "has_kernel_bundle" => Question::Identity,
        _ => return None,
    })
}
