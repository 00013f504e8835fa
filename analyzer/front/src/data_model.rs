//! What the platform and the flags decide about types. The default is x86-64 Linux.

use crate::syntax::ast::{Builtin, LiteralType};

/// The library's types and functions that are a real `long` on every platform. The others that are
/// `long` on Linux, such as `int64_t`, have 64 bits everywhere.
const ALWAYS_LONG: &str = "atol clock clock_t labs lrint lround ftell random off_t stol stoul strtol \
    strtoul u_long ulong";

/// Microsoft's library makes these an `int`.
const FAST_TYPES: &str = "int_fast16_t int_fast32_t uint_fast16_t uint_fast32_t";

/// The type sizes and ABI of a platform. In its results `Builtin::Long` is always `int64_t` and
/// `Builtin::UnsignedLong` always `size_t`, so that no library model needs to know the platform.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataModel {
    pub abi: Abi,
    /// `-funsigned-char`
    pub unsigned_char: bool,
    /// `-fshort-wchar`, and the default on Windows.
    pub short_wchar: bool,
    /// `-fshort-enums`
    pub short_enums: bool,
    /// `-fpack-struct`, in bytes.
    pub packing: Option<u8>,
    pub standard_library: StandardLibrary,
    pub unmodelled: Vec<UnmodelledFlag>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Abi {
    /// `long` has 8 bytes and is `int64_t`. `long double` has 16.
    #[default]
    Itanium,
    /// `long` has 4 bytes, and `long long` is `int64_t`. `long double` has 8.
    Microsoft,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StandardLibrary {
    #[default]
    Libstdcxx,
    /// Any other library, or libstdc++ with its old ABI. Its classes' mangled names and members are
    /// unknown.
    Other,
}

/// A flag that can change layout in a way that is not modelled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnmodelledFlag {
    /// The flag as it appears in the command.
    pub written: String,
    pub changes: Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Changes {
    /// Only how a kernel's object is split into parameters.
    Parameters,
    Classes,
    LongDouble,
    WideChar,
    /// All of the above, and enumerations, pointers, `long` and `size_t`.
    Everything,
}

impl DataModel {
    pub fn is_windows(&self) -> bool {
        self.abi == Abi::Microsoft
    }

    /// The type that is written with these keywords.
    pub fn of_keyword(&self, written: Builtin) -> Builtin {
        use Builtin::*;
        match written {
            Char if self.unsigned_char => UnsignedPlainChar,
            WideChar if self.short_wchar => WideChar16,
            _ if !self.is_windows() => written,
            Long => Long32,
            UnsignedLong => UnsignedLong32,
            LongLong => Long,
            UnsignedLongLong => UnsignedLong,
            LongDouble => LongDouble64,
            _ => written,
        }
    }

    /// The keywords of a type, for its name and its symbol.
    pub fn spelling(&self, ty: Builtin) -> Builtin {
        match ty {
            Builtin::Long if self.is_windows() => Builtin::LongLong,
            Builtin::UnsignedLong if self.is_windows() => Builtin::UnsignedLongLong,
            _ => ty,
        }
    }

    pub fn of_literal(&self, ty: LiteralType) -> Builtin {
        self.of_keyword(match self.abi {
            Abi::Itanium => ty.with_wide_long,
            Abi::Microsoft => ty.with_narrow_long,
        })
    }

    /// The type of a library's alias or of its function's result, given the one on Linux.
    pub fn of_library(&self, name: &str, on_linux: Builtin) -> Builtin {
        let is_in = |names: &str| names.split(' ').any(|it| it == name);
        match on_linux {
            Builtin::Long | Builtin::UnsignedLong if !self.is_windows() => on_linux,
            Builtin::Long if is_in(FAST_TYPES) => Builtin::Int,
            Builtin::UnsignedLong if is_in(FAST_TYPES) => Builtin::UnsignedInt,
            Builtin::Long | Builtin::UnsignedLong if !is_in(ALWAYS_LONG) => on_linux,
            _ => self.of_keyword(on_linux),
        }
    }

    /// `None` where a flag leaves the size unknown.
    pub fn bytes(&self, ty: Builtin) -> Option<u64> {
        use Builtin::*;
        let is_unknown = match ty {
            LongDouble | LongDouble64 => self.may_change(Changes::LongDouble),
            WideChar | WideChar16 => self.may_change(Changes::WideChar),
            Long | UnsignedLong | Long32 | UnsignedLong32 => self.may_change(Changes::Everything),
            _ => false,
        };
        (!is_unknown).then(|| ty.bytes())
    }

    /// Whether some flag leaves the layout of these types unknown.
    pub fn may_change(&self, types: Changes) -> bool {
        let mut changed = self.unmodelled.iter().map(|flag| flag.changes);
        changed.any(|changes| changes == types || changes == Changes::Everything)
    }
}
