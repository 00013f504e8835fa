//! The state of one pass over one translation unit, and its stream of tokens.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guesses::Guesses;
use super::include::Includes;
use super::lexed::{LexedFile, RawToken};
use super::lexer::alternative_operator;
use super::limits::{
    Limit, MAX_EXPANDED_BYTES, MAX_MACRO_TOKENS, MAX_PROBLEMS, MAX_RESCANNED_TOKENS,
};
use super::macros::{Definition, Macro};
use super::mentions::{Mentions, WORK};
use super::pragma::Pragmas;
use super::predefined::Predefined;
use super::replacement::Replacement;
use super::resolve::Resolver;
use super::{
    MacroFlag, Options, Pass, Preprocessed, Preprocessor, Problem, ProblemKind, Symbol, Target,
    Token, TokenKind,
};
use crate::command::PreprocessorFlags;
use crate::source::{DraftExpansions, FileId, Sources, Span};

/// A token on its way through the preprocessor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) text: Symbol,
    pub(super) span: Span,
    pub(super) kind: TokenKind,
    pub(super) after_space: bool,
    /// The token was met within its own expansion, and is never expanded again.
    pub(super) is_painted: bool,
}

impl Item {
    pub(super) fn new(token: &RawToken, span: Span) -> Item {
        Item {
            text: token.text,
            span,
            kind: token.kind,
            after_space: token.after_space,
            is_painted: false,
        }
    }

    pub(super) fn all(tokens: &[RawToken], file: FileId) -> Vec<Item> {
        let item = |token: &RawToken| Item::new(token, token.span(file));
        tokens.iter().map(item).collect()
    }

    pub(super) fn into_token(self) -> Token {
        let (kind, text) = match alternative_operator(&self.text) {
            Some(operator) => (TokenKind::Punctuator, operator.into()),
            None => (self.kind, self.text),
        };
        let span = self.span;
        Token { kind, text, span }
    }
}

/// A file being read.
pub(super) struct Frame {
    pub(super) file: FileId,
    pub(super) lexed: Arc<LexedFile>,
    /// The search folder that held the file, for `#include_next`.
    pub(super) found_in: Option<usize>,
    pub(super) is_first_entry: bool,
    pub(super) next_token: usize,
    pub(super) next_directive: usize,
}

impl Frame {
    /// The tokens before the next directive, or the end of the file.
    fn up_to_directive(&self) -> &[RawToken] {
        &self.lexed.tokens[self.text_before_directive()]
    }

    pub(super) fn text_before_directive(&self) -> Range<usize> {
        let directive = self.lexed.directives.get(self.next_directive);
        let end = directive.map_or(self.lexed.tokens.len(), |next| next.tokens.start);
        self.next_token..end
    }

    /// Continues after the given directive, or at the end of the file if there is none.
    pub(super) fn continue_after(&mut self, index: usize) {
        let directive = self.lexed.directives.get(index);
        self.next_token = directive.map_or(self.lexed.tokens.len(), |it| it.tokens.end);
        self.next_directive = index.saturating_add(1);
    }
}

pub(super) struct Unit<'a> {
    pub(super) session: &'a Preprocessor,
    pub(super) sources: &'a Sources,
    pub(super) options: &'a Options,
    pub(super) pass: Pass,
    pub(super) flags: PreprocessorFlags,
    pub(super) output: Preprocessed,
    pub(super) frames: Vec<Frame>,
    pub(super) includes: Includes,
    pub(super) pragmas: Pragmas,
    /// `None` for a name that `#undef` took from the predefined ones.
    pub(super) macros: FxHashMap<Symbol, Option<Definition>>,
    /// The macros that an unread branch defines or undefines.
    pub(super) undecided: FxHashMap<Symbol, Replacement>,
    pub(super) guesses: Guesses,
    pub(super) predefined: Predefined<'a>,
    /// Tokens to read before the file's, the next one last.
    pub(super) pending: Vec<Item>,
    /// While a list of tokens is expanded by itself, how many of `pending` lie beyond its end.
    pub(super) floor: Option<usize>,
    /// The macros being expanded, each with the length of `pending` at which it ends.
    pub(super) active: Vec<(Symbol, usize)>,
    /// The number of argument lists being read or expanded.
    pub(super) nesting: usize,
    pub(super) expansions: DraftExpansions,
    pub(super) counter: u32,
    macro_tokens: usize,
    rescanned_tokens: usize,
    reported: FxHashSet<Span>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(
        session: &'a Preprocessor,
        main: FileId,
        options: &'a Options,
        pass: Pass,
    ) -> Self {
        let sources = session.sources();
        let flags = options.flags(pass);
        let resolver = Resolver::new(session, sources.file(main).path(), options, &flags);
        Unit {
            session,
            sources,
            options,
            pass,
            output: Preprocessed {
                depends_on_pass: options.command.has_flags_for_one_pass(),
                assumed_implementation: options.command.implementation,
                ..Preprocessed::default()
            },
            frames: Vec::new(),
            includes: Includes::new(main, resolver),
            pragmas: Pragmas::default(),
            macros: FxHashMap::default(),
            undecided: FxHashMap::default(),
            guesses: Guesses::default(),
            predefined: Predefined::new(options, &flags, pass),
            flags,
            pending: Vec::new(),
            floor: None,
            active: Vec::new(),
            nesting: 0,
            expansions: DraftExpansions::default(),
            counter: 0,
            macro_tokens: 0,
            rescanned_tokens: 0,
            reported: FxHashSet::default(),
        }
    }

    pub(super) fn run(mut self) -> Preprocessed {
        self.apply_macro_flags();
        self.enter_main_file();
        while let Some(item) = self.next_expanded() {
            let item = self.mark_if_undecided(item);
            self.output.tokens.push(item.into_token());
            self.copy_plain_tokens();
        }
        self.check_expanded_size();
        if self.output.sycl_includes.is_empty() {
            self.note_address_spaces();
        }
        self.note_written_files();
        let mut output = self.output;
        output.has_device_kit = self.guesses.has_device_kit;
        output.reaches_sycl |= !output.sycl_includes.is_empty() || spells_sycl(&output.tokens);
        if output.aborted {
            // What was left unread may be SYCL.
            output.reaches_sycl = true;
            output.tokens = Vec::new();
        }
        if self.options.drops_other_code && !output.reaches_sycl {
            let main = Symbol::from("main");
            if output.tokens.iter().all(|token| token.text != main) {
                output.tokens = Vec::new();
            }
        }
        let spans = output.tokens.iter_mut().map(|token| &mut token.span);
        self.sources.adopt_expansions(&self.expansions, spans);
        output
    }

    /// The fast path for most tokens: copies them from the file to the output, up to a name that
    /// may be a macro.
    fn copy_plain_tokens(&mut self) {
        let Some(frame) = self.frames.last_mut().filter(|_| self.pending.is_empty()) else {
            return;
        };
        let is_plain = |token: &&RawToken| {
            token.kind != TokenKind::Identifier
                || !(Predefined::may_hold(token.text)
                    || self.macros.contains_key(&token.text)
                    || alternative_operator(&token.text).is_some())
        };
        let before = self.output.tokens.len();
        let plain = frame.up_to_directive().iter().take_while(is_plain);
        self.output.tokens.extend(plain.map(|token| Token {
            kind: token.kind,
            text: token.text,
            span: token.span(frame.file),
        }));
        frame.next_token += self.output.tokens.len() - before;
    }

    /// Repeating a long token is free here, but not for the parser.
    fn check_expanded_size(&mut self) {
        let mut bytes = 0;
        let first_beyond = self.output.tokens.iter().find(|token| {
            bytes += token.text.len();
            bytes > MAX_EXPANDED_BYTES
        });
        if let Some(span) = first_beyond.map(|token| token.span) {
            self.check(false, Limit::ExpandedBytes, span);
        }
    }

    pub(super) fn apply_macro_flags(&mut self) {
        for flag in &std::mem::take(&mut self.flags.macros) {
            match flag {
                MacroFlag::Undefine(name) => _ = self.macros.insert(name.as_str().into(), None),
                MacroFlag::Define(text) => match Macro::from_flag(text) {
                    Ok(it) => _ = self.macros.insert(it.name, Some(it.into())),
                    Err(why) => {
                        let span = self.includes.start_of_main();
                        self.report(span, ProblemKind::Malformed, format!("-D{text}: {why}"));
                    }
                },
            }
        }
    }

    pub(super) fn note_address_spaces(&mut self) {
        let by_program = self.macros.get(&"__ENABLE_USM_ADDR_SPACE__".into());
        let by_target = self.options.target == Target::Spir64Fpga;
        self.output.usm_address_spaces = by_program.map_or(by_target, Option::is_some);
    }

    /// The macro that a name stands for now.
    pub(super) fn definition(&mut self, name: Symbol) -> Option<Definition> {
        if let Some(known) = self.macros.get(&name) {
            return known.clone();
        }
        let has_ndebug = || {
            self.macros
                .get(&"NDEBUG".into())
                .is_some_and(Option::is_some)
        };
        let depends_on_pass = &mut self.output.depends_on_pass;
        let found = Definition::from(self.predefined.find(name, has_ndebug, depends_on_pass)?);
        // Don't cache `assert`, since `NDEBUG` may change.
        if name != "assert" {
            self.macros.insert(name, Some(found.clone()));
        }
        Some(found)
    }

    /// The next token, not expanded.
    pub(super) fn next_raw(&mut self) -> Option<Item> {
        if self.output.aborted || self.floor == Some(self.pending.len()) {
            return None;
        }
        // A macro stays active while its last token is examined, so it ends only now.
        let unread = self.pending.len();
        while self.active.pop_if(|(_, end)| *end >= unread).is_some() {}
        self.pending.pop().or_else(|| self.next_from_files())
    }

    /// Whether the next token is `text`, with no directive before it.
    pub(super) fn next_is(&self, text: &str) -> bool {
        if self.floor == Some(self.pending.len()) {
            return false;
        }
        let in_file = || Some(self.frames.last()?.up_to_directive().first()?.text);
        let next = self.pending.last().map(|item| item.text).or_else(in_file);
        next.is_some_and(|next| next == text)
    }

    fn next_from_files(&mut self) -> Option<Item> {
        while !self.output.aborted {
            let frame = self.frames.last_mut()?;
            if let Some(token) = frame.up_to_directive().first() {
                let item = Item::new(token, token.span(frame.file));
                frame.next_token += 1;
                return Some(item);
            }
            if frame.next_directive < frame.lexed.directives.len() {
                self.run_directive();
            } else if self.nesting > 0 {
                // A macro's arguments end with their file.
                return None;
            } else {
                self.frames.pop();
                self.enter_next_forced_include();
            }
        }
        None
    }

    /// Counts work against the macro budget. `None` when that is spent.
    pub(super) fn spend(&mut self, tokens: usize, span: Span) -> Option<()> {
        self.macro_tokens += tokens;
        self.check(
            self.macro_tokens <= MAX_MACRO_TOKENS,
            Limit::MacroTokens,
            span,
        )
    }

    /// Moves tokens that a finished call has read and written again to the budget for rescanning.
    pub(super) fn count_as_rescanned(&mut self, tokens: usize, span: Span) -> Option<()> {
        self.macro_tokens = self.macro_tokens.saturating_sub(2 * tokens);
        self.rescanned_tokens += tokens;
        let is_within = self.rescanned_tokens <= MAX_RESCANNED_TOKENS;
        self.check(is_within, Limit::RescannedTokens, span)
    }

    /// Aborts the unit unless `is_within` holds. `None` once it is aborted.
    pub(super) fn check(&mut self, is_within: bool, limit: Limit, span: Span) -> Option<()> {
        if !is_within && !self.output.aborted {
            self.report(span, ProblemKind::Limit, limit.message());
            self.output.aborted = true;
        }
        (!self.output.aborted).then_some(())
    }

    pub(super) fn report(&mut self, span: Span, kind: ProblemKind, message: impl Into<String>) {
        let span = Span {
            expansion: None,
            ..span
        };
        let is_wanted = self.output.problems.len() < MAX_PROBLEMS
            && (span.start == span.end || self.reported.insert(span));
        if !self.output.aborted && (is_wanted || kind == ProblemKind::Limit) {
            let message = message.into();
            self.output.problems.push(Problem {
                span,
                kind,
                message,
            });
        }
    }
}

pub(super) fn spells_sycl(tokens: &[Token]) -> bool {
    let (sycl, mut mentions) = (Symbol::from("sycl"), Mentions::default());
    for (at, _) in tokens.iter().enumerate().filter(|(_, it)| it.text == sycl) {
        let before = tokens[..at].last().map_or("", |it| it.text.as_str());
        mentions.add(before, tokens[at + 1..].iter().map(|it| it.text.as_str()));
        if mentions.is_use {
            break;
        }
    }
    mentions.reach_sycl(|| {
        let work = WORK.map(Symbol::from);
        tokens.iter().any(|it| work.contains(&it.text))
    })
}
