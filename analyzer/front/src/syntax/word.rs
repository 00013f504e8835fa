//! The role that a token plays in the grammar.

use super::ast::BinaryOperator as Op;
use crate::preprocess::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Identifier,
    Number,
    Character,
    String,
    /// `true`, `false`, `nullptr` and `this`.
    Constant,

    /// A keyword of a built-in type.
    Primitive,
    Auto,
    Decltype,
    Const,
    Volatile,
    Restrict,
    /// `static`, `constexpr`, `typedef` and the other specifiers that are not part of the type.
    Specifier,
    ClassKey,
    Enum,
    Typename,
    /// Introduces attributes, a pragma or a `_BitInt`. Repair takes it out, or rewrites it.
    Extension,
    /// A keyword that means nothing to the analysis. Repair takes it out.
    Ignored,
    /// An attribute that affects layout. Its arguments follow.
    Layout,

    Template,
    Namespace,
    Using,
    Operator,
    Access,
    Requires,
    Concept,
    Noexcept,
    StaticAssert,
    Asm,

    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Return,
    Break,
    Continue,
    Goto,
    Try,
    Catch,

    Throw,
    New,
    Delete,
    Sizeof,
    Alignof,
    Cast,
    /// `typeid`, `offsetof` and built-in traits, whose arguments are types or never run.
    Unevaluated,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// A `<` that starts template arguments or parameters.
    OpenAngle,
    CloseAngle,
    /// An opening bracket past the nesting limit.
    TooDeep,
    /// A closing brace that the text lacks.
    MissingBrace,

    Semicolon,
    Comma,
    Colon,
    Scope,
    Question,
    Dot,
    Arrow,
    /// `.*` and `->*`.
    MemberPointer,
    Ellipsis,
    Assign,
    Compound(Op),
    Binary(Op),
    Spaceship,
    Not,
    Tilde,
    /// `++` and `--`.
    Step,

    /// Never valid: an unpaired bracket, a stray character, or a coroutine's keyword.
    Stray,
    /// Beyond the tokens.
    End,
}

pub const STAR: Word = Word::Binary(Op::Multiply);
pub const AMPERSAND: Word = Word::Binary(Op::BitAnd);
pub const AND: Word = Word::Binary(Op::And);
pub const OR: Word = Word::Binary(Op::Or);
pub const PLUS: Word = Word::Binary(Op::Add);
pub const MINUS: Word = Word::Binary(Op::Subtract);
pub const LESS: Word = Word::Binary(Op::Less);
pub const GREATER: Word = Word::Binary(Op::Greater);
pub const SHIFT_RIGHT: Word = Word::Binary(Op::ShiftRight);

impl Word {
    pub fn of(token: &Token) -> Word {
        match token.kind {
            TokenKind::Identifier => keyword(&token.text),
            TokenKind::Punctuator => punctuator(&token.text),
            TokenKind::Number => Word::Number,
            TokenKind::Character => Word::Character,
            TokenKind::String => Word::String,
            TokenKind::Other => Word::Stray,
        }
    }

    pub fn is_literal(self) -> bool {
        use Word::*;
        matches!(self, Number | Character | String | Constant)
    }

    pub fn is_qualifier(self) -> bool {
        matches!(self, Word::Const | Word::Volatile | Word::Restrict)
    }

    pub fn is_pointer_operator(self) -> bool {
        matches!(self, STAR | AMPERSAND | AND)
    }

    /// A keyword that can stand before a declarator.
    pub fn is_specifier(self) -> bool {
        use Word::*;
        self.is_qualifier()
            || matches!(
                self,
                Primitive | Auto | Specifier | ClassKey | Enum | Typename | Layout
            )
    }

    /// Whether the word separates statements.
    pub fn is_boundary(self) -> bool {
        use Word::*;
        matches!(self, Semicolon | OpenBrace | CloseBrace | End)
    }

    /// A keyword that occurs only at the start of a statement or declaration.
    pub fn starts_statement(self) -> bool {
        use Word::*;
        matches!(
            self,
            If | Else | For | While | Do | Switch | Case | Return | Break | Continue | Goto
        ) || matches!(self, Namespace | Using | StaticAssert)
    }
}

fn keyword(text: &str) -> Word {
    use Word::*;
    match text {
        "true" | "false" | "nullptr" | "__null" | "this" => Constant,
        "void" | "bool" | "char" | "wchar_t" | "char8_t" | "char16_t" | "char32_t" | "short"
        | "int" | "long" | "signed" | "__signed__" | "unsigned" | "float" | "double"
        | "_Float16" | "__fp16" | "_Bool" | "__int64" | "__int128" | "__float128" | "_Complex"
        | "__complex__" => Primitive,
        "auto" => Auto,
        "decltype" | "typeof" | "__decltype" | "__typeof__" | "__typeof" => Decltype,
        "const" | "__const" => Const,
        "volatile" | "__volatile__" => Volatile,
        "__restrict" | "__restrict__" => Restrict,
        "static" | "thread_local" | "__thread" | "extern" | "constexpr" | "consteval"
        | "inline" | "__inline" | "__inline__" | "__forceinline" | "virtual" | "explicit"
        | "friend" | "mutable" | "typedef" => Specifier,
        "class" | "struct" | "union" => ClassKey,
        "enum" => Enum,
        "typename" => Typename,
        "alignas" | "_Alignas" => Layout,
        "__attribute__" | "__attribute" | "__declspec" | "__pragma_pack" | "_BitInt"
        | "_ExtInt" => Extension,
        "register" | "constinit" | "__extension__" | "__cdecl" | "__stdcall" | "__fastcall"
        | "__vectorcall" | "__regcall" | "_Noreturn" | "_Nonnull" | "_Nullable" => Ignored,
        "template" => Template,
        "namespace" => Namespace,
        "using" => Using,
        "operator" => Operator,
        "public" | "private" | "protected" => Access,
        "requires" => Requires,
        "concept" => Concept,
        "noexcept" => Noexcept,
        "static_assert" | "_Static_assert" => StaticAssert,
        "asm" | "__asm" | "__asm__" => Asm,
        "if" => If,
        "else" => Else,
        "for" => For,
        "while" => While,
        "do" => Do,
        "switch" => Switch,
        "case" => Case,
        "default" => Default,
        "return" => Return,
        "break" => Break,
        "continue" => Continue,
        "goto" => Goto,
        "try" => Try,
        "catch" => Catch,
        "throw" => Throw,
        "new" => New,
        "delete" => Delete,
        "sizeof" => Sizeof,
        "alignof" | "_Alignof" | "__alignof" | "__alignof__" => Alignof,
        "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => Cast,
        "typeid" | "offsetof" | "__builtin_offsetof" => Unevaluated,
        "co_await" | "co_return" | "co_yield" => Stray,
        _ => Identifier,
    }
}

fn punctuator(text: &str) -> Word {
    use Word::*;
    match text {
        "(" => OpenParen,
        ")" => CloseParen,
        "[" => OpenBracket,
        "]" => CloseBracket,
        "{" => OpenBrace,
        "}" => CloseBrace,
        ";" => Semicolon,
        "," => Comma,
        ":" => Colon,
        "::" => Scope,
        "?" => Question,
        "." => Dot,
        "->" => Arrow,
        ".*" | "->*" => MemberPointer,
        "..." => Ellipsis,
        "=" => Assign,
        "<=>" => Spaceship,
        "!" => Not,
        "~" => Tilde,
        "++" | "--" => Step,
        _ => binary(text)
            .map(Binary)
            .or_else(|| binary(text.strip_suffix('=')?).map(Compound))
            .unwrap_or(Stray),
    }
}

fn binary(text: &str) -> Option<Op> {
    Some(match text {
        "+" => Op::Add,
        "-" => Op::Subtract,
        "*" => Op::Multiply,
        "/" => Op::Divide,
        "%" => Op::Remainder,
        "<<" => Op::ShiftLeft,
        ">>" => Op::ShiftRight,
        "&" => Op::BitAnd,
        "|" => Op::BitOr,
        "^" => Op::BitXor,
        "&&" => Op::And,
        "||" => Op::Or,
        "==" => Op::Equal,
        "!=" => Op::NotEqual,
        "<" => Op::Less,
        "<=" => Op::LessEqual,
        ">" => Op::Greater,
        ">=" => Op::GreaterEqual,
        _ => return None,
    })
}
