//! Proves from its directives that a unit has neither SYCL nor a `main`, without expanding its text.
//!
//! A portable library includes SYCL behind an `#if`, so most of its sources only seem to use it.

use std::ops::Range;

use super::lexed::LexedFile;
use super::mentions::WORK;
use super::unit::{Unit, spells_sycl};
use super::{MacroFlag, Preprocessed, Symbol, Token};

/// A namespace of forward declarations ends within so many tokens.
const MENTION_TOKENS: usize = 64;

impl LexedFile {
    /// The tokens in the range that spell `sycl`, `main` or one of `WORK`.
    pub(super) fn telling_words(&self, range: Range<usize>) -> impl Iterator<Item = Symbol> {
        let positions = self.telling_words.get_or_init(|| {
            let words = Vec::from_iter(["sycl", "main"].into_iter().chain(WORK).map(Symbol::from));
            let all = 0..self.tokens.len();
            all.filter(|&at| words.contains(&self.tokens[at].text))
                .collect()
        });
        let first = positions.partition_point(|&at| at < range.start);
        let inside = positions[first..].iter();
        (inside.take_while(move |&&at| at < range.end)).map(|&at| self.tokens[at].text)
    }
}

impl Unit<'_> {
    /// The unit without its tokens. None unless it surely has neither SYCL nor a `main`.
    pub(super) fn skim(mut self) -> Option<Preprocessed> {
        let names_sycl =
            |it: &MacroFlag| matches!(it, MacroFlag::Define(it) if it.contains("sycl"));
        if self.flags.macros.iter().any(names_sycl) {
            return None;
        }
        self.apply_macro_flags();
        self.enter_main_file();
        let (mut kept, mut wanted) = (Vec::new(), 0);
        while let Some(frame) = self.frames.last_mut() {
            let (text, lexed) = (frame.text_before_directive(), &frame.lexed);
            for word in lexed.telling_words(text.clone()) {
                (word != "main").then_some(())?;
                wanted = text.len() + MENTION_TOKENS;
            }
            let tokens = lexed.tokens[text.clone()].iter().take(wanted);
            kept.extend(tokens.map(|token| Token {
                kind: token.kind,
                text: token.text,
                span: token.span(frame.file),
            }));
            wanted = wanted.saturating_sub(text.len());
            frame.next_token = text.end;
            match lexed.directives.get(frame.next_directive) {
                Some(directive) => {
                    let mut words = lexed.telling_words(directive.tokens.clone());
                    (lexed.line(directive).0 != "define" || words.next().is_none()).then_some(())?;
                    drop(words);
                    self.run_directive();
                }
                None => {
                    self.frames.pop();
                    self.enter_next_forced_include();
                }
            }
            (self.output.sycl_includes.is_empty() && !self.output.aborted).then_some(())?;
        }
        self.output.tokens = Vec::new();
        (!self.output.reaches_sycl && !spells_sycl(&kept)).then_some(self.output)
    }
}
