//! The names and signatures of the functions that local classes and lambdas lie in.

use std::rc::Rc;

use syclcheck_front::syntax::ast::{FunctionBody, Receiver, Signature, TypeExpr};

use super::expressions::operator_code;
use super::resolved::identifier;
use super::term::{Function, Parent, Part, Term, VOID};
use super::{Namer, address, is_macro_like, library, writer};
use crate::sema::entities::{self, Callee, Entity, InstanceId};
use crate::sema::scope::{ScopeId, ScopeKind, Scopes};
use crate::sema::types::TypeKind;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    External,
    Static,
    C,
}

impl<'a> Namer<'_, 'a> {
    pub fn function(&mut self, instance: InstanceId) -> Option<Rc<Function>> {
        if !self.functions.contains_key(&instance) {
            self.functions.insert(instance, None);
            let function = self.encoding(instance).map(Rc::new);
            self.functions.insert(instance, function);
        }
        self.functions.get(&instance)?.clone()
    }

    fn encoding(&mut self, instance: InstanceId) -> Option<Function> {
        let entry = &self.evaluator.sema.entities[instance];
        let arguments = entry.arguments.clone();
        // An explicit specialisation has the signature of its template.
        let callee = match entry.callee {
            Callee::Function(id) if self.evaluator.sema.entities[id].is_specialization() => {
                entry.declared
            }
            definition => definition,
        };
        let (head, written, scope) = self.evaluator.sema.callee_parts(callee);
        let (parent, text) = match callee {
            Callee::Closure(id) => (Parent::Scope(self.closure(id)?), "cl".into()),
            Callee::Function(id) => {
                let function = self.evaluator.sema.entities[id];
                let linkage = self.linkage(function)?;
                let name = function.syntax.name.last();
                if scope == Scopes::GLOBAL && (name == "main" || linkage == Linkage::C) {
                    return Some(Function {
                        name: Term::Name(Parent::Global.child(identifier(name)?)),
                        qualifiers: "",
                        signature: Vec::new(),
                    });
                }
                if name == "operator" {
                    return self.conversion(function);
                }
                (
                    self.parent(self.home(function)?)?,
                    function_name(function, linkage)?,
                )
            }
        };
        if written.has_rare_suffix {
            return None;
        }
        let bindings = self.bind_own(head, scope)?;
        let result = match (&written.result, callee) {
            _ if arguments.is_empty() => None,
            (Some(result), _) => Some(self.result(result, &bindings.after(&written.parameters))?),
            (None, Callee::Closure(_)) => Some(self.result(&TypeExpr::Auto, &bindings)?),
            (None, Callee::Function(_)) => None,
        };
        let parameters = self.each_parameter(written, &bindings)?;
        let types = result.map(Some).into_iter().chain(parameters);
        let (signature, arguments) = (
            types.collect::<Option<Vec<_>>>()?,
            self.arguments(&arguments)?,
        );
        let function = |text: String| {
            let name = parent.clone().with(Part::Function(text, address(written)));
            Function {
                name: Term::named(name, arguments.clone()),
                qualifiers: qualifiers(written),
                signature: signature.clone(),
            }
        };
        let untagged = function(text.clone());
        if !self.has_tagged_result(instance)? {
            return Some(untagged);
        }
        // The tag is spelled only where nothing else in the function's name has it.
        match (is_tagged(Term::Entity(Rc::new(untagged))), callee) {
            (true, Callee::Function(_)) => Some(function(text)),
            (false, Callee::Function(_)) => Some(function(text + "B5cxx11")),
            (_, Callee::Closure(_)) => None,
        }
    }

    fn conversion(&mut self, function: entities::Function<'a>) -> Option<Function> {
        let written = &function.syntax.signature;
        let target = written.result.as_ref()?;
        if function.head.is_some() || written.has_rare_suffix || target.holds_auto() {
            return None;
        }
        let bindings = self.bind_own(None, function.scope)?;
        let target = Part::Conversion(self.result(target, &bindings)?);
        Some(Function {
            name: Term::Name(self.parent(function.scope)?.with(target)),
            qualifiers: qualifiers(written),
            signature: vec![VOID],
        })
    }

    /// The scope that the function belongs to: for a friend, the namespace around its class.
    fn home(&self, function: entities::Function<'a>) -> Option<ScopeId> {
        let sema = &self.evaluator.sema;
        let mut outwards = sema.scopes.outwards(function.scope);
        outwards.find(|&it| !function.syntax.specifiers.is_friend || sema.is_namespace(it))
    }

    /// A friend has the linkage of an earlier declaration, which is not traced.
    fn friend_linkage(&self, function: entities::Function<'a>) -> Option<Linkage> {
        let sema = &self.evaluator.sema;
        let namesakes = match sema
            .scopes
            .get(self.home(function)?, function.syntax.name.last())
        {
            Some(Entity::Functions(all)) => all.as_slice(),
            _ => &[],
        };
        let mut stated = namesakes
            .iter()
            .map(|&id| stated_linkage(sema.entities[id]));
        let is_plain = function.head.is_none() && function.syntax.signature.requires.is_none();
        (is_plain && stated.all(|it| it == Some(Linkage::External))).then_some(Linkage::External)
    }

    pub fn has_c_linkage(&mut self, function: entities::Function<'a>) -> Option<bool> {
        Some(function.head.is_none() && self.linkage(function)? == Linkage::C)
    }

    /// An earlier declaration may be the one that says `static` or `extern "C"`.
    fn linkage(&mut self, function: entities::Function<'a>) -> Option<Linkage> {
        if function.class.is_some() {
            return Some(Linkage::External);
        }
        if function.syntax.specifiers.is_friend {
            return self.friend_linkage(function);
        }
        let mut linkage = stated_linkage(function)?;
        let name = function.syntax.name.last();
        let Entity::Functions(all) = self
            .evaluator
            .sema
            .scopes
            .get(function.scope, name)?
            .clone()
        else {
            return None;
        };
        for &id in all.iter() {
            let other = self.evaluator.sema.entities[id];
            let stated = stated_linkage(other)?;
            if matches!(other.syntax.body, FunctionBody::Absent)
                && other.scope == function.scope
                && ![linkage, Linkage::External].contains(&stated)
                && self.parameters_of(other)? == self.parameters_of(function)?
            {
                linkage = (linkage == Linkage::External).then_some(stated)?;
            }
        }
        Some(match linkage {
            Linkage::Static if self.is_in_unnamed_namespace(function.scope) => Linkage::External,
            _ => linkage,
        })
    }

    fn parameters_of(&mut self, function: entities::Function<'a>) -> Option<Vec<Term>> {
        let bindings = self.bind_own(function.head, function.scope)?;
        let each = self.each_parameter(&function.syntax.signature, &bindings)?;
        each.into_iter().collect()
    }

    pub fn is_in_unnamed_namespace(&self, scope: ScopeId) -> bool {
        let scopes = &self.evaluator.sema.scopes;
        scopes.outwards(scope).any(|it| {
            it != Scopes::GLOBAL
                && matches!(scopes.kind(it), ScopeKind::Namespace { name: None, .. })
        })
    }

    /// A function that returns a `std::string`, or a type that contains one, inherits its ABI tag.
    fn has_tagged_result(&mut self, instance: InstanceId) -> Option<bool> {
        let evaluator = &*self.evaluator;
        let mut ty = evaluator.sema.entities[instance].result?;
        while let TypeKind::Pointer(to) | TypeKind::Reference(to) = evaluator.sema.types.kind(ty) {
            ty = *to;
        }
        if let TypeKind::Closure(id) = evaluator.sema.types.kind(ty)
            && evaluator
                .sema
                .scopes
                .instance(evaluator.sema.entities[*id].scope)
                == Some(instance)
        {
            return Some(false);
        }
        self.resolved(ty).map(is_tagged)
    }
}

pub fn is_tagged(term: Term) -> bool {
    let text = writer::spell(&[term]);
    text.contains(library::TAGGED) || text.contains("B5cxx11")
}

fn qualifiers(signature: &Signature) -> &'static str {
    match (signature.is_const, signature.receiver) {
        (false, Receiver::Any) => "",
        (false, Receiver::Lvalue) => "R",
        (false, Receiver::Rvalue) => "O",
        (true, Receiver::Any) => "K",
        (true, Receiver::Lvalue) => "KR",
        (true, Receiver::Rvalue) => "KO",
    }
}

fn stated_linkage(function: entities::Function<'_>) -> Option<Linkage> {
    let specifiers = function.syntax.specifiers;
    match (specifiers.is_static, specifiers.c_linkage) {
        (false, false) => Some(Linkage::External),
        (true, false) => Some(Linkage::Static),
        (false, true) => Some(Linkage::C),
        (true, true) => None,
    }
}

fn function_name(function: entities::Function<'_>, linkage: Linkage) -> Option<String> {
    let (name, signature) = (function.syntax.name.last(), &function.syntax.signature);
    // `TEST(a, b) { .. }` is read as a function where the macro's header is missing.
    let may_be_macro = is_macro_like(&name) && signature.parameters.is_empty();
    match (name.as_str(), linkage) {
        (_, Linkage::C) => None,
        (_, Linkage::External)
            if let Some(spelling) = name.strip_prefix("operator")
                && identifier(name).is_none() =>
        {
            let operands = signature.parameters.len() + usize::from(function.class.is_some());
            operator_code(spelling, operands).map(String::from)
        }
        _ if name.starts_with('~') => Some("D1".into()),
        _ if signature.result.is_none() => Some("C1".into()),
        _ if may_be_macro && function.class.is_none() => None,
        (_, Linkage::Static) => Some(format!("L{}", writer::source_name(identifier(name)?))),
        (_, Linkage::External) => Some(writer::source_name(identifier(name)?)),
    }
}
