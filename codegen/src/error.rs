//! What is reported about kernels that get no code.

use std::fmt;

use syclcheck_metadata::{Gap, Inconsistency, Kernel, Target};

use crate::names::printable;

/// A kernel that got no code, because code for it would rest on a guess.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The kernel's name, if it has one.
    pub name: Option<String>,
    /// Its `file:line:column`.
    pub place: String,
    /// What was not known.
    pub reason: String,
}

impl LeftOut {
    pub(crate) fn new(kernel: &Kernel, reason: String) -> Self {
        Self {
            name: kernel.name.clone(),
            place: kernel.place(),
            reason,
        }
    }
}

/// One line, whatever the sidecar's strings hold.
impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", printable(&self.place))?;
        match &self.name {
            Some(name) => write!(f, "kernel `{}`", printable(name))?,
            None => f.write_str("an unnamed kernel")?,
        }
        write!(f, " is left out: {}", printable(&self.reason))
    }
}

/// One line, whatever the sidecar's strings hold.
pub fn gap(gap: &Gap) -> String {
    let (place, reason) = (printable(&gap.place()), printable(&gap.reason));
    format!("{place}: kernels may be missing: {reason}")
}

/// Why nothing was generated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn unknown_language(name: &str) -> Self {
        Self(format!("can't emit `{name}`; choose `llvm` or `rust`"))
    }

    pub(crate) fn unknown_target(target: Target) -> Self {
        Self(format!(
            "no calling convention is known for {target}; update syclcheck-codegen"
        ))
    }

    pub(crate) fn inconsistent(fault: Inconsistency) -> Self {
        Self(format!("the sidecar is damaged: {fault}"))
    }

    pub(crate) fn clash(symbol: &str, first: &Kernel, second: &Kernel) -> Self {
        Self(format!(
            "two different kernels have the symbol `{}`: {} and {}; \
             write one sidecar for each program, or rename a kernel",
            printable(symbol),
            whereabouts(first),
            whereabouts(second),
        ))
    }

    pub(crate) fn no_kernels() -> Self {
        Self("the sidecar has no kernels, so there is nothing to emit".into())
    }

    pub(crate) fn not_whole(left_out: &[LeftOut], gaps: &[String]) -> Self {
        let heading = match left_out.len() {
            0 => "the sidecar may lack kernels:".into(),
            1 => "1 kernel can't be emitted:".into(),
            count => format!("{count} kernels can't be emitted:"),
        };
        let lines = left_out.iter().map(LeftOut::to_string).chain(gaps.to_vec());
        Self(lines.fold(heading, |text, line| text + "\n  " + &line))
    }
}

/// The kernel's location. Naming the translation units distinguishes two kernels from one header.
fn whereabouts(kernel: &Kernel) -> String {
    let place = kernel.place();
    if kernel.units.iter().all(|unit| *unit == kernel.file) {
        return printable(&place);
    }
    printable(&format!("{place} (in {})", kernel.units.join(", ")))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
