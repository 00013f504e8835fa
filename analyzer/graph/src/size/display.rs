//! Sizes as C++ expressions, in the program's own names. A value without a name shows as `?`.

use std::fmt::{self, Display, Formatter};

use super::{Atom, Operation, Size};

impl Size {
    /// Whether every variable in the size has a name, so that it reads well in a message.
    pub fn is_named(&self) -> bool {
        !self.any_variable(&mut |variable| variable.name().is_none())
    }

    fn bracketed(&self) -> String {
        match self.value().is_some() || self.as_variable().is_some() {
            true => self.to_string(),
            false => format!("({self})"),
        }
    }
}

impl Display for Size {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<(bool, String)> = Vec::new();
        for term in self.terms() {
            let magnitude = term.coefficient.unsigned_abs();
            let scale = (magnitude != 1).then(|| magnitude.to_string());
            let alone = scale.is_none() && term.factors.len() == 1;
            let factors = term.factors.iter().map(|atom| show(atom, alone));
            parts.push((
                term.coefficient < 0,
                scale
                    .into_iter()
                    .chain(factors)
                    .collect::<Vec<_>>()
                    .join(" * "),
            ));
        }
        if self.constant != 0 || parts.is_empty() {
            parts.push((self.constant < 0, self.constant.unsigned_abs().to_string()));
        }
        parts.sort_by_key(|(negative, _)| *negative);
        for (position, (negative, text)) in parts.iter().enumerate() {
            let sign = match (position, negative) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            };
            write!(out, "{sign}{text}")?;
        }
        Ok(())
    }
}

fn show(atom: &Atom, alone: bool) -> String {
    let (operation, left, right) = match atom {
        Atom::Variable(variable) => {
            return variable.name().map_or("?".into(), |name| name.to_string());
        }
        Atom::Operation(parts) => &**parts,
    };
    let sign = match operation {
        Operation::Minimum => return format!("min({left}, {right})"),
        Operation::Maximum => return format!("max({left}, {right})"),
        Operation::Quotient => '/',
        Operation::Remainder => '%',
    };
    let text = format!("{} {sign} {}", left.bracketed(), right.bracketed());
    if alone { text } else { format!("({text})") }
}
