//! A walk over any part of the syntax tree, in source order.

use super::ast::*;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Declaration(&'a Declaration),
    Expr(&'a Expr),
    Type(&'a TypeExpr),
    Name(&'a Name),
}

impl<'a> From<&'a TemplateArgument> for Node<'a> {
    fn from(argument: &'a TemplateArgument) -> Node<'a> {
        match &argument.kind {
            TemplateArgumentKind::Type(ty) => Node::Type(ty),
            TemplateArgumentKind::Expression(expr) => Node::Expr(expr),
        }
    }
}

impl<'a> Node<'a> {
    /// Visits the node and, wherever `visit` returns true, what lies inside.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    pub fn any(self, test: &mut dyn FnMut(Node<'a>) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| {
            found = found || test(node);
            !found
        });
        found
    }

    pub fn any_name(self, mut test: impl FnMut(&'a Name) -> bool) -> bool {
        self.any(&mut |node| matches!(node, Node::Name(name) if test(name)))
    }

    /// The bodies of local classes are not entered.
    pub fn children(self, visit: &mut dyn FnMut(Node<'a>)) {
        match self {
            Node::Statement(statement) => statement_children(statement, visit),
            Node::Declaration(declaration) => declaration_children(declaration, visit),
            Node::Expr(expr) => expr_children(expr, visit),
            Node::Type(ty) => type_children(ty, visit),
            Node::Name(name) => {
                if let NameRoot::Type(ty) = &name.root {
                    visit(Node::Type(ty));
                }
                let arguments = name
                    .segments
                    .iter()
                    .flat_map(|segment| segment.arguments.iter().flatten());
                arguments.map(Node::from).for_each(visit);
            }
        }
    }
}

fn statements<'a>(all: impl IntoIterator<Item = &'a Statement>, visit: &mut dyn FnMut(Node<'a>)) {
    all.into_iter().map(Node::Statement).for_each(visit);
}

fn exprs<'a>(all: impl IntoIterator<Item = &'a Expr>, visit: &mut dyn FnMut(Node<'a>)) {
    all.into_iter().map(Node::Expr).for_each(visit);
}

fn statement_children<'a>(statement: &'a Statement, visit: &mut dyn FnMut(Node<'a>)) {
    match &statement.kind {
        StatementKind::Expression(expr) | StatementKind::Return(Some(expr)) => {
            visit(Node::Expr(expr))
        }
        StatementKind::Declarations(all) => all.iter().map(Node::Declaration).for_each(visit),
        StatementKind::Block(block) => statements(&block.statements, visit),
        StatementKind::If(branch) => {
            statements(&branch.init, visit);
            visit(Node::Expr(&branch.condition));
            statements([&branch.then].into_iter().chain(&branch.otherwise), visit);
        }
        StatementKind::Loop(repeat) => {
            statements(repeat.init.iter().chain(&repeat.test_declaration), visit);
            exprs(repeat.condition.iter().chain(&repeat.step), visit);
            visit(Node::Statement(&repeat.body));
        }
        StatementKind::DoWhile(body, condition) => {
            visit(Node::Statement(body));
            visit(Node::Expr(condition));
        }
        StatementKind::RangeFor(each) => {
            statements(&each.init, visit);
            visit(Node::Expr(&each.range));
            visit(Node::Declaration(&each.element));
            visit(Node::Statement(&each.body));
        }
        StatementKind::Switch(switch) => {
            statements(&switch.init, visit);
            visit(Node::Expr(&switch.value));
            statements(switch.cases.iter().flat_map(|(_, body)| body), visit);
        }
        StatementKind::Try(body, handlers) => {
            statements(&body.statements, visit);
            statements(
                handlers.iter().flat_map(|(_, handler)| &handler.statements),
                visit,
            );
        }
        _ => {}
    }
}

fn declaration_children<'a>(declaration: &'a Declaration, visit: &mut dyn FnMut(Node<'a>)) {
    match declaration {
        Declaration::Alias(alias) => visit(Node::Type(&alias.ty)),
        Declaration::Variable(variable) => {
            visit(Node::Type(&variable.ty));
            exprs(variable.initial_values(), visit);
        }
        Declaration::Bindings(bindings) => exprs(&bindings.initializer, visit),
        _ => {}
    }
}

fn type_children<'a>(ty: &'a TypeExpr, visit: &mut dyn FnMut(Node<'a>)) {
    match ty {
        TypeExpr::Named(name) | TypeExpr::Elaborated(name) => visit(Node::Name(name)),
        TypeExpr::Decltype(expr) => visit(Node::Expr(expr)),
        TypeExpr::Const(inner)
        | TypeExpr::Volatile(inner)
        | TypeExpr::Restrict(inner)
        | TypeExpr::Pointer(inner)
        | TypeExpr::Reference(inner)
        | TypeExpr::RvalueReference(inner) => visit(Node::Type(inner)),
        TypeExpr::Array(element, length) => {
            visit(Node::Type(element));
            exprs(length.as_deref(), visit);
        }
        TypeExpr::Function(result, parameters, _) => {
            visit(Node::Type(result));
            parameters
                .iter()
                .for_each(|parameter| visit(Node::Type(&parameter.ty)));
        }
        _ => {}
    }
}

fn expr_children<'a>(expr: &'a Expr, visit: &mut dyn FnMut(Node<'a>)) {
    match &expr.kind {
        ExprKind::Name(name) => visit(Node::Name(name)),
        ExprKind::Parenthesized(inner)
        | ExprKind::Unary(_, inner)
        | ExprKind::Delete(inner)
        | ExprKind::Throw(Some(inner))
        | ExprKind::Designated(_, inner)
        | ExprKind::Expansion(inner) => visit(Node::Expr(inner)),
        ExprKind::Binary(_, left, right)
        | ExprKind::Assign(_, left, right)
        | ExprKind::Subscript(left, right) => {
            exprs([&**left, right], visit);
        }
        ExprKind::Conditional(condition, then, otherwise) => {
            exprs([&**condition, then, otherwise], visit)
        }
        ExprKind::Call(callee, arguments) => {
            exprs([&**callee].into_iter().chain(&arguments.values), visit)
        }
        ExprKind::Construct(ty, arguments) => {
            visit(Node::Type(ty));
            exprs(&arguments.values, visit);
        }
        ExprKind::Member { object, name, .. } => {
            visit(Node::Expr(object));
            Node::Name(name).children(visit);
        }
        ExprKind::Cast(ty, value) => {
            visit(Node::Type(ty));
            visit(Node::Expr(value));
        }
        ExprKind::SizeOf(operand) | ExprKind::AlignOf(operand) => visit(Node::from(&**operand)),
        ExprKind::New(new) => {
            exprs(&new.placement, visit);
            visit(Node::Type(&new.ty));
            exprs(
                new.count
                    .iter()
                    .chain(new.arguments.iter().flat_map(|arguments| &arguments.values)),
                visit,
            );
        }
        ExprKind::Lambda(lambda) => {
            exprs(
                lambda
                    .captures
                    .iter()
                    .filter_map(|capture| capture.initializer.as_ref()),
                visit,
            );
            statements(&lambda.body.statements, visit);
        }
        ExprKind::List(arguments) => exprs(&arguments.values, visit),
        ExprKind::Fold(_, left, right) => {
            exprs(left.as_deref().into_iter().chain(right.as_deref()), visit)
        }
        _ => {}
    }
}
