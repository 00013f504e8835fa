//! `argc`, `argv` and `getopt`, where the user has given the program's arguments.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Builtin;
use syclcheck_graph::size::Size;
use syclcheck_graph::{AccessKind, RegionKind};

use super::getopt::{Found, Options, Scan, Takes, Word};
use super::{Concrete, number};
use crate::machine::GetoptCells;
use crate::machine::value::{CellId, Operand, Place, Value};
use crate::models::Language;
use crate::sema::types::Type;

fn positions(scan: Scan) -> [Value; 4] {
    [scan.word, scan.letter, scan.skipped.0, scan.skipped.1].map(|it| Value::number(it as i128))
}

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    /// Gives the first two parameters of `main` their values.
    pub fn pass_command_line(&mut self, parameters: &[Place], span: Span) -> Option<()> {
        let arguments = self.planning.command_line.clone()?;
        let (argc, argv) = (parameters.first()?.cell()?, parameters.get(1)?.cell()?);
        let word = self.types().element(self.store[argv].ty).unqualified();
        let character = self.types().element(word);
        let name = (self.machine()).add_region(RegionKind::Heap, character, None, span);
        self.planning.program_name = Some(name);
        let mut values = vec![Value::Pointer(Place::start_of(name))];
        for argument in &arguments {
            let text = self.new_text(argument.as_bytes(), character, span);
            values.push(Value::Pointer(Place::start_of(text)));
        }
        let count = values.len();
        values.push(Value::Null);
        let length = Some(Size::from(count as u64 + 1));
        let array = (self.machine()).add_region(RegionKind::Variable, word, length, span);
        let cells = Vec::from_iter(values.into_iter().map(|it| self.store.add(word, it)));
        self.track(array, cells);
        for (cell, value) in [
            (argc, Value::number(count as i128)),
            (argv, Value::Pointer(Place::start_of(array))),
        ] {
            (self.store[cell].value, self.store[cell].external) = (value, false);
        }
        let text = self.text_pointer(None, false, span).ty;
        let getopt = GetoptCells {
            argument: self.library_global(text, Value::Null),
            positions: positions(Scan::START).map(|it| self.library_global(Type::INT, it)),
        };
        self.planning.getopt = Some(getopt);
        Some(())
    }

    /// Whether the program's name is being compared with an option. The two are assumed to differ.
    pub(super) fn is_name_and_option(&mut self, name: &Operand, option: &Operand) -> bool {
        let program = self.planning.program_name.map(Place::start_of);
        program.is_some()
            && self.start_of(name) == program
            && self.text_of(option).is_some_and(|it| it.starts_with(b"-"))
    }

    /// A global of the C library, which unseen code may change whenever it runs.
    fn library_global(&mut self, ty: Type, value: Value) -> CellId {
        let cell = self.store.add(ty, Value::Unknown);
        self.store[cell].is_kept = true;
        self.store.overwrite(cell, value);
        cell
    }

    /// A variable or constant of the library, by a name that the program doesn't define.
    pub fn variable(&mut self, name: &str, span: Span) -> Option<Operand> {
        let cell = match name {
            "npos" => return Some(number(Type::SIZE.builtin()?, -1, span)),
            "no_argument" => return Some(number(Builtin::Int, 0, span)),
            "required_argument" => return Some(number(Builtin::Int, 1, span)),
            "optional_argument" => return Some(number(Builtin::Int, 2, span)),
            "optarg" => self.planning.getopt?.argument,
            "optind" => self.planning.getopt?.positions[0],
            _ => return None,
        };
        Some(Operand::place(self.store[cell].ty, Place::Cell(cell), span))
    }

    /// `struct option`: a name, whether it takes an argument, a flag to set, and a code.
    pub(super) fn construct_option(&mut self, operands: &[Operand]) -> Value {
        let name = self.text_pointer(None, true, Span::default()).ty;
        let flag = self.types_mut().pointer(Type::INT);
        let parts = [name, Type::INT, flag, Type::INT].into_iter().enumerate();
        let cells = parts.map(|(position, ty)| {
            let zero = number(Builtin::Int, 0, Span::default());
            let value = self
                .cpp
                .convert(operands.get(position).unwrap_or(&zero), ty);
            self.store.add(ty, value)
        });
        Value::Record(cells.collect())
    }

    pub(super) fn call_getopt(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        let ("getopt" | "getopt_long", [argc, argv, letters, rest @ ..]) = (name, operands) else {
            return None;
        };
        let state = self.planning.getopt?;
        let count = usize::try_from(self.known_integer(argc)?).ok()?;
        let array = self.start_of(argv)?;
        let cells = self.cells_from(&array)?.get(..count)?.to_vec();
        (self.machine()).use_range(&array, AccessKind::Read, None, span);
        let given = Vec::from_iter(cells.iter().map(|&cell| self.store[cell].value.clone()));
        let mut scan = self.scan_in(state).filter(|it| it.word <= count)?;
        let mut words = self.words(&given, scan, span)?;
        let letters = self.text_of(letters).filter(|it| !it.starts_with(b"-"))?;
        let entries = match rest.first() {
            Some(table) => Some(self.long_options(table)?),
            None => None,
        };
        let long = (entries.as_ref()).map(|all| Vec::from_iter(all.iter().map(|it| it.0.clone())));
        let options = Options {
            letters: &letters,
            long: long.as_deref(),
        };
        let (found, argument) = scan.next(&mut words, &options);
        for (position, (&cell, (_, origin))) in cells.iter().zip(words).enumerate() {
            if origin != position {
                self.store.set(cell, given[origin].clone());
            }
        }
        for (cell, value) in state.positions.into_iter().zip(positions(scan)) {
            self.store.set(cell, value);
        }
        let argument = match argument.map(|(word, letter)| (&given[word], letter)) {
            Some((Value::Pointer(start), at)) => Value::Pointer(self.further(start, at, span)),
            _ => Value::Null,
        };
        self.store.set(state.argument, argument);
        Some(match found {
            Found::End => number(Builtin::Int, -1, span),
            Found::Letter(letter) => number(Builtin::Int, letter.into(), span),
            Found::Long(at) => self.take_long_option(at, entries?[at].1, rest.get(1), span),
        })
    }

    fn scan_in(&self, state: GetoptCells) -> Option<Scan> {
        let position = |cell: CellId| match &self.store[cell].value {
            Value::Integer(size) => usize::try_from(size.value()?).ok(),
            _ => None,
        };
        let [word, letter, first, last] = state.positions.map(position);
        Some(Scan {
            word: word?,
            letter: letter?,
            skipped: (first?, last?),
        })
    }

    /// The texts of the words that have been read no longer matter.
    fn words(&mut self, pointers: &[Value], scan: Scan, span: Span) -> Option<Vec<Word>> {
        let mut words = Vec::new();
        for (position, pointer) in pointers.iter().enumerate() {
            let text = match pointer {
                _ if position < scan.word.max(1) => Vec::new(),
                Value::Pointer(start) => self.text_at(start, span)?,
                _ => return None,
            };
            words.push((text, position));
        }
        let current = words.get(scan.word).map_or(0, |word| word.0.len());
        (!words.is_empty() && (scan.letter == 0 || scan.letter < current)).then_some(words)
    }

    /// The tracked elements of an array, from this one on.
    fn cells_from(&mut self, start: &Place) -> Option<Vec<CellId>> {
        let region = start.region()?;
        let element = self.regions[region.0].element;
        let first = (self.machine()).distance(&Place::start_of(region), start, element)?;
        let first = usize::try_from(first.value()?).ok()?;
        Some(self.tracked_elements(region)?.get(first..)?.to_vec())
    }

    /// The long options in the table, each with the cells of its flag and its code.
    fn long_options(&mut self, table: &Operand) -> Option<Vec<LongOption>> {
        let (start, mut options) = (self.start_of(table)?, Vec::new());
        for entry in self.cells_from(&start)? {
            let Value::Record(parts) = self.store[entry].value.clone() else {
                return None;
            };
            let &[name, takes, flag, code] = &parts[..] else {
                return None;
            };
            let name = match self.store[name].value.clone() {
                Value::Null => return Some(options),
                Value::Pointer(name) => self.text_at(&name, table.span)?,
                _ => return None,
            };
            let kinds = [Takes::Nothing, Takes::Argument, Takes::OptionalArgument];
            let is_given = |&at: &usize| self.store[takes].value == Value::number(at as i128);
            options.push(((name, kinds[(0..3).find(is_given)?]), [flag, code]));
        }
        None
    }

    fn take_long_option(
        &mut self,
        position: usize,
        parts: [CellId; 2],
        index: Option<&Operand>,
        span: Span,
    ) -> Operand {
        if let Some(index) = index {
            self.store_through(index, number(Builtin::Int, position as i128, span));
        }
        let [flag, code] = parts.map(|it| Operand::place(self.store[it].ty, Place::Cell(it), span));
        let code = Operand::value(Type::INT, self.machine().peek(&code), span);
        match self.cpp.truth(&flag).known() {
            Some(false) => code,
            is_set => {
                self.store_through(&flag, code);
                let result = is_set.map_or(Value::Unknown, |_| Value::number(0));
                Operand::value(Type::INT, result, span)
            }
        }
    }
}

type LongOption = ((Vec<u8>, Takes), [CellId; 2]);
