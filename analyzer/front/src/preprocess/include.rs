//! Executes `#include`.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::holes::Holes;
use super::lexed::LexedFile;
use super::limits::{Limit, MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_SOURCE_TOKENS};
use super::predefined::Group;
use super::resolve::{HeaderName, Resolution, Resolver};
use super::substitute::spell;
use super::unit::{Frame, Item, Unit};
use super::{IncludedFile, MissingInclude, ProblemKind, SyclInclude, TokenKind};
use crate::source::{FileId, LoadError, Span};

/// What one unit has included so far.
pub(super) struct Includes {
    pub(super) are_followed: bool,
    main: FileId,
    resolver: Resolver,
    entered: FxHashSet<FileId>,
    /// The files with `#pragma once`, keyed by their content.
    once: FxHashMap<usize, Vec<FileId>>,
    recorded: FxHashSet<(Span, String)>,
    holes: Holes,
    forced_so_far: usize,
    count: usize,
    /// The tokens read so far. A file counts in full when it is entered, and a skipped branch is
    /// subtracted.
    tokens: usize,
}

impl Includes {
    pub(super) fn new(main: FileId, resolver: Resolver) -> Self {
        Includes {
            holes: Holes::default(),
            are_followed: true,
            main,
            resolver,
            entered: FxHashSet::default(),
            once: FxHashMap::default(),
            recorded: FxHashSet::default(),
            forced_so_far: 0,
            count: 0,
            tokens: 0,
        }
    }

    /// The span that represents the command line.
    pub(super) fn start_of_main(&self) -> Span {
        Span {
            file: self.main,
            ..Span::default()
        }
    }
}

impl Unit<'_> {
    pub(super) fn enter_main_file(&mut self) {
        self.enter(self.includes.main, None, self.includes.start_of_main());
        let tokens = self.frames.last().map_or(0, |main| main.lexed.tokens.len());
        self.output.tokens.reserve(tokens);
        self.enter_next_forced_include();
    }

    /// Does nothing unless the main file is about to start.
    pub(super) fn enter_next_forced_include(&mut self) {
        while self.frames.len() == 1 {
            let index = self.includes.forced_so_far;
            let path = self.flags.first_files().nth(index).cloned();
            // `-imacros` keeps only a file's macros.
            if index <= self.flags.macro_files.len() {
                self.output.tokens.clear();
                self.includes.holes = Holes::default();
            }
            self.includes.forced_so_far += 1;
            let Some(path) = path else { break };
            let (name, resolution) = self.includes.resolver.forced(self.session, &path);
            self.follow(name, resolution, self.includes.start_of_main());
        }
    }

    pub(super) fn include(&mut self, operands: &[Item], directive: Span, is_next: bool) {
        let (Some(name), [first, ..], [.., last]) =
            (self.header_name(operands), operands, operands)
        else {
            let message = "the include names no \"file\" or <file>";
            return self.report(directive, ProblemKind::Malformed, message);
        };
        let span = first.span.to(last.span);
        self.includes.count += 1;
        let is_within = self.includes.count <= MAX_INCLUDES;
        if self.check(is_within, Limit::Includes, span).is_some() && self.includes.are_followed {
            let resolution = self.resolve(&name, is_next);
            self.follow(name, resolution, span);
        }
    }

    /// Executes an include only if its header is one that is never entered. Returns whether it did.
    pub(super) fn include_if_closed(&mut self, operands: &[Item], span: Span) -> bool {
        let Some(name) = self.header_name(operands) else {
            return false;
        };
        match self.resolve(&name, false) {
            Resolution::Project { .. } | Resolution::Missing => return false,
            closed => self.follow(name, closed, span),
        }
        true
    }

    pub(super) fn has_include(&mut self, operands: &[Item], is_next: bool) -> bool {
        let Some(name) = self.header_name(operands) else {
            return false;
        };
        match self.resolve(&name, is_next) {
            Resolution::Project { .. } => true,
            Resolution::System { is_present } => is_present,
            Resolution::Sycl { path, library } => path.is_some() || library.is_none(),
            Resolution::Toolkit { .. } => true,
            Resolution::Missing => false,
        }
    }

    /// Notes that the branch which this directive opens is left out.
    pub(super) fn note_skipped(&mut self, lexed: &LexedFile, directive: usize) {
        let branch = &lexed.directives[directive];
        let next = lexed.directives.get(branch.branch_end);
        let end = next.map_or(lexed.tokens.len(), |next| next.tokens.start);
        let skipped = end.saturating_sub(branch.tokens.end);
        self.includes.tokens = self.includes.tokens.saturating_sub(skipped);
        if let Some(frame) = self.frames.last().filter(|frame| frame.is_first_entry) {
            let file = frame.file;
            let end_of_file = self.sources.file(file).text().len() as u32;
            self.output.inactive.push(Span {
                file,
                start: lexed.span(branch, file).end,
                end: next.map_or(end_of_file, |next| lexed.span(next, file).start),
                expansion: None,
            });
        }
    }

    pub(super) fn never_enter_again(&mut self) {
        if let Some(file) = self.frames.last().map(|frame| frame.file) {
            let content = self.sources.file(file).content_id();
            let copies = self.includes.once.entry(content).or_default();
            if !copies.contains(&file) {
                copies.push(file);
            }
        }
    }

    fn header_name(&mut self, operands: &[Item]) -> Option<HeaderName> {
        let first = operands.first()?;
        let items = match first.kind {
            TokenKind::Identifier => &self.expand_alone(operands),
            _ => operands,
        };
        self.spend_on_text(items, first.span)?;
        HeaderName::parse(&spell(items))
    }

    fn resolve(&self, name: &HeaderName, is_next: bool) -> Resolution {
        let Some(frame) = self.frames.last() else {
            return Resolution::Missing;
        };
        let path_of = |frame: &Frame| self.sources.file(frame.file).path();
        let mut includer = path_of(frame);
        // Microsoft's search looks beside each file that is being included.
        if self.options.command.data_model.is_windows() && !name.is_angled {
            let lies_beside = |includer: &&Path| {
                let path = self.sources.absolute(&includer.with_file_name(&name.path));
                self.sources.provider().is_file(&path)
            };
            let mut includers = self.frames.iter().rev().map(path_of);
            includer = includers.find(lies_beside).unwrap_or(includer);
        }
        let resolver = &self.includes.resolver;
        let resume_at = is_next.then(|| resolver.folder_after(frame.found_in, name));
        resolver.resolve(self.session, name, includer, resume_at)
    }

    fn follow(
        &mut self,
        HeaderName { path: name, .. }: HeaderName,
        resolution: Resolution,
        span: Span,
    ) {
        if let Resolution::Project { path, found_in } = &resolution {
            return self.enter_path(path, *found_in, name, span);
        }
        // Any header that is not entered may well include the standard ones.
        self.predefined.enable(Group::StandardLibrary);
        self.note_closed_header(&name);
        let (path, library) = match resolution {
            Resolution::Sycl { path, library } => (path, library),
            Resolution::Toolkit { path, library } => {
                self.predefined.enable(Group::Toolkits);
                (path, library)
            }
            Resolution::Missing => return self.record_missing(name, span),
            _ => return,
        };
        if self.output.sycl_includes.is_empty() {
            self.note_address_spaces();
            let implementation = library.as_ref().map(|it| it.implementation);
            self.predefined.enable(Group::Library(
                implementation.unwrap_or(self.output.assumed_implementation),
            ));
        }
        if self.output.library.is_none() {
            self.output.library = library.map(|library| (library, span));
        }
        if self.includes.recorded.insert((span, name.clone())) {
            let path = path.as_deref().map(Path::to_path_buf);
            self.output
                .sycl_includes
                .push(SyclInclude { span, name, path });
        }
    }

    /// Marks that text is missing here, which may use any variable in scope.
    pub(super) fn mark_missing_text(&mut self, span: Span) {
        self.includes.holes.mark(&mut self.output.tokens, span);
    }

    fn record_missing(&mut self, name: String, span: Span) {
        self.mark_missing_text(span);
        self.guesses.misses_text = true;
        if self.includes.recorded.insert((span, name.clone())) {
            self.output
                .missing_includes
                .push(MissingInclude { span, name });
        }
    }

    fn enter_path(&mut self, path: &Path, found_in: Option<usize>, name: String, span: Span) {
        match self.sources.load(path) {
            Ok(file) if self.is_closed_by_pragma(file) => {}
            Ok(file) => _ = self.enter(file, found_in, span),
            Err(error @ LoadError::TooLarge) => {
                self.report(span, ProblemKind::Limit, format!("'{name}' is {error}"));
                self.output.aborted = true;
            }
            Err(error) => {
                let message = format!("can't read '{name}': {error}");
                self.report(span, ProblemKind::Unreadable, message);
                self.record_missing(name, span);
            }
        }
    }

    /// Whether `#pragma once` excludes the file, under any of the paths that links give it.
    fn is_closed_by_pragma(&self, file: FileId) -> bool {
        let real_path = |file| {
            self.sources
                .provider()
                .canonical(self.sources.file(file).path())
        };
        let is_same = |&copy: &FileId| real_path(copy) == real_path(file);
        let copies = self
            .includes
            .once
            .get(&self.sources.file(file).content_id());
        copies.is_some_and(|copies| copies.contains(&file) || copies.iter().any(is_same))
    }

    fn enter(&mut self, file: FileId, found_in: Option<usize>, span: Span) -> Option<()> {
        self.check(
            self.frames.len() < MAX_INCLUDE_DEPTH,
            Limit::IncludeDepth,
            span,
        )?;
        let lexed = self.session.lexed(file);
        let is_first_entry = self.includes.entered.insert(file);
        if is_first_entry {
            let included_at = (span != self.includes.start_of_main()).then_some(span);
            self.output.files.push(IncludedFile { file, included_at });
        }
        // A guard may be about to skip the file, so its own tokens count only from the next include.
        let tokens = self.includes.tokens
            + if is_first_entry {
                lexed.tokens.len()
            } else {
                0
            };
        self.check(tokens <= MAX_SOURCE_TOKENS, Limit::SourceTokens, span)?;
        self.includes.tokens += lexed.tokens.len();
        if is_first_entry {
            self.report_file_faults(&lexed, file);
        }
        self.frames.push(Frame {
            file,
            lexed,
            found_in,
            is_first_entry,
            next_token: 0,
            next_directive: 0,
        });
        Some(())
    }
}
