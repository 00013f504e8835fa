//! Splits a unit into its namespace-level declarations.

use std::sync::Arc;

use super::Lowering;
use super::declaration::Context;
use crate::source::FileId;
use crate::syntax::ast::Declaration;
use crate::syntax::cache::Cache;
use crate::syntax::code::{Code, Extent, Stream};
use crate::syntax::limits::{Failure, MAX_BRACKET_DEPTH};
use crate::syntax::scan::Place;
use crate::syntax::word::Word;

type Members = Vec<Arc<Declaration>>;

pub fn unit(stream: &Arc<Stream>, cache: &Cache) -> Members {
    let code = stream.code();
    let splitter = Splitter {
        stream,
        code,
        cache,
        main_file: code.span_at(code.len()).file,
        c_linkage: false,
        depth: 0,
    };
    splitter.members(0..code.len())
}

#[derive(Clone, Copy)]
struct Splitter<'a> {
    stream: &'a Arc<Stream>,
    code: Code<'a>,
    cache: &'a Cache,
    /// The file that the unit ends in. No other unit is likely to want its declarations.
    main_file: FileId,
    c_linkage: bool,
    depth: usize,
}

impl Splitter<'_> {
    fn members(self, extent: Extent) -> Members {
        let mut members = Vec::new();
        let mut at = extent.start;
        while at < extent.end {
            at = self
                .namespace(at, &mut members)
                .or_else(|| self.linkage_block(at, &mut members))
                .unwrap_or_else(|| self.declaration(at..extent.end, &mut members));
        }
        members
    }

    fn declaration(self, within: Extent, output: &mut Members) -> usize {
        let end = self.code.item_end(within.clone(), Place::Namespace);
        let extent = within.start..end;
        let code = self.code.slice(extent.clone());
        let lower = |stream: &Arc<Stream>, extent| -> Members {
            let mut context = Context::new(Place::Namespace);
            context.specifiers.c_linkage = self.c_linkage;
            let mut declarations = Vec::new();
            Lowering::new(stream, 0).declaration(extent, context, &mut declarations);
            declarations.into_iter().map(Arc::new).collect()
        };
        // The cache is keyed by tokens, which include neither the linkage nor attributes.
        let has_attributes = !self
            .stream
            .kernel_attributes_before(extent.clone())
            .is_empty();
        if code.span_at(0).file == self.main_file
            || self.c_linkage
            || has_attributes
            || !Cache::admits(code)
        {
            output.extend(lower(self.stream, extent));
        } else {
            self.cache
                .extend(output, code, |copy| lower(copy, 0..code.len()));
        }
        end
    }

    /// `extern "C" { .. }`.
    fn linkage_block(self, at: usize, output: &mut Members) -> Option<usize> {
        let code = self.code;
        let is_block = code.word(at + 1) == Word::String && code.word(at + 2) == Word::OpenBrace;
        (is_block && code.text(at) == "extern").then(|| {
            let inner = Self {
                c_linkage: code.text(at + 1) == "\"C\"",
                ..self
            };
            output.extend(inner.members(code.inside(at + 2)));
            code.after(at + 2)
        })
    }

    fn namespace(self, start: usize, output: &mut Members) -> Option<usize> {
        let code = self.code;
        let is_inline = |at| code.word(at) == Word::Specifier && code.text(at) == "inline";
        let keyword = start + usize::from(is_inline(start));
        if code.word(keyword) != Word::Namespace {
            return None;
        }
        let mut path = Vec::new();
        let mut open = keyword + 1;
        while code.word(open) != Word::OpenBrace {
            match code.word(open) {
                Word::Identifier if code.word_before(open) != Word::Identifier => {
                    let inline = is_inline(open - 1) || keyword > start;
                    path.push((Some(code.symbol(open)), inline));
                }
                Word::Identifier | Word::Scope | Word::Specifier => {}
                _ => return None,
            }
            open += 1;
        }
        if path.is_empty() {
            path.push((None, keyword > start));
        }
        let end = code.after(open);
        let depth = self.depth + path.len();
        if depth > MAX_BRACKET_DEPTH {
            let unparsed = code.unparsed(start..end, Failure::BracketDepth);
            output.push(Arc::new(Declaration::Unparsed(unparsed)));
            return Some(end);
        }
        let mut members = Self { depth, ..self }.members(code.inside(open));
        for (name, inline) in path.into_iter().rev() {
            members = vec![Arc::new(Declaration::Namespace {
                name,
                inline,
                members,
            })];
        }
        output.extend(members);
        Some(end)
    }
}
