//! The tree as compact text: every operation has its brackets, and types read from the outside in.

use crate::syntax::ast::*;

pub trait Print {
    fn print(&self) -> String;
}

pub fn join<T: Print>(items: &[T], separator: &str) -> String {
    let items: Vec<_> = items.iter().map(T::print).collect();
    items.join(separator)
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn after<T: Print>(prefix: &str, item: &Option<T>) -> String {
    item.iter()
        .map(|i| prefix.to_owned() + &i.print())
        .collect()
}

macro_rules! print_as {
    ($($ty:ty: |$it:ident| $text:expr;)*) => {
        $(impl Print for $ty {
            fn print(&self) -> String {
                let $it = self;
                $text
            }
        })*
    };
}

/// `format!` with each argument printed.
macro_rules! text {
    ($format:literal $(, $argument:expr)*) => { format!($format $(, $argument.print())*) };
}

impl<T: Print> Print for Option<T> {
    fn print(&self) -> String {
        after("", self)
    }
}

impl<T: Print> Print for Box<T> {
    fn print(&self) -> String {
        T::print(self)
    }
}

impl<T: Print> Print for std::sync::Arc<T> {
    fn print(&self) -> String {
        T::print(self)
    }
}

print_as! {
    str: |it| it.to_owned();
    Symbol: |it| it.to_string();
    Unparsed: |it| text!(
        "?[{}{}]", it.limit.unwrap_or(""), when(it.limit.is_none(), &join(&it.identifiers, " "))
    );
    Segment: |it| match &it.arguments {
        Some(arguments) => text!("{}<{}>", it.identifier, join(arguments, ", ")),
        None => it.identifier.print(),
    };
    Name: |it| match &it.root {
        NameRoot::Relative => String::new(),
        NameRoot::Global => text!("::"),
        NameRoot::Type(ty) => text!("{}::", ty),
    } + &join(&it.segments, "::");
    TemplateArgument: |it| match &it.kind {
        TemplateArgumentKind::Type(ty) => ty.print(),
        TemplateArgumentKind::Expression(value) => text!("={}", value),
    } + when(it.expands, "...");
    TemplateHead: |it| text!(
        "template<{}>{} ", join(&it.parameters, ", "), after(" requires ", &it.requires)
    );
    Requirement: |it| match it {
        Requirement::Expression { value, is_noexcept, concept } =>
            value.print() + when(*is_noexcept, " noexcept") + &after(" -> ", concept),
        Requirement::Type(ty) => text!("type {}", ty),
        Requirement::Nested(condition) => text!("if {}", condition),
    };
    TemplateParameter: |it| after("concept ", &it.concept) + when(it.concept.is_some(), " ") + &match &it.kind {
        TemplateParameterKind::Type => text!("class"),
        TemplateParameterKind::Template => text!("template"),
        TemplateParameterKind::Value(ty) => ty.print(),
    } + when(it.pack, "...") + &after(" ", &it.name) + &after(" = ", &it.default);
    Parameter: |it|
        it.ty.print() + &after(" is ", &it.concept) + when(it.pack, "...") + &after(" ", &it.name)
            + &after(" = ", &it.default);
    Signature: |it| text!(
        "({}{}){}{}",
        join(&it.parameters, ", "), when(it.variadic, " ..."), when(it.is_const, " const"),
        after(" -> ", &it.result)
    ) + &after(" requires ", &it.requires);
    Arguments: |it| match it.braced {
        true => text!("{{{}}}", join(&it.values, ", ")),
        false => text!("({})", join(&it.values, ", ")),
    };
    Initializer: |it| match it {
        Initializer::Copy(value) => text!(" = {}", value),
        Initializer::Arguments(arguments) => text!(" {}", arguments),
    };
    LayoutAttributes: |it| it.alignments.iter().map(|a| text!(" align({})", a)).collect::<String>()
        + when(it.packed, " packed")
        + &it.pack.map(|pack| format!(" pack({pack})")).unwrap_or_default()
        + when(it.may_overlap, " overlaps")
        + when(it.unknown, " odd");
    Specifiers: |it| [
        (it.is_hidden, "hidden "), (it.c_linkage, "C "), (it.is_static, "static "),
        (it.is_extern, "extern "),
        (it.is_constexpr, "constexpr "), (it.is_inline, "inline "), (it.is_virtual, "virtual "),
        (it.is_explicit, "explicit "), (it.is_friend, "friend "), (it.is_mutable, "mutable "),
    ].map(|(set, word)| when(set, word)).concat();
    Base: |it| text!(" :{}{}{}", when(it.is_virtual, "virtual "), it.ty, when(it.expands, "..."));
    Class: |it| text!(
        "{}{}{}{}{}{}", join(&it.templates, ""),
        if it.union { "union" } else { "class" }, after(" ", &it.name), it.layout,
        join(&it.bases, ""),
        it.members.iter().map(|m| text!(" {{{}}}", join(m, " "))).collect::<String>()
    );
    (Symbol, Option<Expr>): |it| it.0.print() + &after(" = ", &it.1);
    Enum: |it| text!(
        "enum{}{}{} {{{}}}",
        when(it.scoped, " class"), after(" ", &it.name), after(" :", &it.underlying),
        join(&it.enumerators, ", ")
    );
    (Name, Arguments): |it| text!(" :{}{}", it.0, it.1);
    Function: |it| text!(
        "{}{}fn {}{}{}{}",
        join(&it.templates, ""), it.specifiers, it.name, it.signature,
        join(&it.member_initializers, ""), it.body
    );
    FunctionBody: |it| match it {
        FunctionBody::Absent => text!(";"),
        FunctionBody::Defaulted => text!(" = default;"),
        FunctionBody::Deleted => text!(" = delete;"),
        FunctionBody::Present(body) => text!(" {}", body.block()),
    };
    Variable: |it| text!(
        "{}{}let {}: {}{}{}{};",
        join(&it.templates, ""), it.specifiers, it.name, it.ty, it.layout,
        after(" :", &it.bit_width), it.initializer
    );
    Block: |it| text!("{{{}}}", join(&it.statements, " "));
    (Option<Parameter>, Block): |it| text!(" catch ({}) {}", it.0, it.1);
    (Option<Expr>, Vec<Statement>): |it| text!("case {}: {}", it.0, join(&it.1, " "));
    Capture: |it| text!(
        "{}{}{}",
        when(it.mode == CaptureMode::Reference, "&"), it.name, after(" = ", &it.initializer)
    );
    CaptureMode: |it| if *it == CaptureMode::Copy { text!("=") } else { text!("&") };
    Lambda: |it| text!(
        "[{}|{}]{}{} {}", it.default, join(&it.captures, ", "), it.template, it.signature, it.body
    );
    New: |it| text!("new({}) {} [{}]{}", join(&it.placement, ", "), it.ty, it.count, it.arguments);
    BinaryOperator: |it|
        "+ - * / % << >> & | ^ && || == != < <= > >= ,".split(' ').nth(*it as usize).unwrap().to_owned();
    UnaryOperator: |it|
        "+ - ! ~ * & ++ -- post++ post--".split(' ').nth(*it as usize).unwrap().to_owned();
}

impl Print for TypeExpr {
    fn print(&self) -> String {
        match self {
            Self::Builtin(builtin) => format!("{builtin:?}"),
            Self::Named(name) => name.print(),
            Self::Elaborated(name) => text!("class {}", name),
            Self::Auto => text!("auto"),
            Self::DecltypeAuto => text!("decltype(auto)"),
            Self::Decltype(value) => text!("decltype({})", value),
            Self::Const(ty) => text!("const {}", ty),
            Self::Volatile(ty) => text!("volatile {}", ty),
            Self::Restrict(ty) => text!("restrict {}", ty),
            Self::Pointer(ty) => text!("*{}", ty),
            Self::Reference(ty) => text!("&{}", ty),
            Self::RvalueReference(ty) => text!("&&{}", ty),
            Self::Array(ty, bound) => text!("[{}]{}", bound, ty),
            Self::Function(ty, parameters, _) => text!("fn({}) {}", join(parameters, ", "), ty),
            Self::Class(class) => text!("({})", class),
            Self::Enum(definition) => text!("({})", definition),
            Self::Unknown => text!("unknown"),
        }
    }
}

impl Print for Declaration {
    fn print(&self) -> String {
        match self {
            Self::Namespace {
                name,
                inline,
                members,
            } => text!(
                "{}namespace {} {{{}}}",
                when(*inline, "inline "),
                name,
                join(members, " ")
            ),
            Self::NamespaceAlias(name, target) => text!("namespace {} = {};", name, target),
            Self::UsingNamespace(name) => text!("using namespace {};", name),
            Self::Using(name) => text!("using {};", name),
            Self::Alias(it) => text!("{}type {} = {};", it.template, it.name, it.ty),
            Self::Class(class) => text!("{};", class),
            Self::Enum(definition) => text!("{};", definition),
            Self::Variable(variable) => variable.print(),
            Self::Bindings(it) => text!(
                "let [{}]: {}{};",
                join(&it.names, ", "),
                it.ty,
                after(" = ", &it.initializer)
            ),
            Self::Function(function) => function.print(),
            Self::Instantiation(instance) => text!("instance {}", instance),
            Self::ExternInstantiation(instance) => text!("extern {}", instance),
            Self::Guide(function) => text!("guide {}", function),
            Self::Unparsed(unparsed) => unparsed.print(),
        }
    }
}

impl Print for Statement {
    fn print(&self) -> String {
        use StatementKind::*;
        match &self.kind {
            Empty => text!(";"),
            Expression(value) => text!("{};", value),
            Declarations(declarations) => join(declarations, " "),
            Block(block) => block.print(),
            If(it) => text!(
                "if{} ({}{}) {}{}",
                when(it.is_constexpr, " constexpr"),
                join(&it.init, ""),
                it.condition,
                it.then,
                after(" else ", &it.otherwise)
            ),
            Loop(it) => text!(
                "loop ({}|{}{}|{}) {}",
                it.init,
                it.test_declaration,
                it.condition,
                it.step,
                it.body
            ),
            DoWhile(body, test) => text!("do {} while {};", body, test),
            RangeFor(it) => text!(
                "for ({}{} in {}) {}",
                it.init,
                it.element,
                it.range,
                it.body
            ),
            Switch(it) => text!(
                "switch ({}{}) {{{}}}",
                join(&it.init, ""),
                it.value,
                join(&it.cases, " ")
            ),
            Return(value) => text!("return{};", after(" ", value)),
            Break => text!("break;"),
            Continue => text!("continue;"),
            Goto(_) => text!("goto;"),
            Label(_) => text!("label:"),
            Try(block, handlers) => text!("try {}{}", block, join(handlers, "")),
            Unparsed(unparsed) => unparsed.print(),
        }
    }
}

impl Print for Expr {
    fn print(&self) -> String {
        use ExprKind::*;
        match &self.kind {
            Integer(value, ty) if ty.with_wide_long == Builtin::Int => value.to_string(),
            Integer(value, ty) => format!("{value}{:?}", ty.with_wide_long),
            Float(value, ty) => format!("{value}{ty:?}"),
            String(length, ..) => format!("\"{length}\""),
            Null => text!("null"),
            This => text!("this"),
            Name(name) => name.print(),
            Parenthesized(value) => text!("({})", value),
            Unary(operator, value) => text!("({}{})", operator, value),
            Binary(operator, left, right) => text!("({} {} {})", left, operator, right),
            Assign(operator, left, right) => text!("({} {}= {})", left, operator, right),
            Conditional(test, yes, no) => text!("({} ? {} : {})", test, yes, no),
            Call(callee, arguments) => text!("{}{}", callee, arguments),
            Construct(ty, arguments) => text!("make {}{}", ty, arguments),
            Member {
                object,
                arrow,
                name,
            } => text!("{}{}{}", object, if *arrow { "->" } else { "." }, name),
            Subscript(object, index) => text!("{}[{}]", object, index),
            Cast(ty, value) => text!("({} as {})", value, ty),
            SizeOf(operand) => text!("sizeof({})", operand),
            AlignOf(operand) => text!("alignof({})", operand),
            SizeOfPack(name) => text!("sizeof...({})", name),
            New(new) => new.print(),
            Delete(value) => text!("(delete {})", value),
            Throw(value) => text!("(throw {})", value),
            Lambda(lambda) => lambda.print(),
            List(list) => list.print(),
            Designated(name, value) => text!(".{} = {}", name, value),
            Expansion(value) => text!("{}...", value),
            Fold(operator, left, right) => text!("fold({} {} {})", left, operator, right),
            Requires(it) => text!(
                "requires({}) {{{}}}",
                join(&it.parameters, ", "),
                join(&it.requirements, "; ")
            ),
            Opaque => text!("opaque"),
            Unparsed(unparsed) => unparsed.print(),
        }
    }
}
