//! Which declarations may come to a kernel launch, told by the names in them.
//!
//! A use of an operator, a destructor or an override spells no name, so its class stands for it.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::preprocess::TokenKind;
use syclcheck_front::source::Span;
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::{
    self, Declaration, FunctionBody, Symbol, TemplateHead, TypeExpr,
};

use super::lambdas::collect_names;

/// The library's functions that make a kernel of what they are given.
const LAUNCHES: [&str; 4] = [
    "parallel_for",
    "single_task",
    "parallel_for_work_group",
    "nd_launch",
];

#[derive(Default)]
pub struct Launchers {
    /// The names that may lead to a launch.
    names: FxHashSet<Symbol>,
    /// Those among them that a use may instantiate anew.
    generic: FxHashSet<Symbol>,
    /// The addresses of the function definitions that may lead to a launch.
    functions: FxHashSet<usize>,
    /// Those that are no templates, and so are compiled even where nothing uses them.
    pub plain_functions: Vec<(usize, Span)>,
    /// The declarations that could not be parsed, and may launch or instantiate a kernel.
    pub unparsed: Vec<Span>,
}

/// A declaration, by the names that it gives and those that it uses.
struct Mentions<'a> {
    gives: Vec<Symbol>,
    uses: Vec<Symbol>,
    function: Option<&'a ast::Function>,
    is_generic: bool,
}

#[derive(Default)]
struct Survey<'a> {
    declarations: Vec<Mentions<'a>>,
    unparsed: Vec<&'a ast::Unparsed>,
    classes: FxHashSet<Symbol>,
    /// Those declared so far, so those that a class at hand may override.
    virtual_names: FxHashSet<Symbol>,
}

impl Launchers {
    pub fn of(unit: &ast::Unit) -> Launchers {
        let mut survey = Survey::default();
        for declaration in &unit.declarations {
            survey.add(declaration, None, false);
        }
        let mut open = LAUNCHES.map(Symbol::from).to_vec();
        let mut users = survey.users(&open);
        let mut launchers = Launchers {
            names: open.iter().copied().collect(),
            generic: open.iter().copied().collect(),
            ..Launchers::default()
        };
        while let Some(name) = open.pop() {
            for position in users.remove(&name).unwrap_or_default() {
                let user = &survey.declarations[position];
                launchers.add(user);
                // A plain function is compiled whatever uses it, so its callers make no difference.
                let given = user.gives.iter().filter(|_| user.is_generic);
                open.extend(given.filter(|&&it| launchers.generic.insert(it)));
            }
        }
        let unparsed = survey.unparsed.into_iter();
        let hiding = unparsed.filter(|text| launchers.may_instantiate(&text.identifiers));
        launchers.unparsed = hiding.map(|text| text.span).collect();
        launchers
    }

    fn add(&mut self, user: &Mentions) {
        self.names.extend(&user.gives);
        if let Some(function) = user.function
            && self.functions.insert(address(function))
            && !user.is_generic
        {
            (self.plain_functions).push((address(function), function.name.span));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.names.len() == LAUNCHES.len()
    }

    pub fn may_launch(&self, names: &[Symbol]) -> bool {
        names.iter().any(|name| self.names.contains(name))
    }

    /// Whether code with these names may make a kernel that no other code does.
    pub fn may_instantiate(&self, names: &[Symbol]) -> bool {
        names.iter().any(|name| self.generic.contains(name))
    }

    pub fn holds(&self, function: &ast::Function) -> bool {
        self.functions.contains(&address(function))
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
            // Specialisations of the library's templates are never looked into.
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
            gives: gives.into_iter().flatten().collect(),
            uses,
            function: None,
            is_generic: true,
        });
    }

    fn function(&mut self, function: &'a ast::Function, class: Option<Symbol>, in_template: bool) {
        let (name, signature) = (function.name.last(), &function.signature);
        let mut uses = Vec::new();
        for parameter in &signature.parameters {
            collect_names(Node::Type(&parameter.ty), &mut uses);
        }
        // A property may make the function a kernel, as a launch would.
        if (signature.attributes.iter()).any(|it| it.name == "add_ir_attributes_function") {
            uses.push(LAUNCHES[0].into());
        }
        let mut gives = vec![name];
        if function.specifiers.is_virtual {
            self.virtual_names.insert(name);
        }
        let is_member = class.is_some() || function.name.segments.len() > 1;
        let may_override = is_member && self.virtual_names.contains(&name);
        if name.starts_with("operator") || name.starts_with('~') || may_override {
            let outside = function.name.segments.iter().nth_back(1);
            match outside.map(|it| it.identifier).or(class) {
                Some(class) => gives.push(class),
                None => gives.extend(uses.iter().filter(|it| self.classes.contains(it))),
            }
        }
        let initializers = function.member_initializers.iter();
        let values = initializers.flat_map(|(_, arguments)| &arguments.values);
        let defaults = signature.parameters.iter().flat_map(|it| &it.default);
        for value in values.chain(defaults) {
            collect_names(Node::Expr(value), &mut uses);
        }
        if let Some(result) = &signature.result {
            self.result(name, result, function);
        }
        let has_auto = signature.parameters.iter().any(|it| it.ty.holds_auto());
        self.declarations.push(Mentions {
            gives,
            uses,
            function: matches!(function.body, FunctionBody::Present(_)).then_some(function),
            is_generic: in_template || has_auto || is_template(&function.templates),
        });
    }

    /// What a function returns may be an object that launches, whether or not the function is plain.
    fn result(&mut self, name: Symbol, result: &'a TypeExpr, function: &'a ast::Function) {
        let mut uses = Vec::new();
        collect_names(Node::Type(result), &mut uses);
        if let (true, FunctionBody::Present(body)) = (result.holds_auto(), &function.body) {
            uses.extend(body.tokens().iter().map(|token| token.text));
        }
        if !uses.is_empty() {
            self.declarations.push(Mentions {
                gives: vec![name],
                uses,
                function: None,
                is_generic: true,
            });
        }
    }

    /// For each name that is declared, or among `library`, the positions of the declarations that use it.
    fn users(&self, library: &[Symbol]) -> FxHashMap<Symbol, Vec<usize>> {
        let declared = self.declarations.iter().flat_map(|it| &it.gives);
        let mut users: FxHashMap<_, Vec<usize>> =
            (declared.chain(library).map(|&name| (name, Vec::new()))).collect();
        for (position, declaration) in self.declarations.iter().enumerate() {
            let tokens = match declaration.function.map(|it| &it.body) {
                Some(FunctionBody::Present(body)) => body.tokens(),
                _ => &[],
            };
            let words = tokens.iter().filter(|it| it.kind == TokenKind::Identifier);
            for name in words.map(|it| &it.text).chain(&declaration.uses) {
                if let Some(known) = users.get_mut(name)
                    && known.last() != Some(&position)
                {
                    known.push(position);
                }
            }
        }
        users
    }
}

fn is_template(heads: &[TemplateHead]) -> bool {
    heads.iter().any(|head| !head.parameters.is_empty())
}
