//! `sema` alone, on the declarations of a few lines of C++.

mod host;

use std::path::Path;
use std::sync::Arc;

use syclcheck_front::preprocess::{Options, Pass, Preprocessor};
use syclcheck_front::source::{Overlay, Sources};
use syclcheck_front::syntax::Parser;
use syclcheck_front::syntax::ast::Declaration;

use super::Sema;
use super::entities::{Callee, Entity};
use super::overload::{Given, Resolution};
use super::scope::Scopes;
use super::types::Type;
use crate::ledger::Cancel;
use host::Literals;

/// Queries the type of the last declaration, which must be a variable.
fn ask<T>(
    text: &str,
    cancel: Cancel,
    question: impl for<'a> FnOnce(&mut Sema<'_, 'a, Literals<'a>>, Type) -> T,
) -> T {
    let mut overlay = Overlay::in_memory();
    overlay.insert(Path::new("/p/a.cpp"), text);
    let preprocessor = Preprocessor::new(Arc::new(Sources::new(overlay, "/p")));
    let file = preprocessor.sources().load(Path::new("a.cpp")).unwrap();
    let unit = Parser::default().parse(
        &preprocessor
            .run(file, &Options::default(), Pass::Host)
            .tokens,
    );
    let Declaration::Variable(last) = &**unit.declarations.last().unwrap() else {
        panic!("no variable ends `{text}`");
    };
    let mut host = Literals::new(cancel);
    let mut sema = Sema::new(&mut host);
    sema.declare_all(&unit.declarations, Scopes::GLOBAL);
    let ty = sema.resolve_type(&last.ty, Scopes::GLOBAL);
    question(&mut sema, ty)
}

fn type_of(text: &str) -> String {
    ask(text, Cancel::default(), |sema, ty| sema.show_type(ty))
}

fn layout_of(text: &str) -> Option<(u64, u64)> {
    ask(text, Cancel::default(), |sema, ty| {
        sema.layout(ty).map(|it| (it.size, it.alignment))
    })
}

#[derive(Clone)]
struct Lvalue(Type);

impl Given for Lvalue {
    fn ty(&self) -> Type {
        self.0
    }

    fn is_lvalue(&self) -> bool {
        true
    }

    fn is_literal_zero(&self) -> bool {
        false
    }

    fn list(&self) -> Option<&[Self]> {
        None
    }

    fn untyped(&self) -> Self {
        Lvalue(Type::UNKNOWN)
    }
}

/// Which overload of `f`, counted from 0, takes the last variable.
fn overload(text: &str) -> Result<usize, &'static str> {
    ask(text, Cancel::default(), |sema, ty| {
        let Some(Entity::Functions(all)) = sema.find(Scopes::GLOBAL, "f".into(), false) else {
            panic!("no function `f`");
        };
        match sema.resolve_overload(&all, None, None, &[Lvalue(ty)]) {
            Resolution::Chosen(chosen) => Ok(all
                .iter()
                .position(|&id| Callee::Function(id) == chosen.callee)
                .unwrap()),
            Resolution::NoneViable => Err("none"),
            Resolution::Ambiguous => Err("ambiguous"),
        }
    })
}

#[test]
fn names_are_found_through_namespaces_aliases_and_bases() {
    assert_eq!(
        type_of("namespace a { inline namespace v { struct S; } } namespace b = a; b::S *x;"),
        "a::v::S *"
    );
    assert_eq!(
        type_of("namespace a { typedef short T; } using namespace a; const T x;"),
        "const short"
    );
    assert_eq!(
        type_of("struct B { using T = char; }; struct D : B {}; D::T x;"),
        "char"
    );
    assert_eq!(type_of("Undeclared x;"), "?");
}

#[test]
fn a_name_declared_later_is_not_found() {
    for text in [
        "using T = char; namespace a { using R = T; using T = int; } a::R x;",
        "using T = char; namespace a { struct S { using R = T; }; using T = int; } a::S::R x;",
        "namespace b { using T = int; } using T = char; namespace a { using R = T; using namespace b; } a::R x;",
        "namespace b { using T = char; } namespace a { using namespace b; } using R = a::T; namespace a { using T = int; } R x;",
        "template <class> using V = char; namespace a { using V = V<int>; } a::V x;",
        "template <class> struct S; using T = char; template <class> struct S { using R = T; }; S<int>::R x;",
    ] {
        assert_eq!(type_of(text), "char", "{text}");
    }
    assert_eq!(type_of("using R = T; using T = int; R x;"), "?");
    assert_eq!(
        type_of("struct A { struct B *p; using R = B *; }; struct B {}; A::R x;"),
        "B *"
    );
}

#[test]
fn the_most_specialised_pattern_is_chosen() {
    let patterns = "template <class T> struct P { using R = char; };
        template <class T> struct P<T *> { using R = T; };
        template <> struct P<int *> { using R = double; };";
    for (argument, result) in [
        ("int", "char"),
        ("float *", "float"),
        ("int *", "double"),
        ("Undeclared", "?"),
    ] {
        assert_eq!(type_of(&format!("{patterns} P<{argument}>::R x;")), result);
    }
}

#[test]
fn defaults_and_packs_are_filled_in() {
    assert_eq!(
        type_of("template <class T, int N = 3, class U = T *> struct A; A<char> x;"),
        "A<char, 3, char *>"
    );
    assert_eq!(
        type_of(
            "template <class... T> struct L; template <class... T> using P = L<T *...>; P<int, char> x;"
        ),
        "L<int *, char *>"
    );
}

#[test]
fn every_spelling_of_a_library_type_is_one_type() {
    assert_eq!(
        type_of("cl::sycl::buffer<float> x;"),
        type_of("sycl::buffer<sycl::cl_float, 1> x;")
    );
    assert_eq!(
        type_of("std::conditional_t<0, int, std::remove_pointer_t<char *>> x;"),
        "char"
    );
}

#[test]
fn records_are_laid_out_as_the_compiler_does() {
    assert_eq!(
        layout_of("struct S { char a; double b; short c; }; S x;"),
        Some((24, 8))
    );
    assert_eq!(
        layout_of("struct S { int a : 3; int b : 30; }; S x;"),
        Some((8, 4))
    );
    assert_eq!(
        layout_of("struct B { B(); int a; char b; }; struct D : B { char c; }; D x;"),
        Some((8, 4))
    );
    assert_eq!(
        layout_of("template <int N> union U { char a[N]; int b; }; U<5> x;"),
        Some((8, 4))
    );
}

#[test]
fn an_unknown_part_leaves_the_layout_unknown() {
    assert_eq!(layout_of("struct S { int a; Undeclared b; }; S x;"), None);
    assert_eq!(layout_of("struct S { S again; }; S x;"), None);
}

#[test]
fn overloads_are_ranked() {
    assert_eq!(overload("void f(long); void f(int); short x;"), Ok(1));
    assert_eq!(
        overload("void f(const int &); void f(int &); int x;"),
        Ok(1)
    );
    assert_eq!(
        overload("template <class T> void f(T); template <class T> void f(T *); int *x;"),
        Ok(1)
    );
    assert_eq!(overload("void f(int *); float x;"), Err("none"));
}

#[test]
fn an_unknown_argument_picks_no_overload() {
    assert_eq!(
        overload("void f(long); void f(int); Undeclared x;"),
        Err("ambiguous")
    );
}

#[test]
fn a_cancelled_evaluation_completes_nothing() {
    let cancel = Cancel::default();
    cancel.set();
    assert_eq!(
        ask("struct S { int a; }; S x;", cancel, |sema, ty| sema
            .size_of(ty)),
        None
    );
}
