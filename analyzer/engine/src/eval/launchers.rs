//! Which declarations may lead to a kernel launch, judging by the names in them.
//!
//! A use of an operator, a destructor or an override spells no name, so its class's name represents
//! it.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::{Token, TokenKind};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    self, Declaration, FunctionBody, Symbol, TemplateHead, TypeExpr,
};

use super::lambdas::collect_names;

/// The library functions that make a kernel of their argument.
pub(super) const LAUNCHES: [&str; 4] = [
    "parallel_for",
    "single_task",
    "parallel_for_work_group",
    "nd_launch",
];
/// Marks a free function as a kernel.
pub(super) const KERNEL_ATTRIBUTE: &str = "add_ir_attributes_function";
/// The operators that the standard library's algorithms and containers don't apply to elements.
const OTHER_OPERATORS: [&str; 3] = ["operator()", "operator[]", "operator->"];
/// The library's adapters, each with a member that it calls on the object that it is given.
const ADAPTED_MEMBERS: [(&str, &str); 9] = [
    ("back_inserter", "push_back"),
    ("front_inserter", "push_front"),
    ("inserter", "insert"),
    ("lock_guard", "lock"),
    ("lock_guard", "unlock"),
    ("unique_lock", "lock"),
    ("unique_lock", "unlock"),
    ("scoped_lock", "lock"),
    ("scoped_lock", "unlock"),
];

#[derive(Default)]
pub struct Launchers {
    /// The names that may lead to a launch.
    names: FxHashSet<Symbol>,
    /// The names among those whose use may cause a new instantiation.
    generic: FxHashSet<Symbol>,
    /// The addresses of the function definitions that may lead to a launch.
    functions: FxHashSet<usize>,
    /// The non-template launching functions, which are compiled even if nothing uses them.
    pub plain_functions: Vec<(usize, Span)>,
    /// The declarations that could not be parsed, and may launch or instantiate a kernel.
    pub unparsed: Vec<Span>,
    /// The launching templates that a literal may call.
    pub called_implicitly: Vec<Span>,
    /// All kernels are wanted, and a launching operator template names no class, so any code may
    /// use it.
    pub is_everywhere: bool,
    /// The classes with a launching operator template, or `swap`, that the library may apply.
    element_classes: FxHashSet<Symbol>,
    /// The names of such templates whose parameters name no class.
    pub classless_operators: Vec<Symbol>,
}

/// What kind of entity a name may be, judging by where it is declared or how it is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Standing {
    Member,
    NoMember,
    Either,
}

impl Standing {
    fn fits(self, other: Standing) -> bool {
        self == other || self == Standing::Either || other == Standing::Either
    }
}

/// A declaration, as the names that it declares and the names that it uses.
struct Mentions<'a> {
    gives: Vec<(Symbol, Standing)>,
    /// The names used outside the body.
    uses: Vec<Symbol>,
    body: Option<Body<'a>>,
    function: Option<&'a ast::Function>,
    is_generic: bool,
    /// A caller converts its arguments to these.
    parameters: &'a [ast::Parameter],
}

#[derive(Clone, Copy)]
struct Body<'a> {
    function: &'a ast::Function,
    /// The body may name a member without an object.
    is_in_class: bool,
}

#[derive(Default)]
struct Survey<'a> {
    declarations: Vec<Mentions<'a>>,
    unparsed: Vec<&'a ast::Unparsed>,
    classes: FxHashSet<Symbol>,
    /// The virtual functions declared so far, which the current class may override.
    virtual_names: FxHashSet<Symbol>,
}

impl Launchers {
    pub fn of(unit: &ast::Unit, all_kernels: bool) -> Launchers {
        let mut survey = Survey::default();
        for declaration in &unit.declarations {
            survey.add(declaration, None, false);
        }
        survey
            .declarations
            .extend(ADAPTED_MEMBERS.map(|(adapter, member)| Mentions {
                gives: vec![(adapter.into(), Standing::Either)],
                uses: vec![member.into()],
                body: None,
                function: None,
                is_generic: true,
                parameters: &[],
            }));
        let launches = LAUNCHES.map(Symbol::from);
        let users = survey.users(&launches);
        let mut launchers = Launchers {
            names: launches.into_iter().collect(),
            ..Launchers::default()
        };
        let mut open = launches.map(|name| (name, Standing::Either)).to_vec();
        let mut reached: FxHashSet<_> = open.iter().copied().collect();
        let mut converting = FxHashSet::default();
        while let Some((name, standing)) = open.pop() {
            launchers.generic.insert(name);
            for &(position, _) in users[&name].iter().filter(|it| it.1.fits(standing)) {
                let user = &survey.declarations[position];
                launchers.add(user);
                // A non-template function is compiled whatever uses it, so its callers make no
                // difference.
                let given = user.gives.iter().filter(|_| user.is_generic);
                open.extend(given.filter(|&&it| reached.insert(it)));
                // An argument may call a constructor without naming it.
                if let Some(class) = user.constructed_class().filter(|&it| converting.insert(it)) {
                    let takers = users[&class].iter().map(|it| &survey.declarations[it.0]);
                    let given = takers
                        .filter(|it| it.converts_to(class))
                        .flat_map(|it| &it.gives);
                    open.extend(given.filter(|&&it| reached.insert(it)));
                }
            }
        }
        launchers.is_everywhere = all_kernels && !launchers.classless_operators.is_empty();
        let unparsed = survey.unparsed.into_iter();
        let hiding = unparsed.filter(|text| launchers.may_instantiate(&text.identifiers));
        launchers.unparsed = hiding.map(|text| text.span).collect();
        launchers
    }

    fn add(&mut self, user: &Mentions) {
        self.names.extend(user.gives.iter().map(|it| it.0));
        if let Some(function) = user.function
            && self.functions.insert(address(function))
        {
            if !user.is_generic {
                (self.plain_functions).push((address(function), function.name.span));
            } else if is_template(&function.templates) && is_literal_operator(function) {
                self.called_implicitly.push(function.name.span);
            } else if is_applied_to_elements(function.name.last()) {
                self.add_operator(function.name.last(), user);
            }
        }
    }

    fn add_operator(&mut self, name: Symbol, template: &Mentions) {
        let names = template.gives.iter().map(|it| it.0);
        let classes = Vec::from_iter(names.filter(|&it| it != name));
        if classes.is_empty() && !self.classless_operators.contains(&name) {
            self.classless_operators.push(name);
        }
        self.element_classes.extend(classes);
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.names.len() == LAUNCHES.len()
    }

    pub fn may_launch(&self, names: &[Symbol]) -> bool {
        self.is_everywhere || names.iter().any(|name| self.names.contains(name))
    }

    /// Whether code with these names may instantiate a kernel that no other code does.
    pub fn may_instantiate(&self, names: &[Symbol]) -> bool {
        names.iter().any(|name| self.generic.contains(name))
    }

    /// Whether the library may instantiate a launch when it compares, assigns or adds objects of
    /// this class.
    pub fn has_element_operator(&self, class: Symbol) -> bool {
        self.element_classes.contains(&class)
    }

    pub fn has_element_operators(&self) -> bool {
        !self.classless_operators.is_empty() || !self.element_classes.is_empty()
    }

    pub fn holds(&self, function: &ast::Function) -> bool {
        self.functions.contains(&address(function))
    }
}

impl Mentions<'_> {
    /// The class, if this is a generic constructor that may convert.
    fn constructed_class(&self) -> Option<Symbol> {
        let function = self
            .function
            .filter(|it| self.is_generic && it.signature.result.is_none())?;
        let converts = !function.specifiers.is_explicit && !self.parameters.is_empty();
        converts.then(|| function.name.last())
    }

    fn converts_to(&self, class: Symbol) -> bool {
        self.parameters.iter().any(|it| match &it.ty {
            TypeExpr::Reference(to) if !matches!(**to, TypeExpr::Const(_)) => false,
            ty => matches!(ty.without_const_reference(), TypeExpr::Named(name) if name.last() == class),
        })
    }
}

pub fn is_launch(name: &str) -> bool {
    LAUNCHES.contains(&name)
}

pub fn address(function: &ast::Function) -> usize {
    std::ptr::from_ref(function) as usize
}

impl<'a> Survey<'a> {
    fn add(&mut self, declaration: &'a Declaration, class: Option<Symbol>, in_template: bool) {
        let (name, nodes): (_, Vec<_>) = match declaration {
            // Specialisations of the standard library's templates are never searched for kernels.
            Declaration::Namespace {
                name: Some(name), ..
            } if *name == "std" => return,
            Declaration::Namespace { members, .. } => {
                return members.iter().for_each(|it| self.add(it, None, false));
            }
            Declaration::Function(function) => return self.function(function, class, in_template),
            Declaration::Unparsed(text) => return self.unparsed.push(text),
            Declaration::Class(inner) => {
                let name = inner.name.as_ref().map(ast::Name::last);
                self.classes.extend(name);

                for member in inner.members.iter().flatten() {
                    self.add(member, name, in_template || is_template(&inner.templates));
                }
                (
                    name,
                    inner.bases.iter().map(|it| Node::Type(&it.ty)).collect(),
                )
            }
            Declaration::Alias(alias) => (Some(alias.name), vec![Node::Declaration(declaration)]),
            Declaration::Variable(it) => {
                (Some(it.name.last()), vec![Node::Declaration(declaration)])
            }
            _ => return,
        };
        let mut uses = Vec::new();
        nodes
            .into_iter()
            .for_each(|it| collect_names(it, &mut uses));
        // A field or a member type is reached through its class, and its own name is often a common one.
        let gives = match (declaration, class) {
            (Declaration::Class(_), _) | (_, None) => [name, None],
            (Declaration::Variable(it), _) if it.specifiers.is_static => [name, class],
            _ => [None, class],
        };
        self.declarations.push(Mentions {
            gives: Vec::from_iter(gives.into_iter().flatten().map(|it| (it, Standing::Either))),
            uses,
            body: None,
            function: None,
            is_generic: true,
            parameters: &[],
        });
    }

    fn function(&mut self, function: &'a ast::Function, class: Option<Symbol>, in_template: bool) {
        let (name, signature) = (function.name.last(), &function.signature);
        let mut uses = Vec::new();
        for parameter in &signature.parameters {
            collect_names(Node::Type(&parameter.ty), &mut uses);
        }
        // A property may make the function a kernel, as a launch would.
        if (signature.attributes.iter()).any(|it| it.name == KERNEL_ATTRIBUTE) {
            uses.push(LAUNCHES[0].into());
        }
        let standing = match (class, function.name.segments.len()) {
            _ if function.specifiers.is_friend => Standing::NoMember,
            (Some(_), _) if signature.result.is_some() => Standing::Member,
            (None, 1) => Standing::NoMember,
            _ => Standing::Either,
        };
        // A conversion function has no name but the keyword.
        let own = Vec::from_iter((name != "operator").then_some((name, standing)));
        let mut classes = Vec::new();
        if function.specifiers.is_virtual {
            self.virtual_names.insert(name);
        }
        let is_member = class.is_some() || function.name.segments.len() > 1;
        let may_override = is_member && self.virtual_names.contains(&name);
        // A range-based `for` calls `begin` and `end`, and the library calls `swap`.
        let is_unspelled = name.starts_with("operator")
            || name.starts_with('~')
            || matches!(name.as_str(), "begin" | "end" | "swap");
        if is_unspelled || may_override {
            let outside = function.name.segments.iter().nth_back(1);
            match outside.map(|it| it.identifier).or(class) {
                Some(class) => classes.push(class),
                None => classes.extend(uses.iter().filter(|it| self.classes.contains(it))),
            }
        }
        let initializers = function.member_initializers.iter();
        let values = initializers.flat_map(|(_, arguments)| &arguments.values);
        let defaults = signature.parameters.iter().flat_map(|it| &it.default);
        for value in values.chain(defaults) {
            collect_names(Node::Expr(value), &mut uses);
        }
        let is_defined = matches!(function.body, FunctionBody::Present(_));
        let body = is_defined.then_some(Body {
            function,
            is_in_class: is_member,
        });
        // A `return` may construct the result.
        if let Some(result) = signature.result.as_ref().filter(|_| is_defined) {
            collect_names(Node::Type(result), &mut uses);
        }
        let classes = classes.into_iter().map(|class| (class, Standing::Either));
        let gives = Vec::from_iter(own.iter().copied().chain(classes));
        if let Some(result) = &signature.result {
            self.result(
                if own.is_empty() || name == "begin" {
                    gives.clone()
                } else {
                    own
                },
                result,
                &signature.parameters,
                body,
            );
        }
        let has_auto = signature.parameters.iter().any(|it| it.ty.holds_auto());
        self.declarations.push(Mentions {
            gives,
            uses,
            body,
            function: is_defined.then_some(function),
            is_generic: in_template || has_auto || is_template(&function.templates),
            parameters: &signature.parameters,
        });
    }

    /// A function may return an object that launches kernels, whether or not the function is a
    /// template.
    fn result(
        &mut self,
        gives: Vec<(Symbol, Standing)>,
        result: &'a TypeExpr,
        parameters: &'a [ast::Parameter],
        body: Option<Body<'a>>,
    ) {
        let mut uses = Vec::new();
        collect_names(Node::Type(result), &mut uses);
        // A default argument is instantiated where it is used.
        for default in parameters.iter().flat_map(|it| &it.default) {
            collect_names(Node::Expr(default), &mut uses);
        }
        let body = body.filter(|_| result.holds_auto());
        if !uses.is_empty() || body.is_some() {
            self.declarations.push(Mentions {
                gives,
                uses,
                body,
                function: None,
                is_generic: true,
                parameters: &[],
            });
        }
    }

    /// For each name that is declared, or among `library`, the positions of the declarations that use it.
    fn users(&self, library: &[Symbol]) -> FxHashMap<Symbol, Vec<(usize, Standing)>> {
        let declared = self
            .declarations
            .iter()
            .flat_map(|it| &it.gives)
            .map(|it| &it.0);
        let mut users: FxHashMap<_, Vec<_>> =
            (declared.chain(library).map(|&name| (name, Vec::new()))).collect();
        for (position, declaration) in self.declarations.iter().enumerate() {
            let note = |known: &mut Vec<_>, standing| {
                if known.last() != Some(&(position, standing)) {
                    known.push((position, standing));
                }
            };
            for name in &declaration.uses {
                users
                    .get_mut(name)
                    .into_iter()
                    .for_each(|known| note(known, Standing::Either));
            }
            let Some(mut body) = declaration.body else {
                continue;
            };
            let tokens = body.tokens();
            for (at, token) in tokens.iter().enumerate() {
                // A structured binding may call `get`.
                if token.text == "["
                    && starts_binding(&tokens[..at])
                    && let Some(known) = users.get_mut(&Symbol::from("get"))
                {
                    note(known, Standing::Either);
                }
                if token.kind != TokenKind::Identifier {
                    continue;
                }
                body.is_in_class |= starts_derived_class(&tokens[at..]);
                if let Some(known) = users.get_mut(&token.text)
                    && let Some(standing) = body.standing(token.text, &tokens[..at])
                {
                    note(known, standing);
                }
            }
        }
        users
    }
}

impl<'a> Body<'a> {
    fn tokens(self) -> &'a [Token] {
        match &self.function.body {
            FunctionBody::Present(body) => body.tokens(),
            _ => &[],
        }
    }

    /// What the name may be, judging by the tokens before it. None for a parameter or a standard
    /// library name.
    fn standing(self, name: Symbol, before: &[Token]) -> Option<Standing> {
        let texts = before.iter().rev().map(|it| it.text.as_str());
        let mut texts = texts.skip_while(|&it| it == "template");
        match (texts.next(), texts.next()) {
            (Some("." | "->"), _) => Some(Standing::Member),
            (Some("::"), Some("std")) if ADAPTED_MEMBERS.iter().any(|it| name == it.0) => {
                Some(Standing::Either)
            }
            // These functions call the member of the same name.
            (Some("::"), Some("std")) => {
                matches!(name.as_str(), "begin" | "end" | "size" | "data" | "empty")
                    .then_some(Standing::Member)
            }
            (Some("::"), _) => Some(Standing::Either),
            _ if self.has_parameter(name) => None,
            _ if self.is_in_class => Some(Standing::Either),
            _ => Some(Standing::NoMember),
        }
    }

    fn has_parameter(self, name: Symbol) -> bool {
        let of_templates = self.function.templates.iter().flat_map(|it| &it.parameters);
        let own = self.function.signature.parameters.iter().map(|it| it.name);
        own.chain(of_templates.map(|it| it.name))
            .any(|it| it == Some(name))
    }
}

/// Matches `struct A :`, with or without a name or `final`.
fn starts_derived_class(tokens: &[Token]) -> bool {
    matches!(tokens[0].text.as_str(), "class" | "struct")
        && tokens.iter().take(4).any(|it| it.text == ":")
}

/// Whether a `[` after these tokens opens a structured binding.
fn starts_binding(before: &[Token]) -> bool {
    let mut texts = before.iter().rev().map(|it| it.text.as_str());
    texts.find(|&it| !matches!(it, "&" | "&&" | "const")) == Some("auto")
}

fn is_applied_to_elements(name: Symbol) -> bool {
    name == "swap" || name.starts_with("operator") && !OTHER_OPERATORS.contains(&name.as_str())
}

fn is_literal_operator(function: &ast::Function) -> bool {
    function.name.last().as_str().contains('"')
}

fn is_template(heads: &[TemplateHead]) -> bool {
    heads.iter().any(|head| !head.parameters.is_empty())
}
