//! Which variables may change before `main` starts, judged by the names in the code that runs then.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::TokenKind;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    self, Declaration, ExprKind, FunctionBody, Symbol, TypeExpr, UnaryOperator, Variable,
};

use super::lambdas::collect_names;

#[derive(Default)]
struct Declared<'a> {
    /// Functions, classes and aliases, by name.
    code: FxHashMap<Symbol, Vec<&'a Declaration>>,
    /// The globals and static members that may be initialised at run time.
    variables: Vec<&'a Variable>,
}

/// The names that the initializers and `constructor` functions of these units may call or change.
pub(super) fn names_touched(units: &[&ast::Unit]) -> FxHashSet<Symbol> {
    let declared = Declared::of(units);
    let (mut open, mut touched) = (Vec::new(), FxHashSet::default());
    for &variable in &declared.variables {
        let (first, values) = (open.len(), variable.initial_values());
        if !matches!(variable.ty, TypeExpr::Pointer(_)) {
            add_constructed(&variable.ty, &mut open);
        }
        let types = open.len();
        values
            .iter()
            .for_each(|it| collect_names(Node::Expr(it), &mut open));
        let calls_program = open[first..].iter().any(|it| declared.is_callable(*it));
        if calls_program || values.iter().any(|it| Node::Expr(it).any(&mut may_change)) {
            touched.extend(&open[types..]);
        }
    }
    let mut attributes = units.iter().flat_map(|unit| &unit.attributes);
    if attributes.any(|it| it.name == "constructor") {
        open.extend(declared.code.keys());
    }
    declared.follow(open, touched)
}

/// The names of the unit's functions, classes and aliases.
pub(super) fn names_of_code(unit: &ast::Unit) -> FxHashSet<Symbol> {
    Declared::of(&[unit]).code.into_keys().collect()
}

/// The names that the unit's functions other than `main` use.
pub(super) fn names_outside_main(unit: &ast::Unit) -> FxHashSet<Symbol> {
    let declared = Declared::of(&[unit]);
    let open = declared
        .code
        .keys()
        .copied()
        .filter(|it| *it != "main")
        .collect();
    declared.follow(open, FxHashSet::default())
}

/// The names in a variable's type, also that of a class which is defined in its declaration.
fn add_constructed(ty: &TypeExpr, names: &mut Vec<Symbol>) {
    collect_names(Node::Type(ty), names);
    Node::Type(ty).walk(&mut |node| {
        if let Node::Type(TypeExpr::Class(class)) = node {
            names.extend(class.name.as_ref().map(ast::Name::last));
        }
        true
    });
}

fn may_change(node: Node) -> bool {
    use UnaryOperator::*;
    matches!(node, Node::Expr(expr) if matches!(
        expr.kind,
        ExprKind::Assign(..)
            | ExprKind::Lambda(_)
            | ExprKind::Unary(AddressOf | PreIncrement | PreDecrement | PostIncrement | PostDecrement, _)
    ))
}

impl<'a> Declared<'a> {
    fn of(units: &[&'a ast::Unit]) -> Self {
        let mut declared = Declared::default();
        for declaration in units.iter().flat_map(|unit| &unit.declarations) {
            declared.add(declaration, false);
        }
        declared
    }

    fn add(&mut self, declaration: &'a Declaration, is_member: bool) {
        let name = match declaration {
            Declaration::Namespace { members, .. } => {
                return members.iter().for_each(|it| self.add(it, false));
            }
            Declaration::Variable(variable) => {
                let specifiers = variable.specifiers;
                let is_defined = match variable.initializer {
                    _ if is_member && !specifiers.is_static => false,
                    Some(_) => true,
                    None => !specifiers.is_extern && (!is_member || specifiers.is_inline),
                };
                return (self.variables)
                    .extend((is_defined && !specifiers.is_constexpr).then_some(variable));
            }
            Declaration::Class(class) => {
                class
                    .members
                    .iter()
                    .flatten()
                    .for_each(|it| self.add(it, true));
                class.name.as_ref().map(ast::Name::last)
            }
            Declaration::Function(function) => Some(function.name.last()),
            Declaration::Alias(alias) => Some(alias.name),
            _ => None,
        };
        if let Some(name) = name {
            self.code.entry(name).or_default().push(declaration);
        }
    }

    fn is_callable(&self, name: Symbol) -> bool {
        let mut all = self.code.get(&name).into_iter().flatten();
        all.any(|it| matches!(it, Declaration::Function(_)))
    }

    /// Adds the names that the definitions of the `open` names use, transitively.
    fn follow(
        mut self,
        mut open: Vec<Symbol>,
        mut touched: FxHashSet<Symbol>,
    ) -> FxHashSet<Symbol> {
        while let Some(name) = open.pop() {
            let Some(declarations) = self.code.remove(&name) else {
                continue;
            };
            touched.insert(name);
            let first = open.len();
            declarations
                .into_iter()
                .for_each(|it| add_used_names(it, &mut open));
            touched.extend(&open[first..]);
        }
        touched
    }
}

/// Adds the names that a declaration uses. For a class, these are the names that its construction
/// or its operators may use.
fn add_used_names(declaration: &Declaration, names: &mut Vec<Symbol>) {
    match declaration {
        Declaration::Function(function) => {
            if let FunctionBody::Present(body) = &function.body {
                let identifiers = body
                    .tokens()
                    .iter()
                    .filter(|it| it.kind == TokenKind::Identifier);
                names.extend(identifiers.map(|it| it.text));
            }
            let values = function
                .member_initializers
                .iter()
                .flat_map(|it| &it.1.values);
            values.for_each(|it| collect_names(Node::Expr(it), names));
        }
        Declaration::Class(class) => {
            class
                .bases
                .iter()
                .for_each(|it| collect_names(Node::Type(&it.ty), names));
            for member in class.members.iter().flatten() {
                match member {
                    Declaration::Variable(it) if !it.specifiers.is_static => {
                        collect_names(Node::Declaration(member), names)
                    }
                    Declaration::Function(it) if it.name.last().starts_with("operator") => {
                        add_used_names(member, names)
                    }
                    _ => {}
                }
            }
        }
        alias => collect_names(Node::Declaration(alias), names),
    }
}
