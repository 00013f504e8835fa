//! The lambdas and classes that one body contains, in source order. A lambda's body is surveyed
//! separately.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{
    BinaryOperator, Block, Declaration, Expr, ExprKind, Function, FunctionBody, If, Lambda,
    Statement, StatementKind, Symbol, TypeExpr, Unparsed,
};
use syclcheck_front::syntax::{LazyBody, Node};

use super::is_macro_like;

pub enum Event<'a> {
    Lambda(Found<'a>),
    /// A name that is used like a macro, and may expand to lambdas if nothing declares it.
    MacroLike(Symbol),
    /// Text that may hold any lambdas.
    Hidden,
}

pub struct Found<'a> {
    pub lambda: &'a Lambda,
    pub guards: Vec<Guard<'a>>,
    pub place: Place,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Body,
    /// Member initializers come before the body, but not always in the order written.
    MemberInitializer,
    /// The lambda exists once for each element of a pack.
    Expansion,
    /// The same for the only lambda of a fold over commas, which the compiler may go through backwards.
    Repeated { is_reversed: bool },
}

/// An arm of `if constexpr`.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub condition: &'a Expr,
    pub arm: bool,
    /// The number of events before the `if`.
    pub position: usize,
}

/// The declarations that may introduce a class or enumeration of one name.
#[derive(Clone, Copy, Default)]
pub struct Declarations {
    pub count: usize,
    /// One declaration is `class K` inside something else, which declares only what lookup doesn't
    /// find.
    pub in_place: bool,
    /// One declaration is a statement of the body itself, so later mentions refer to it.
    outermost: bool,
}

#[derive(Default)]
pub struct Survey<'a> {
    pub events: Vec<Event<'a>>,
    pub classes: FxHashMap<Symbol, Declarations>,
    /// For each name that the body declares, the event from which on its meaning no longer changes.
    settled: FxHashMap<Symbol, usize>,
    guards: Vec<Guard<'a>>,
    place: Place,
}

impl<'a> Survey<'a> {
    pub fn of_lambda(lambda: &'a Lambda) -> Survey<'a> {
        let mut survey = Survey::default();
        survey.body(&lambda.body);
        survey
    }

    pub fn of_function(function: &'a Function) -> Survey<'a> {
        let mut survey = Survey::default();
        let FunctionBody::Present(body) = &function.body else {
            return survey;
        };
        if hides_lambda(body) {
            survey.events.push(Event::Hidden);
        }
        let initializers = function.member_initializers.iter();
        let with_lambdas = initializers
            .clone()
            .filter(|(_, arguments)| arguments.values.iter().any(|it| count_lambdas(it) > 0));
        let place = match with_lambdas.count() {
            1 => Place::Body,
            _ => Place::MemberInitializer,
        };
        for value in initializers.flat_map(|(_, arguments)| &arguments.values) {
            survey.within(place, Node::Expr(value));
        }
        survey.body(body.block());
        survey
    }

    /// Whether the node, which stands before the event at `position`, would mean the same at any
    /// later one.
    pub fn is_settled(&self, node: Node<'a>, position: usize) -> bool {
        let changes_later = |name| self.settled.get(&name).is_some_and(|&from| from > position);
        !node.any(
            &mut |node| matches!(node, Node::Name(name) if name.first().is_some_and(changes_later)),
        )
    }

    fn body(&mut self, body: &'a Block) {
        for statement in &body.statements {
            match &statement.kind {
                StatementKind::Declarations(all) => {
                    all.iter().for_each(|it| self.declaration(it, true));
                }
                _ => self.visit(Node::Statement(statement)),
            }
        }
    }

    fn visit(&mut self, node: Node<'a>) {
        match node {
            Node::Statement(statement) => self.statement(statement),
            Node::Declaration(declaration) => self.declaration(declaration, false),
            Node::Expr(expr) => self.expression(expr),
            Node::Type(TypeExpr::Elaborated(name)) if let Some(name) = name.simple() => {
                let known = self.classes.entry(name).or_default();
                if !known.outermost {
                    (known.count, known.in_place) = (known.count + 1, true);
                }
            }
            _ => self.children(node),
        }
    }

    fn children(&mut self, node: Node<'a>) {
        node.children(&mut |child| self.visit(child));
    }

    fn within(&mut self, place: Place, node: Node<'a>) {
        let outer = std::mem::replace(&mut self.place, place);
        match place {
            Place::Expansion | Place::Repeated { .. } => self.children(node),
            _ => self.visit(node),
        }
        self.place = outer;
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::If(branch) if branch.is_constexpr => return self.constant_if(branch),
            StatementKind::Unparsed(text) => self.unparsed(text),
            StatementKind::Expression(expr) => self.perhaps_macro(expr),
            _ => {}
        }
        self.children(Node::Statement(statement));
    }

    fn constant_if(&mut self, branch: &'a If) {
        branch.init.iter().for_each(|init| self.statement(init));
        self.expression(&branch.condition);
        let position = self.events.len();
        for (statement, arm) in [Some(&branch.then), branch.otherwise.as_ref()]
            .into_iter()
            .flatten()
            .zip([true, false])
        {
            self.guards.push(Guard {
                condition: &branch.condition,
                arm,
                position,
            });
            self.statement(statement);
            self.guards.pop();
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Lambda(lambda) => return self.lambda(lambda),
            ExprKind::Fold(BinaryOperator::Comma, left, right)
                if left.is_some() != right.is_some()
                    && self.place == Place::Body
                    && count_lambdas(expr) == 1 =>
            {
                let is_reversed = left.is_some();
                return self.within(Place::Repeated { is_reversed }, Node::Expr(expr));
            }
            ExprKind::Expansion(_) | ExprKind::Fold(..) => {
                return self.within(Place::Expansion, Node::Expr(expr));
            }
            ExprKind::Call(callee, _) => self.perhaps_macro(callee),
            ExprKind::Unparsed(text) => self.unparsed(text),
            _ => {}
        }
        self.children(Node::Expr(expr));
    }

    fn lambda(&mut self, lambda: &'a Lambda) {
        let initializers = lambda.captures.iter().flat_map(|it| &it.initializer);
        initializers.for_each(|initializer| self.expression(initializer));
        self.events.push(Event::Lambda(Found {
            lambda,
            guards: self.guards.clone(),
            place: self.place,
        }));
    }

    fn declaration(&mut self, declaration: &'a Declaration, outermost: bool) {
        self.children(Node::Declaration(declaration));
        let (names, is_class) = match declaration {
            Declaration::Class(class) => (class.name.iter().map(|it| it.last()).collect(), true),
            Declaration::Enum(enumeration) => (enumeration.name.into_iter().collect(), true),
            Declaration::Variable(variable) => (vec![variable.name.last()], false),
            Declaration::Bindings(bindings) => (bindings.names.clone(), false),
            Declaration::Alias(alias) => (vec![alias.name], false),
            Declaration::Using(name) => (vec![name.last()], false),
            Declaration::NamespaceAlias(name, _) => (vec![*name], false),
            Declaration::Unparsed(text) => return self.unparsed(text),
            _ => return,
        };
        for name in names {
            let from = self.settled.entry(name).or_default();
            *from = self
                .events
                .len()
                .max(if outermost { *from } else { usize::MAX });
            if is_class {
                let known = self.classes.entry(name).or_default();
                known.count += 1;
                known.outermost |= outermost;
            }
        }
    }

    fn perhaps_macro(&mut self, expr: &Expr) {
        let name = expr.simple_name().filter(|name| is_macro_like(name));
        self.events.extend(name.map(Event::MacroLike));
    }

    fn unparsed(&mut self, text: &Unparsed) {
        self.events.push(Event::Hidden);
        for &name in &text.identifiers {
            self.classes.entry(name).or_default().count += 2;
        }
    }
}

/// Without those inside another.
fn count_lambdas(expr: &Expr) -> usize {
    outer_lambdas(expr).len()
}

pub fn outer_lambdas(expr: &Expr) -> Vec<&Lambda> {
    let mut found = Vec::new();
    Node::Expr(expr).walk(&mut |node| match node {
        Node::Expr(expr) if let ExprKind::Lambda(lambda) = &expr.kind => {
            found.push(&**lambda);
            false
        }
        _ => true,
    });
    found
}

const BEFORE_A_LAMBDA: [&str; 13] = [
    "(", ",", "=", "{", ";", "?", ":", "!", "+", "==", "||", "case", "return",
];

/// Whether the tokens hold a lambda that the tree leaves out, as it does in `static_assert`.
fn hides_lambda(body: &LazyBody) -> bool {
    let mut introducers = FxHashSet::default();
    collect_introducers(body, &mut introducers);
    body.tokens().windows(2).any(|pair| {
        pair[1].text == "["
            && BEFORE_A_LAMBDA.contains(&pair[0].text.as_str())
            && !introducers.contains(&pair[1].span)
    })
}

fn collect_introducers(body: &LazyBody, all: &mut FxHashSet<Span>) {
    for statement in &body.block().statements {
        Node::Statement(statement).walk(&mut |node| {
            match node {
                Node::Expr(expr) if let ExprKind::Lambda(lambda) = &expr.kind => {
                    all.insert(lambda.introducer);
                }
                Node::Declaration(Declaration::Class(class)) => {
                    for member in class.members.iter().flatten() {
                        if let Declaration::Function(function) = member
                            && let FunctionBody::Present(body) = &function.body
                        {
                            collect_introducers(body, all);
                        }
                    }
                }
                _ => {}
            }
            true
        });
    }
}
