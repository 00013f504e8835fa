//! What the translation unit as a whole says about a name.

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::syntax::Node;
use syclcheck_front::syntax::ast::ExprKind;
use syclcheck_front::syntax::ast::Variable;
use syclcheck_front::syntax::ast::{Declaration, FunctionBody, Symbol, TypeExpr, Unit};

use super::address;

pub struct Surroundings<'a> {
    pub tree: &'a Unit,
    /// A header was not found, and may declare anything.
    pub misses_headers: bool,
    /// The SYCL library is DPC++'s, whose namespaces are known.
    pub is_dpcpp: bool,
}

impl Surroundings<'_> {
    /// Whether some attribute, which the tree doesn't attach to its declaration, changes a mangled
    /// name.
    pub(super) fn has_mangled_attribute(&self) -> bool {
        let mangled = ["abi_tag", "enable_if", "pass_object_size", "regcall"];
        let mut attributes = self.tree.attributes.iter();
        attributes.any(|it| mangled.contains(&it.name.as_str()))
    }
}

/// The order of declarations. The evaluator sees every namespace's names at once, but `class K`
/// means what was declared before it.
#[derive(Default)]
pub(super) struct Outline {
    /// The classes that some namespace declares by a declaration of their own.
    pub declared: FxHashSet<Symbol>,
    /// The names that an alias or unparsed text may declare as classes of a namespace.
    pub perhaps_declared: FxHashSet<Symbol>,
    /// The classes that a namespace first declares after a function has written `class K`.
    pub late: FxHashSet<Symbol>,
    /// The variables that some declaration calls `extern`.
    pub external: FxHashSet<Symbol>,
    /// How many declarations could not be parsed.
    pub unparsed: usize,
    /// The inline variable or data member whose initializer starts with each lambda, by its address.
    pub first_lambdas: FxHashMap<usize, Symbol>,
    /// The first alias of each class and enumeration that is defined in one, by its address.
    typedefs: FxHashMap<usize, Symbol>,
    elaborated: FxHashSet<Symbol>,
    seen: FxHashSet<(Vec<Option<Symbol>>, Symbol)>,
    path: Vec<Option<Symbol>>,
}

impl Outline {
    pub fn of(tree: &Unit) -> Outline {
        let mut outline = Outline::default();
        tree.declarations.iter().for_each(|it| outline.add(it));
        outline
    }

    /// The name that an unnamed class or enumeration is mangled with.
    pub fn typedef_of<T>(&self, syntax: &T) -> Option<Symbol> {
        self.typedefs.get(&address(syntax)).copied()
    }

    fn add(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Namespace { name, members, .. } => {
                self.path.push(*name);
                members.iter().for_each(|member| self.add(member));
                self.path.pop();
            }
            Declaration::Class(class) if let Some(name) = &class.name => {
                let name = name.last();
                if self.seen.insert((self.path.clone(), name)) && self.elaborated.contains(&name) {
                    self.late.insert(name);
                }
                self.declared.insert(name);
                self.add_inside(declaration);
            }
            _ => self.add_inside(declaration),
        }
    }

    fn add_initializer(&mut self, variable: &Variable) {
        if let ([first, ..], []) = (variable.initial_values(), variable.templates.as_slice())
            && let ExprKind::Lambda(lambda) = &first.kind
            && lambda.captures.iter().all(|it| it.initializer.is_none())
        {
            self.first_lambdas
                .insert(address(&**lambda), variable.name.last());
        }
    }

    fn add_inside(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Class(class) => {
                let members = class.members.iter().flatten();
                for member in members {
                    if let Declaration::Variable(variable) = member {
                        self.add_initializer(variable);
                    }
                    self.add_inside(member);
                }
            }
            Declaration::Function(function) if let FunctionBody::Present(body) = &function.body => {
                for pair in body.tokens().windows(2) {
                    if matches!(pair[0].text.as_str(), "class" | "struct") {
                        self.elaborated.insert(pair[1].text);
                    }
                }
            }
            Declaration::Variable(variable) if variable.specifiers.is_extern => {
                self.external.insert(variable.name.last());
            }
            Declaration::Variable(variable)
                if variable.specifiers.is_inline && !variable.specifiers.is_static =>
            {
                self.add_initializer(variable)
            }
            Declaration::Alias(alias) => {
                let defined = match &alias.ty {
                    TypeExpr::Class(class) => Some(address(&**class)),
                    TypeExpr::Enum(enumeration) => Some(address(&**enumeration)),
                    _ => None,
                };
                if let Some(defined) = defined {
                    self.typedefs.entry(defined).or_insert(alias.name);
                }
                Node::Type(&alias.ty).walk(&mut |node| {
                    if let Node::Type(TypeExpr::Elaborated(name)) = node {
                        self.perhaps_declared.insert(name.last());
                    }
                    true
                })
            }
            Declaration::Unparsed(text) => {
                self.unparsed += 1;
                self.perhaps_declared.extend(&text.identifiers);
            }
            _ => {}
        }
    }
}
