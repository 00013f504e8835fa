//! What a name can denote, and the tables behind each kind of entity.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{self, Symbol};

use super::associated::Associated;
use super::deduce::Match;
use super::known_candidates::KnownCandidates;
use super::layout::Layout;
use super::ordering::Term;
use super::scope::{Point, ScopeId};
use super::sieve::{Family, Sieves};
use super::types::{Argument, Referent, Type};
use crate::library::Item;

#[derive(Clone, Debug)]
pub enum Entity {
    Namespace(ScopeId),
    Type(Type),
    /// A class template. A plain class is a `Type`.
    Template(TemplateId),
    /// A class template's injected class name: the type, or with arguments the template.
    OwnClass(ClassId),
    Alias(AliasId),
    Functions(Rc<Vec<FunctionId>>),
    Local(Rc<Local>),
    /// A global, a static member or local, or a variable template.
    Static(StaticId),
    Field(ClassId, usize),
    /// A template parameter's value, or a constant of the library. None where it isn't known.
    Constant(Type, Option<i128>),
    /// A template parameter that is a pointer or a reference.
    Address(Type, Referent),
    Enumerator(EnumId, usize),
    Pack(Rc<[Entity]>),
    /// A library item with its name as written, which distinguishes a trait's `_t` and `_v` forms.
    Library(&'static Item, Symbol),
    /// A static member function of a library class.
    LibraryMember(Type, Symbol),
    /// A name below `std::` or `sycl::` that the tables don't hold.
    UnlistedLibrary,
    /// Perhaps declared by text that could not be parsed.
    Unparsed,
    /// A member that its class is known not to have.
    Missing,
    Unknown,
}

/// A variable or parameter of one call.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// The type, including any reference. A structured binding is a reference.
    pub ty: Type,
    /// What `decltype` gives. It differs from `ty` for a structured binding and a captured copy.
    pub declared: Type,
    /// A captured copy that is `const` only because its lambda is not `mutable`.
    pub is_const_copy: bool,
    pub storage: Storage,
    pub constness: Constness,
    pub span: Span,
    /// The variable's position among all declarations, in the order that they were run.
    pub serial: u32,
}

/// An opaque handle to a variable's storage, which only the machine can resolve.
#[derive(Clone, Copy, Debug)]
pub struct Storage(pub u32);

/// Whether something is a constant expression, or usable in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Constness {
    #[default]
    Constant,
    Unknown,
    RunTime,
}

/// A class or class template, as declared.
pub struct Template<'a> {
    pub name: Option<Symbol>,
    pub scope: ScopeId,
    /// Every declaration's head, since any of them may hold the defaults. Empty for a plain class.
    pub heads: Vec<&'a ast::TemplateHead>,
    pub definition: Option<&'a ast::Class>,
    pub specializations: Vec<(&'a ast::Class, ScopeId)>,
}

pub struct ClassInstance<'a> {
    pub template: TemplateId,
    /// One for each parameter.
    pub arguments: Rc<[Argument]>,
    pub ty: Type,
    pub body: Option<Rc<ClassBody<'a>>>,
    pub completing: bool,
    /// An attempt to complete the class found no definition for it.
    pub is_only_declared: bool,
    pub layout: Option<Option<Layout>>,
    /// The offsets of the bases, then the fields, once the class has a layout.
    pub offsets: Vec<u64>,
}

pub struct ClassBody<'a> {
    pub syntax: &'a ast::Class,
    pub scope: ScopeId,
    pub bases: Vec<Type>,
    pub fields: Vec<Field<'a>>,
    pub constructors: Vec<FunctionId>,
    pub destructor: Option<FunctionId>,
    pub inherits_constructors: bool,
    /// The class declares a virtual function or base.
    pub is_dynamic: bool,
    /// A member could not be parsed.
    pub is_damaged: bool,
}

pub struct Field<'a> {
    pub name: Symbol,
    pub ty: Type,
    pub syntax: &'a ast::Variable,
}

pub struct Enumeration<'a> {
    pub syntax: &'a ast::Enum,
    /// The scope that holds the enumerators.
    pub scope: ScopeId,
    /// The enumerator values that have been computed so far.
    pub values: Vec<Option<i128>>,
    pub evaluating: bool,
}

pub struct Alias<'a> {
    pub syntax: &'a ast::Alias,
    pub scope: ScopeId,
    /// Each instance, with whether substituting into the alias succeeds.
    pub instances: FxHashMap<Rc<[Argument]>, (Type, Match)>,
}

pub struct Static<'a> {
    pub syntax: &'a ast::Variable,
    pub scope: ScopeId,
    pub specializations: Vec<&'a ast::Variable>,
}

/// One declaration of a function. A class template's members are declared anew for each instance.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub syntax: &'a ast::Function,
    pub scope: ScopeId,
    /// The function's own template head, not its class's.
    pub head: Option<&'a ast::TemplateHead>,
    pub class: Option<ClassId>,
}

impl<'a> Function<'a> {
    pub fn new(syntax: &'a ast::Function, scope: ScopeId, class: Option<ClassId>) -> Self {
        Function {
            syntax,
            scope,
            head: syntax.templates.last(),
            class,
        }
    }

    pub fn is_specialization(&self) -> bool {
        self.head.is_some_and(|head| head.parameters.is_empty())
    }
}

/// The type of a lambda in one instance of the code around it.
pub struct Closure<'a> {
    pub syntax: &'a ast::Lambda,
    /// The scope in which the closure was first created.
    pub scope: ScopeId,
    /// The type of `*this` in that scope.
    pub this: Option<Type>,
    /// Whether the code that creates the closure is compiled.
    pub made: Certainty,
    /// A call or a launch has used the closure.
    pub called: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Closure(ClosureId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Certainty {
    No,
    Perhaps,
    Surely,
}

/// A function or lambda with its template arguments.
pub struct Instance {
    /// The definition.
    pub callee: Callee,
    /// The declaration that calls choose: for an explicit specialisation, its template.
    pub declared: Callee,
    /// One for each template parameter, then one for each `auto` parameter.
    pub arguments: Rc<[Argument]>,
    /// The parameter types, with packs expanded.
    pub parameters: Rc<[Type]>,
    /// The function's name with its template arguments, once a call has needed it.
    pub shown: Option<Rc<str>>,
    /// The result type as declared, or once deduced.
    pub result: Option<Type>,
    /// Whether the program uses the instance, so that the compiler instantiates it.
    pub used: Certainty,
    /// Whether the whole body was visited, from code that is compiled.
    pub visited: Certainty,
    /// The body was evaluated as part of a run, not only visited for its kernels.
    pub ran: bool,
    /// In a kernel, the function only computes a floating-point number.
    pub is_idle: bool,
    /// How many calls of the instance are active.
    pub active: u32,
}

#[derive(Default)]
pub struct Entities<'a> {
    pub templates: Vec<Template<'a>>,
    pub classes: Vec<ClassInstance<'a>>,
    pub enums: Vec<Enumeration<'a>>,
    pub aliases: Vec<Alias<'a>>,
    pub statics: Vec<Static<'a>>,
    pub functions: Vec<Function<'a>>,
    pub closures: Vec<Closure<'a>>,
    pub instances: Vec<Instance>,
    pub class_index: FxHashMap<(TemplateId, Rc<[Argument]>), ClassId>,
    pub instance_index: FxHashMap<(Callee, Rc<[Argument]>), InstanceId>,
    /// The entity of each local declaration or lambda, so that running it again gives the same
    /// type.
    pub local_index: FxHashMap<LocalKey, Entity>,
    /// What the library's tables say of a name in one of its namespaces.
    pub library_names: FxHashMap<(ScopeId, Symbol), Option<Entity>>,
    /// The library's types without arguments, by their paths.
    pub plain_library_types: FxHashMap<&'static str, Type>,
    /// Cached lookups in a namespace and those that it uses: `Scopes::namespace_changes` at the
    /// time, the point from which the result holds, and the result.
    pub namespace_lookups: FxHashMap<(ScopeId, Symbol), (u32, Point, Option<Entity>)>,
    /// Whether a function template's result and constraints allow these arguments.
    pub allowed_arguments: FxHashMap<(Callee, Rc<[Argument]>), Match>,
    pub known_candidates: KnownCandidates,
    /// The names of the functions indexed so far, and how many functions that is.
    function_names: (FxHashSet<Symbol>, usize),
    /// How many classes are being completed.
    pub open_classes: u32,
    pub satisfied_concepts: FxHashMap<(StaticId, Rc<[Argument]>), Match>,
    pub parameter_terms: FxHashMap<FunctionId, Rc<[Term]>>,
    /// The library's functions that `using` has brought into a namespace.
    pub used_library_functions: FxHashMap<(ScopeId, Symbol), &'static Item>,
    /// The identifiers in declarations that could not be parsed.
    pub unparsed_names: rustc_hash::FxHashSet<Symbol>,
    pub associated: FxHashMap<Type, Rc<Associated>>,
    /// Members defined outside their class, by the names of the class and the member.
    pub outside_members: FxHashMap<(Symbol, Symbol), Vec<(&'a ast::Declaration, ScopeId)>>,
    /// The declarations of the functions of one name, with the explicit specialisations that their
    /// overload set leaves out.
    pub declarations: FxHashMap<Family, Vec<FunctionId>>,
    pub sieves: Sieves,
    /// The memory of all overload sets. Each declaration has its own set.
    pub overload_bytes: usize,
    /// Deduction guides, by the class's name.
    pub guides: FxHashMap<Symbol, Vec<FunctionId>>,
    /// The implicit deduction guides from each class template's constructors.
    pub implicit_guides: FxHashMap<TemplateId, Rc<[FunctionId]>>,
    /// Specialisations of `sycl::is_device_copyable`.
    pub copyable_claims: Vec<(&'a ast::Class, ScopeId)>,
    /// The program's specialisations of the library's traits.
    pub own_traits: FxHashMap<&'static Item, TemplateId>,
    /// The member classes that have been given their definitions outside their class.
    pub attached_classes: FxHashSet<TemplateId>,
    /// The class definitions whose template or enclosing class could not be resolved.
    pub unplaced_classes: Vec<&'a ast::Class>,
    pub extern_instantiations: Vec<(&'a ast::Declaration, ScopeId)>,
    pub explicit_instantiations: Vec<(&'a ast::Declaration, ScopeId)>,
}

impl Entities<'_> {
    pub fn has_function_named(&mut self, name: Symbol) -> bool {
        let (names, count) = &mut self.function_names;
        names.extend(
            self.functions[*count..]
                .iter()
                .map(|it| it.syntax.name.last()),
        );
        *count = self.functions.len();
        names.contains(&name)
    }
}

/// The address of the syntax, the instance that it lies in, and its position in pack expansions there.
pub type LocalKey = (usize, Option<InstanceId>, u32);

macro_rules! table {
    ($id:ident, $item:ty, $field:ident, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(pub usize);

        impl<'a> Entities<'a> {
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() - 1)
            }
        }

        impl<'a> Index<$id> for Entities<'a> {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl<'a> IndexMut<$id> for Entities<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }
    };
}

table!(TemplateId, Template<'a>, templates, add_template);
table!(ClassId, ClassInstance<'a>, classes, add_class);
table!(EnumId, Enumeration<'a>, enums, add_enum);
table!(AliasId, Alias<'a>, aliases, add_alias);
table!(StaticId, Static<'a>, statics, add_static);
table!(FunctionId, Function<'a>, functions, add_function);
table!(ClosureId, Closure<'a>, closures, add_closure);
table!(InstanceId, Instance, instances, add_instance);
