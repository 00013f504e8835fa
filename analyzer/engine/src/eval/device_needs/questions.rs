//! The calls by which a program queries what its device can do.
//!
//! They are recognised by name, since the type of a device that comes out of a list is often
//! unknown. A query can only silence a finding.

use syclcheck_front::options::Aspect;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{Expr, ExprKind, FunctionBody, Name, Signature, Symbol};
use syclcheck_graph::{Note, Question, QueueId};

use crate::eval::Evaluator;
use crate::machine::value::{Form, Operand, Value};
use crate::sema::entities::Entity;

pub(super) fn watch(evaluator: &mut Evaluator, expr: &Expr, operand: &Operand) {
    let mut asked = Vec::from_iter(
        (names_in_selector(evaluator, expr, operand).iter()).filter_map(|it| question(it)),
    );
    if let ExprKind::Call(callee, _) = &expr.kind
        && let ExprKind::Name(name) | ExprKind::Member { name, .. } = &callee.kind
    {
        match name.last().as_str() {
            "aspect_selector" | "has_capability_or_fail" => {
                for question in aspects(expr) {
                    evaluator.machine.note(Note::Demands(question), expr.span);
                }
            }
            "assert" => {
                for question in names(Node::Expr(expr)).iter().filter_map(|it| question(it)) {
                    evaluator.machine.note(Note::Demands(question), expr.span);
                }
            }
            "has" | "has_extension" => asked.extend(aspects(expr)),
            "get_info" => {
                asked.extend(names(Node::Name(name)).iter().filter_map(|it| question(it)))
            }
            other => asked.extend(question(other.strip_prefix("get_").unwrap_or(other))),
        }
    }
    let next_queue = QueueId(evaluator.machine.graph.queues.len());
    for question in asked {
        (evaluator.machine).note(Note::Asks(question, next_queue), expr.span);
    }
}

fn names(node: Node) -> Vec<Symbol> {
    let mut all = Vec::new();
    node.any_name(|it| {
        all.push(it.last());
        false
    });
    all
}

/// The names in a device selector: a lambda, function or functor that takes a device, and that the
/// library calls.
fn names_in_selector(evaluator: &mut Evaluator, expr: &Expr, operand: &Operand) -> Vec<Symbol> {
    let takes_device = |signature: &Signature| {
        matches!(&signature.parameters[..], [only]
            if only.ty.holds_auto() || Node::Type(&only.ty).any_name(|it| it.last() == "device"))
    };
    let functions = match (&expr.kind, &operand.form) {
        (ExprKind::Lambda(lambda), _) if takes_device(&lambda.signature) => {
            return names(Node::Expr(expr));
        }
        (_, Form::Value(Value::Functions(all, _))) => all.to_vec(),
        _ if let Some(class) = evaluator.sema.class_of(operand.ty)
            && let Entity::Functions(all) =
                evaluator.sema().find_in_class(class, "operator()".into()) =>
        {
            all.to_vec()
        }
        _ => return Vec::new(),
    };
    let mut all = Vec::new();
    for function in functions
        .iter()
        .map(|&id| evaluator.sema.entities[id].syntax)
    {
        if takes_device(&function.signature)
            && let FunctionBody::Present(body) = &function.body
        {
            for token in body.tokens() {
                all.push(token.text);
            }
        }
    }
    all
}

/// The aspects that the call names, or a query for any aspect if it names none.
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

/// The query for an aspect, an `info` descriptor, or a function named like one.
fn question(name: &str) -> Option<Question> {
    if let Some(aspect) = Aspect::ALL.into_iter().find(|it| it.name() == name) {
        return Some(Question::Aspect(Some(aspect)));
    }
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
