//! Carries spans from one session to another.
//!
//! A file's or an expansion's id is serialized as it is, and [`Places`] says what each id meant.
//! serde passes no context to a field, so a thread-local holds it meanwhile.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Expansion, ExpansionId, FileId, Sources, Span, Symbol};

/// The files and macro expansions that some serialized spans refer to.
#[derive(Serialize, Deserialize)]
pub struct Places {
    files: Vec<(u32, PathBuf)>,
    /// Each expansion comes after those that it refers to.
    expansions: Vec<(NonZeroU32, Step)>,
}

/// An [`Expansion`] with the writer's ids.
#[derive(Serialize, Deserialize)]
struct Step {
    name: Symbol,
    place: Option<(u32, u32, u32, Option<NonZeroU32>)>,
    argument: Option<(u32, u32)>,
    parent: Option<NonZeroU32>,
}

#[derive(Default)]
struct Written {
    files: BTreeSet<FileId>,
    expansions: BTreeSet<ExpansionId>,
}

/// The reader's id for each of the writer's.
#[derive(Default)]
struct Translation {
    files: FxHashMap<u32, FileId>,
    expansions: FxHashMap<NonZeroU32, ExpansionId>,
}

thread_local! {
    static WRITTEN: RefCell<Written> = RefCell::default();
    static TRANSLATION: RefCell<Translation> = RefCell::default();
}

impl Places {
    /// Calls `write`, and also returns the places of the spans that it serializes.
    pub fn of<T>(sources: &Sources, write: impl FnOnce() -> T) -> (T, Places) {
        WRITTEN.take();
        let result = write();
        let Written {
            mut files,
            expansions: mut open,
        } = WRITTEN.take();
        let mut expansions = Vec::new();
        // An expansion has a higher id than those that it refers to.
        while let Some(id) = open.pop_last() {
            let Some(step) = sources.store.expansions.get(id) else {
                continue;
            };
            files.extend(step.place.map(|it| it.file));
            open.extend(
                step.parent
                    .into_iter()
                    .chain(step.place.and_then(|it| it.expansion)),
            );
            expansions.push((id.0, Step::of(step)));
        }
        expansions.reverse();
        let files = files
            .into_iter()
            .map(|id| (id.0, sources.file(id).path().into()));
        (
            result,
            Places {
                files: files.collect(),
                expansions,
            },
        )
    }

    /// Calls `read`, mapping the spans that it deserializes into `sources`. `None` if a file can't
    /// be loaded.
    pub fn restore<T>(&self, sources: &Sources, read: impl FnOnce() -> T) -> Option<T> {
        let mut translation = Translation::default();
        for (id, path) in &self.files {
            translation.files.insert(*id, sources.load(path).ok()?);
        }
        for (id, step) in &self.expansions {
            let own = sources
                .store
                .expansions
                .intern(translation.expansion(step)?);
            translation.expansions.insert(*id, own);
        }
        TRANSLATION.set(translation);
        let result = read();
        TRANSLATION.take();
        Some(result)
    }
}

impl Step {
    fn of(step: &Expansion) -> Step {
        let raw = |id: Option<ExpansionId>| id.map(|id| id.0);
        Step {
            name: step.name,
            place: (step.place).map(|it| (it.file.0, it.start, it.end, raw(it.expansion))),
            argument: step.argument,
            parent: raw(step.parent),
        }
    }
}

impl Translation {
    fn expansion(&self, step: &Step) -> Option<Expansion> {
        let own = |id: Option<NonZeroU32>| match id {
            Some(id) => self.expansions.get(&id).copied().map(Some),
            None => Some(None),
        };
        let place = match step.place {
            Some((file, start, end, expansion)) => Some(Span {
                file: *self.files.get(&file)?,
                start,
                end,
                expansion: own(expansion)?,
            }),
            None => None,
        };
        Some(Expansion {
            name: step.name,
            place,
            argument: step.argument,
            parent: own(step.parent)?,
        })
    }
}

impl Serialize for FileId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WRITTEN.with_borrow_mut(|written| written.files.insert(*self));
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FileId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = u32::deserialize(deserializer)?;
        let own = TRANSLATION.with_borrow(|it| it.files.get(&id).copied());
        own.ok_or_else(|| D::Error::custom("unknown file"))
    }
}

impl Serialize for ExpansionId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WRITTEN.with_borrow_mut(|written| written.expansions.insert(*self));
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ExpansionId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = NonZeroU32::deserialize(deserializer)?;
        let own = TRANSLATION.with_borrow(|it| it.expansions.get(&id).copied());
        own.ok_or_else(|| D::Error::custom("unknown expansion"))
    }
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Symbol::from(&text))
    }
}

/// An alias, since serde would borrow a field that is spelled `&str` from its input.
pub type StaticText = &'static str;

/// Reads a [`StaticText`] field.
pub fn static_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<StaticText, D::Error> {
    Symbol::deserialize(deserializer).map(|symbol| symbol.as_str())
}
