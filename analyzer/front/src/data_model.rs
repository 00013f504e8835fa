//! What the platform and the flags decide about types. The default is x86-64 Linux.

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
    /// Its classes have names and members that are not known.
    Other,
}

/// A flag that can change layout in a way that is not worked out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnmodelledFlag {
    /// As the command has it.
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
    /// All of those, and enumerations, pointers, `long` and `size_t`.
    Everything,
}

impl DataModel {
    pub fn is_windows(&self) -> bool {
        self.abi == Abi::Microsoft
    }

    /// Whether some flag leaves the layout of these types unknown.
    pub fn may_change(&self, types: Changes) -> bool {
        let mut changed = self.unmodelled.iter().map(|flag| flag.changes);
        changed.any(|changes| changes == types || changes == Changes::Everything)
    }
}
