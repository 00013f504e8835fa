//! Finds macro calls in the token stream, and rescans what they produce.

use super::limits::{Limit, MAX_MACRO_DEPTH, MAX_NESTING};
use super::macros::Definition;
use super::substitute::Call;
use super::unit::{Item, Unit};
use super::{ProblemKind, Symbol, TokenKind};

impl Unit<'_> {
    /// The next token after macro expansion.
    pub(super) fn next_expanded(&mut self) -> Option<Item> {
        loop {
            let mut item = self.next_raw()?;
            if item.kind != TokenKind::Identifier || item.is_painted {
                return Some(item);
            }
            let Some(definition) = self.definition(item.text) else {
                return Some(item);
            };
            if self.is_active(item.text) {
                item.is_painted = true;
                return Some(item);
            }
            let is_called = definition.parameter_count.is_none() || self.next_is("(");
            // A pragma in an argument takes effect where the argument is substituted.
            let is_put_off =
                self.nesting > 0 && definition.builtin.is_some_and(|it| it.is_pragma());
            if !is_called || is_put_off || self.expand(&definition, item).is_none() {
                return Some(item);
            }
        }
    }

    /// Expands a list of tokens as if nothing followed it.
    pub(super) fn expand_alone(&mut self, items: &[Item]) -> Vec<Item> {
        self.read_alone(items, Self::next_expanded)
    }

    /// Collects what `next` makes of a list of tokens.
    pub(super) fn read_alone(
        &mut self,
        items: &[Item],
        mut next: impl FnMut(&mut Self) -> Option<Item>,
    ) -> Vec<Item> {
        let (unread, active) = (self.pending.len(), self.active.len());
        let outer_floor = self.floor.replace(unread);
        self.pending.extend(items.iter().rev());
        let mut read = Vec::with_capacity(items.len());
        while let Some(item) = next(self) {
            read.push(item);
        }
        self.pending.truncate(unread);
        self.active.truncate(active);
        self.floor = outer_floor;
        read
    }

    /// Runs `work` one level further inside argument lists.
    pub(super) fn nested<T>(&mut self, name: Item, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.check(self.nesting < MAX_NESTING, Limit::Nesting, name.span)?;
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        Some(result)
    }

    fn is_active(&self, name: Symbol) -> bool {
        self.active.iter().any(|(active, _)| *active == name)
    }

    /// Puts the macro's replacement next in the stream. `None` leaves its name unexpanded.
    fn expand(&mut self, definition: &Definition, name: Item) -> Option<()> {
        let mut call = Call::new(definition, name);
        if definition.parameter_count.is_some() {
            self.read_arguments(&mut call)?;
        }
        let mut replacement = Vec::with_capacity(definition.body.len());
        match definition.builtin {
            Some(builtin) => replacement.extend(self.evaluate_builtin(builtin, &call)),
            None => self.substitute(&mut call, &definition.body, &mut replacement)?,
        }
        let from_arguments = replacement.len().saturating_sub(definition.body.len());
        self.count_as_rescanned(from_arguments.min(call.tokens.len()), name.span)?;
        if let Some(first) = replacement.first_mut() {
            first.after_space = name.after_space;
        }
        self.check(
            self.active.len() < MAX_MACRO_DEPTH,
            Limit::MacroDepth,
            name.span,
        )?;
        self.active.push((name.text, self.pending.len()));
        self.pending.extend(replacement.iter().rev());
        Some(())
    }

    /// Reads from `(` to `)`. If that is not a valid call, the tokens are put back.
    fn read_arguments(&mut self, call: &mut Call<'_>) -> Option<()> {
        let name = call.name;
        let is_closed = self.nested(name, |unit| unit.read_brackets(call))?;
        self.spend(call.tokens.len(), name.span)?;
        let wanted = call.definition.parameter_count?;
        match call.arguments.as_slice() {
            [only] if wanted == 0 && only.is_empty() => call.arguments.clear(),
            given if call.definition.is_variadic && given.len() + 1 == wanted => {
                call.arguments.push(0..0);
            }
            _ => {}
        }
        let given = call.arguments.len();
        if is_closed && given == wanted {
            call.span = name.span.to(call.tokens.last()?.span);
            return Some(());
        }
        let (text, plural) = (name.text, if wanted == 1 { "" } else { "s" });
        let message = match is_closed {
            true => format!("macro '{text}' takes {wanted} argument{plural}, not {given}"),
            false => format!("the call of macro '{text}' lacks its ')'"),
        };
        self.report(name.span, ProblemKind::Malformed, message);
        self.pending.extend(call.tokens.iter().rev());
        None
    }

    /// Returns whether the closing bracket was found.
    fn read_brackets(&mut self, call: &mut Call<'_>) -> bool {
        let definition = call.definition;
        let variadic = definition
            .parameter_count
            .filter(|_| definition.is_variadic);
        let (mut depth, mut start) = (0, 1);
        while let Some(mut item) = self.next_raw() {
            item.is_painted |= item.kind == TokenKind::Identifier && self.is_active(item.text);
            let index = call.tokens.len();
            call.tokens.push(item);
            match item.text.as_str() {
                "(" => depth += 1,
                ")" if depth > 1 => depth -= 1,
                ")" => {
                    call.arguments.push(start..index);
                    return true;
                }
                "," if depth == 1 && variadic != Some(call.arguments.len() + 1) => {
                    call.arguments.push(start..index);
                    start = index + 1;
                }
                _ => {}
            }
        }
        false
    }
}
