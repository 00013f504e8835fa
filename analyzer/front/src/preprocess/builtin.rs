//! Macros whose value the preprocessor computes, such as `__LINE__` and `__has_include`.

use super::substitute::{Call, spell, string_literal};
use super::unit::{Item, Unit};
use super::{Symbol, TokenKind};
use crate::command::UNKNOWN_VALUE;
use crate::source::{Expansion, Span};

#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    /// `_Pragma`
    Pragma,
    /// `__pragma`
    MicrosoftPragma,
    HasInclude {
        is_next: bool,
    },
    HasFeature,
    HasDeclspec,
    /// A query whose answer follows from the spelling of its argument.
    Query(fn(&str) -> u32),
}

impl Builtin {
    pub(super) fn named(name: &str) -> Option<Builtin> {
        Some(match name {
            "__FILE__" => Builtin::File,
            "__FILE_NAME__" => Builtin::FileName,
            "__BASE_FILE__" => Builtin::BaseFile,
            "__LINE__" => Builtin::Line,
            "__COUNTER__" => Builtin::Counter,
            "__INCLUDE_LEVEL__" => Builtin::IncludeLevel,
            "_Pragma" => Builtin::Pragma,
            "__pragma" => Builtin::MicrosoftPragma,
            "__has_include" => Builtin::HasInclude { is_next: false },
            "__has_include_next" => Builtin::HasInclude { is_next: true },
            "__has_builtin" | "__has_constexpr_builtin" => Builtin::Query(has_builtin),
            "__has_attribute" => Builtin::Query(has_attribute),
            "__has_cpp_attribute" => Builtin::Query(has_cpp_attribute),
            "__has_feature" | "__has_extension" => Builtin::HasFeature,
            "__has_warning" | "__is_identifier" => Builtin::Query(|_| 1),
            "__has_declspec_attribute" => Builtin::HasDeclspec,
            "__building_module" => Builtin::Query(|_| 0),
            _ => return None,
        })
    }

    pub(super) fn takes_argument(self) -> bool {
        use Builtin::*;
        self.is_pragma()
            || matches!(
                self,
                HasInclude { .. } | HasFeature | HasDeclspec | Query(_)
            )
    }

    pub(super) fn is_pragma(self) -> bool {
        matches!(self, Builtin::Pragma | Builtin::MicrosoftPragma)
    }
}

impl Unit<'_> {
    pub(super) fn evaluate_builtin(&mut self, builtin: Builtin, call: &Call<'_>) -> Option<Item> {
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let string = |text: &str| (TokenKind::String, string_literal(text));
        let file = self.sources.file(call.span.file);
        let argument = call.argument(0);
        let (kind, text) = match builtin {
            Builtin::File => string(file.name()),
            Builtin::FileName => string(file.name().rsplit('/').next()?),
            Builtin::BaseFile => string(self.sources.file(self.frames.first()?.file).name()),
            // In a macro call that spans lines, Clang uses the last line.
            Builtin::Line => number(file.line(call.span.end.saturating_sub(1))),
            Builtin::IncludeLevel => number(self.frames.len().saturating_sub(1) as u32),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::HasInclude { is_next } => {
                let has = self.nested(call.name, |unit| unit.has_include(argument, is_next))?;
                number(has.into())
            }
            Builtin::HasFeature => match self.has_feature(argument.first()?.text) {
                Some(has) => number(has.into()),
                None => (TokenKind::Identifier, UNKNOWN_VALUE.into()),
            },
            Builtin::HasDeclspec => number(self.options.command.data_model.is_windows().into()),
            Builtin::Query(answer) => {
                self.spend_on_text(argument, call.span)?;
                number(answer(&spell(argument).replace(' ', "")))
            }
            Builtin::Pragma => {
                self.nested(call.name, |unit| {
                    unit.run_quoted_pragma(argument, call.span)
                });
                return None;
            }
            Builtin::MicrosoftPragma => {
                self.nested(call.name, |unit| unit.run_pragma(argument));
                return None;
            }
        };
        self.spend(1, call.span)?;
        Some(Item {
            kind,
            text: text.into(),
            span: self.builtin_span(call),
            ..call.name
        })
    }

    /// `None` if the compile command doesn't decide it.
    fn has_feature(&mut self, name: Symbol) -> Option<bool> {
        let name = name.as_str().trim_matches('_');
        let command = &self.options.command;
        if let Some(kind) = name.strip_suffix("_sanitizer") {
            let mut sanitizers = command.of(self.pass).sanitizers.iter();
            return Some(sanitizers.any(|it| it == kind.trim_end_matches("_behavior")));
        }
        let families = ["cxx_", "c_", "is_", "has_", "attribute_"];
        match name {
            "cxx_exceptions" => self.is_defined("__cpp_exceptions".into()),
            "cxx_rtti" if command.data_model.is_windows() => self.is_defined("_CPPRTTI".into()),
            "cxx_rtti" => self.is_defined("__GXX_RTTI".into()),
            _ => Some(families.iter().any(|family| name.starts_with(family))),
        }
    }

    fn builtin_span(&mut self, call: &Call<'_>) -> Span {
        let expansion = Some(self.expansions.add(Expansion {
            name: call.name.text,
            place: None,
            argument: None,
            parent: call.name.span.expansion,
        }));
        Span {
            expansion,
            ..call.span
        }
    }
}

fn has_builtin(name: &str) -> u32 {
    let families = [
        "__builtin_",
        "__is_",
        "__has_",
        "__atomic_",
        "__sync_",
        "__c11_",
    ];
    let others = [
        "__type_pack_element",
        "__make_integer_seq",
        "__underlying_type",
    ];
    (families.iter().any(|family| name.starts_with(family)) || others.contains(&name)).into()
}

/// Clang has nearly every attribute that code asks for, so this lists the exceptions.
fn has_attribute(name: &str) -> u32 {
    let only_gcc = [
        "access",
        "externally_visible",
        "noclone",
        "noipa",
        "optimize",
        "simd",
    ];
    (!only_gcc.contains(&name.trim_matches('_'))).into()
}

fn has_cpp_attribute(name: &str) -> u32 {
    if let Some((scope, name)) = name.split_once("::") {
        return match scope.trim_matches('_') {
            "gnu" => has_attribute(name),
            "clang" | "Clang" | "intel" | "sycl" | "sycl_detail" | "cl" | "gsl" => 1,
            _ => 0,
        };
    }
    match name.trim_matches('_') {
        "noreturn" | "carries_dependency" => 200809,
        "deprecated" => 201309,
        "fallthrough" | "maybe_unused" => 201603,
        "likely" | "unlikely" | "no_unique_address" => 201803,
        "nodiscard" => 201907,
        "assume" => 202207,
        _ => 0,
    }
}
