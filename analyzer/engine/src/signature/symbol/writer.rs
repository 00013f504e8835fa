//! Spells terms by the Itanium C++ ABI, with substitutions.

use super::term::{Function, Length, Name, Parent, Part, Term};

pub fn spell(terms: &[Term]) -> String {
    let mut writer = Writer::default();
    writer.all(terms);
    writer.text
}

pub fn parameter(index: usize) -> String {
    format!("T{}_", ordinal(index))
}

pub fn source_name(identifier: &str) -> String {
    format!("{}{identifier}", identifier.len())
}

/// The first item has no number, and the second has 0.
pub fn ordinal(index: usize) -> String {
    index
        .checked_sub(1)
        .map_or_else(String::new, |number| number.to_string())
}

fn base_36(number: usize) -> String {
    let mut text = match number / 36 {
        0 => String::new(),
        higher => base_36(higher),
    };
    text.extend(char::from_digit((number % 36) as u32, 36).map(|it| it.to_ascii_uppercase()));
    text
}

#[derive(Default)]
struct Writer {
    text: String,
    substitutions: Vec<Term>,
    /// How many functions are being spelled. Clang counts them all in a parameter's level, also
    /// those whose name merely contains the parameter's function.
    open_functions: usize,
}

impl Writer {
    fn all(&mut self, terms: &[Term]) {
        terms.iter().for_each(|term| self.term(term));
    }

    fn between(&mut self, open: &str, terms: &[Term]) {
        self.text += open;
        self.all(terms);
        self.text += "E";
    }

    fn parameters(&mut self, open: &str, types: &[Term]) {
        self.open_functions += 1;
        self.between(open, types);
        self.open_functions -= 1;
    }

    fn term(&mut self, term: &Term) {
        match term {
            &Term::FunctionParameter {
                position,
                qualifier,
                is_in_result,
            } => {
                self.text += &match self
                    .open_functions
                    .checked_sub(1 + usize::from(is_in_result))
                {
                    None => "fp".into(),
                    Some(level) => format!("fL{level}p"),
                };
                self.text += &format!("{qualifier}{}_", ordinal(position));
            }
            Term::Code(code) => self.text += code,
            Term::Pack(elements) => self.between("J", elements),
            Term::Text(text) => self.text += text,
            Term::Expression(pieces) | Term::Address(pieces) => self.between("X", pieces),
            Term::Entity(entity) => {
                self.text += "L_";
                self.local_to(entity);
            }
            Term::Decltype(code, pieces) => self.once(term, |this| this.between(code, pieces)),
            Term::Signature(types) => self.once(term, |this| this.parameters("F", types)),
            Term::MemberPointer(parts) => self.once(term, |this| {
                this.text += "M";
                this.term(&parts[0]);
                this.member_type(&parts[1]);
            }),
            Term::Applied(template, arguments) => self.once(term, |this| {
                this.term(template);
                this.between("I", arguments);
            }),
            Term::ValueParameter(index, _) => self.text += &format!("X{}E", parameter(*index)),
            Term::Value(ty, value) => {
                self.text += "L";
                self.term(ty);
                let sign = if *value < 0 { "n" } else { "" };
                self.text += &format!("{sign}{}E", value.unsigned_abs());
            }
            Term::Derived(code, inner) => self.once(term, |this| {
                this.text += code;
                this.term(inner);
            }),
            Term::Array(length, element) => self.once(term, |this| {
                this.text += "A";
                match length {
                    Length::Absent => {}
                    Length::Number(count) => this.text += &count.to_string(),
                    Length::Expression(pieces) => this.all(pieces),
                }
                this.text += "_";
                this.term(element);
            }),
            Term::Parameter { index, .. } | Term::TemplateParameter(index) => {
                self.once(term, |this| this.text += &parameter(*index))
            }
            Term::Name(_) | Term::Instance(..) => self.once(term, |this| this.name(term, "")),
        }
    }

    /// A member function's type takes a substitution that nothing can refer to.
    fn member_type(&mut self, ty: &Term) {
        let (open, function) = match ty {
            Term::Derived("K", inner) => ("KF", &**inner),
            _ => ("F", ty),
        };
        let Term::Signature(types) = function else {
            return self.term(ty);
        };
        self.parameters(open, types);
        self.substitutions.push(Term::Code(""));
    }

    /// Spells the term the first time, and refers back to that afterwards.
    fn once(&mut self, term: &Term, spell: impl FnOnce(&mut Self)) {
        if let Term::Name(name) = term
            && name.parent == Parent::Std
            && name.part == Part::Identifier("allocator")
        {
            return self.text += "Sa";
        }
        match self.substitutions.iter().position(|known| known == term) {
            Some(0) => self.text += "S_",
            Some(position) => self.text += &format!("S{}_", base_36(position - 1)),
            None => {
                spell(self);
                self.substitutions.push(term.clone());
            }
        }
    }

    fn name(&mut self, term: &Term, qualifiers: &str) {
        let outwards = std::iter::successors(term.name(), |name| match &name.parent {
            Parent::Scope(scope) => scope.name(),
            _ => None,
        });
        if let Some(Parent::Function(function)) = outwards.last().map(|name| &name.parent) {
            self.local_to(function);
        }
        match term.name().map(|name| &name.parent) {
            Some(Parent::Scope(_)) => {
                self.text += "N";
                self.text += qualifiers;
                self.path(term);
                self.text += "E";
            }
            _ => self.path(term),
        }
    }

    fn local_to(&mut self, function: &Function) {
        self.text += "Z";
        let is_function = usize::from(!function.signature.is_empty());
        self.open_functions += is_function;
        self.name(&function.name, function.qualifiers);
        self.open_functions -= is_function;
        self.parameters("", &function.signature);
    }

    /// The name from its function or the global namespace on, without brackets.
    fn path(&mut self, term: &Term) {
        match term {
            Term::Instance(template, arguments) => {
                self.prefix(&Term::Name(template.clone()));
                self.between("I", arguments);
            }
            Term::Name(name) => self.simple_path(name),
            _ => self.term(term),
        }
    }

    fn prefix(&mut self, term: &Term) {
        match term.name() {
            Some(_) => self.once(term, |this| this.path(term)),
            None => self.term(term),
        }
    }

    fn simple_path(&mut self, name: &Name) {
        match &name.parent {
            Parent::Std => self.text += "St",
            Parent::Scope(scope) => self.prefix(scope),
            Parent::Global | Parent::Function(_) => {}
        }
        match &name.part {
            Part::Identifier(identifier) | Part::Qualifier(identifier) => {
                self.text += &source_name(identifier)
            }
            Part::Conversion(target) => self.all(&[Term::Code("cv"), target.clone()]),
            Part::Function(text, _) => self.text += text,
            Part::Initializer(name) => self.text += &(source_name(name) + "M"),
            Part::Closure(parameters, earlier) => {
                self.parameters("Ul", parameters);
                self.text += &format!("{}_", ordinal(*earlier));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn substitutions_count_in_base_36() {
        let array = |count| Term::Array(Length::Number(count), Term::Code("i").into());
        let terms: Vec<Term> = (0..38).chain([0, 1, 11, 36, 37]).map(array).collect();
        assert!(spell(&terms).ends_with("A37_iS_S0_SA_SZ_S10_"));
    }
}
