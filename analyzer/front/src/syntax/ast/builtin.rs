//! The built-in types, each with one size and sign.

/// Declares the enumeration and the list of its variants together, so that they can't differ.
macro_rules! builtins {
    ($($variant:ident $name:literal,)*) => {
        /// A built-in type. Only the language's keywords are here: `size_t` and `uint8_t` are
        /// `Named`. The parser gives each its meaning on Linux, and `DataModel` maps that to the
        /// types of other platforms.
        ///
        /// The variants before `Int` are promoted. From there on, the later one wins a conversion.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $($variant,)*
        }

        impl Builtin {
            /// Each variant, at the index `self as usize`.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Builtin::$variant => $name,)*
                }
            }
        }
    };
}

builtins! {
    Void "void",
    Bool "bool",
    Char "char",
    UnsignedPlainChar "char",
    SignedChar "signed char",
    UnsignedChar "unsigned char",
    WideChar "wchar_t",
    WideChar16 "wchar_t",
    Char8 "char8_t",
    Char16 "char16_t",
    Char32 "char32_t",
    Short "short",
    UnsignedShort "unsigned short",
    Int "int",
    UnsignedInt "unsigned int",
    Long32 "long",
    UnsignedLong32 "unsigned long",
    Long "long",
    UnsignedLong "unsigned long",
    LongLong "long long",
    UnsignedLongLong "unsigned long long",
    Float16 "_Float16",
    Float "float",
    Double "double",
    LongDouble64 "long double",
    LongDouble "long double",
}

impl Builtin {
    pub fn bytes(self) -> u64 {
        use Builtin::*;
        match self {
            Void | Bool | Char | UnsignedPlainChar | SignedChar | UnsignedChar | Char8 => 1,
            Char16 | WideChar16 | Short | UnsignedShort | Float16 => 2,
            WideChar | Char32 | Int | UnsignedInt | Long32 | UnsignedLong32 | Float => 4,
            Long | UnsignedLong | LongLong | UnsignedLongLong | Double | LongDouble64 => 8,
            LongDouble => 16,
        }
    }

    pub fn is_float(self) -> bool {
        self as u32 >= Builtin::Float16 as u32
    }

    pub fn is_long_double(self) -> bool {
        matches!(self, Builtin::LongDouble | Builtin::LongDouble64)
    }

    pub fn is_integer(self) -> bool {
        self != Builtin::Void && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Bool | UnsignedChar
                | UnsignedPlainChar
                | WideChar16
                | UnsignedLong32
                | Char8
                | Char16
                | Char32
                | UnsignedShort
                | UnsignedInt
                | UnsignedLong
                | UnsignedLongLong
        )
    }

    /// The value after conversion to this integer type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - 8 * self.bytes().min(8) as u32;
        match self {
            Builtin::Bool => i128::from(value != 0),
            _ if self.is_unsigned() => ((value as u128) << unused >> unused) as i128,
            _ => value << unused >> unused,
        }
    }

    pub fn promoted(self) -> Builtin {
        match self {
            Builtin::Char32 => Builtin::UnsignedInt,
            _ if (self as u32) < Builtin::Int as u32 => Builtin::Int,
            _ => self,
        }
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Builtin) -> Builtin {
        let mut both = [self.promoted(), other.promoted()];
        both.sort_by_key(|builtin| *builtin as u32);
        match both {
            [Builtin::UnsignedLong, Builtin::LongLong] => Builtin::UnsignedLongLong,
            [Builtin::UnsignedInt, Builtin::Long32] => Builtin::UnsignedLong32,
            [_, higher] => higher,
        }
    }
}

/// An integer literal's type, which its value and the size of `long` decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiteralType {
    pub with_wide_long: Builtin,
    /// The type where `long` is narrow, as it would be written, so `Long` has 32 bits here.
    pub with_narrow_long: Builtin,
}

impl From<Builtin> for LiteralType {
    fn from(everywhere: Builtin) -> Self {
        LiteralType {
            with_wide_long: everywhere,
            with_narrow_long: everywhere,
        }
    }
}
