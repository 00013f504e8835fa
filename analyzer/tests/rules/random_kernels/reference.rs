//! Runs every work-item of a random kernel to its end, and compares every pair of accesses.
//!
//! It shares no code with the checker.

use std::collections::{BTreeSet, HashMap};

use super::kernel::*;

/// The bugs that the interpreter saw, by statement number.
#[derive(Default)]
pub struct Truth {
    /// The smaller number first.
    pub races: BTreeSet<(u32, u32)>,
    pub divergent_calls: BTreeSet<u32>,
}

struct Logged {
    line: u32,
    how: Use,
    array: Array,
    element: u32,
    item: u32,
    /// How many barriers that fence the array preceded the access: of the group, and of the
    /// sub-group.
    fences: (usize, usize),
}

#[derive(PartialEq)]
enum Jump {
    Return,
    Break,
    Continue,
}

struct Item<'k> {
    id: u32,
    width: u32,
    count: u32,
    input: &'k dyn Fn(u32) -> u32,
    variables: [u32; VARIABLES + 3],
    barriers: Vec<(u32, Barrier)>,
    accesses: Vec<Logged>,
}

impl Item<'_> {
    fn value(&self, expr: &Expr) -> u32 {
        match expr {
            Expr::Number(number) => *number,
            Expr::LocalId => self.id % self.width,
            Expr::GlobalId => self.id,
            Expr::GroupId => self.id / self.width,
            Expr::Lane => self.id % SUB_GROUP,
            Expr::Width => self.width,
            Expr::Count => self.count,
            Expr::Variable(position) => self.variables[*position],
            Expr::Input(index) => (self.input)(self.value(index)),
            Expr::Binary(operator, left, right) => {
                let (a, b) = (self.value(left), self.value(right));
                match *operator {
                    "+" => a.wrapping_add(b),
                    "-" => a.wrapping_sub(b),
                    "*" => a.wrapping_mul(b),
                    "/" => a / b,
                    "%" => a % b,
                    "^" => a ^ b,
                    ">>" => a >> b,
                    "<" => (a < b).into(),
                    ">=" => (a >= b).into(),
                    "==" => (a == b).into(),
                    "!=" => (a != b).into(),
                    other => panic!("no operator {other}"),
                }
            }
        }
    }

    fn run(&mut self, lines: &[Line]) -> Result<(), Jump> {
        for Line(line, statement) in lines {
            match statement {
                Statement::Access(how, array, index) => self.log(*line, *how, *array, index),
                Statement::Barrier(kind) => self.barriers.push((*line, *kind)),
                Statement::Assign(variable, value) => self.variables[*variable] = self.value(value),
                Statement::If(condition, then, otherwise) => {
                    self.run(if self.value(condition) != 0 {
                        then
                    } else {
                        otherwise
                    })?
                }
                Statement::For(counter, [first, test, next], body) => {
                    self.variables[*counter] = self.value(first);
                    while self.value(test) != 0 {
                        match self.run(body) {
                            Err(Jump::Return) => return Err(Jump::Return),
                            Err(Jump::Break) => break,
                            Ok(()) | Err(Jump::Continue) => {
                                self.variables[*counter] = self.value(next)
                            }
                        }
                    }
                }
                Statement::Return => return Err(Jump::Return),
                Statement::Break => return Err(Jump::Break),
                Statement::Continue => return Err(Jump::Continue),
            }
        }
        Ok(())
    }

    fn log(&mut self, line: u32, how: Use, array: Array, index: &Expr) {
        let fencing = (self.barriers.iter())
            .filter(|it| array == Array::Local || it.1 != Barrier::LocalFence);
        let of_sub_group = fencing
            .clone()
            .filter(|it| it.1 == Barrier::SubGroup)
            .count();
        let element = match array {
            Array::Local => {
                self.id / self.width * LOCAL_ELEMENTS + self.value(index) % LOCAL_ELEMENTS
            }
            Array::Global => self.value(index) % GLOBAL_ELEMENTS,
        };
        let fences = (fencing.count() - of_sub_group, of_sub_group);
        self.accesses.push(Logged {
            line,
            how,
            array,
            element,
            item: self.id,
            fences,
        });
    }
}

impl Truth {
    /// Adds the bugs of one execution.
    pub fn add(&mut self, kernel: &Kernel, count: u32, input: &dyn Fn(u32) -> u32) {
        let width = kernel.width;
        let run = |id| {
            let variables = [0, 1, 0, 0, 0];
            let mut item = Item {
                id,
                width,
                count,
                input,
                variables,
                barriers: Vec::new(),
                accesses: Vec::new(),
            };
            _ = item.run(&kernel.body);
            item
        };
        let items: Vec<Item> = (0..count.next_multiple_of(width)).map(run).collect();
        for (size, with_sub_groups) in [(width, false), (SUB_GROUP, true)] {
            for group in items.chunks(size as usize) {
                let calls = |item: &Item| {
                    let calls = item
                        .barriers
                        .iter()
                        .filter(|it| with_sub_groups || it.1 != Barrier::SubGroup);
                    Vec::from_iter(calls.map(|it| it.0))
                };
                let all = BTreeSet::from_iter(group.iter().map(calls));
                for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
                    self.divergent_calls.extend(a.get(common));
                }
            }
        }
        let mut by_element: HashMap<_, BTreeSet<_>> = HashMap::new();
        let mut uses = HashMap::new();
        for it in items.iter().flat_map(|item| &item.accesses) {
            uses.insert(it.line, it.how);
            by_element
                .entry((it.array, it.element))
                .or_default()
                .insert((it.line, it.item, it.fences));
        }
        for accesses in by_element.values() {
            let lines = BTreeSet::from_iter(accesses.iter().map(|it| it.0));
            for (&a, &b) in lines
                .iter()
                .flat_map(|a| lines.range(a..).map(move |b| (a, b)))
            {
                let of = |line: u32| accesses.range((line, 0, (0, 0))..(line + 1, 0, (0, 0)));
                let conflicts = uses[&a] != uses[&b] || uses[&a] == Use::Write;
                let races = |x: &(u32, u32, (usize, usize)), y: &(u32, u32, (usize, usize))| {
                    let is_ordered = x.1 / width == y.1 / width && x.2.0 != y.2.0
                        || x.1 / SUB_GROUP == y.1 / SUB_GROUP && x.2.1 != y.2.1;
                    x.1 != y.1 && !is_ordered
                };
                if conflicts
                    && !self.races.contains(&(a, b))
                    && of(a).any(|x| of(b).any(|y| races(x, y)))
                {
                    self.races.insert((a, b));
                }
            }
        }
    }
}
