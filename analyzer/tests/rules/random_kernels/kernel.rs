//! Small random kernels, and their text in C++.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

pub const SUB_GROUP: u32 = 8;
/// The elements of `tile`, and of `cells`. Every subscript is taken modulo that.
pub const LOCAL_ELEMENTS: u32 = 128;
pub const GLOBAL_ELEMENTS: u32 = 1024;
pub const VARIABLES: usize = 2;

/// All arithmetic is on `unsigned`.
#[derive(Clone)]
pub enum Expr {
    Number(u32),
    LocalId,
    GlobalId,
    GroupId,
    Lane,
    Width,
    /// The size from the command line, or the fixed one.
    Count,
    /// A variable. The first few are assigned, and the others count loops.
    Variable(usize),
    /// An element of the input, which no kernel writes.
    Input(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Array {
    Local,
    Global,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// Writes the work-item's own global id.
    Write,
    Atomic,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Barrier {
    Group,
    LocalFence,
    Reduction,
    SubGroup,
}

pub enum Statement {
    Access(Use, Array, Expr),
    Barrier(Barrier),
    Assign(usize, Expr),
    If(Expr, Vec<Line>, Vec<Line>),
    /// The counter, its first value, the condition and its next value.
    For(usize, [Expr; 3], Vec<Line>),
    Return,
    Break,
    Continue,
}

/// A statement has its number in a comment.
pub struct Line(pub u32, pub Statement);

pub struct Kernel {
    pub width: u32,
    /// None if the size comes from the command line.
    pub count: Option<u32>,
    /// The body is a function on pointers and an `nd_item<3>`, as in migrated CUDA code.
    is_migrated: bool,
    pub body: Vec<Line>,
}

fn binary(operator: &'static str, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new(left), Box::new(right))
}

struct Generator {
    rng: Rng,
    lines: u32,
    /// The variables in scope.
    variables: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())].clone()
    }

    fn small(&mut self) -> Expr {
        match self.rng.u32(..4) {
            0 => Expr::Variable(self.rng.usize(..self.variables)),
            1 => Expr::Variable(self.variables - 1),
            _ => Expr::Number(self.pick(&[1, 1, 2, 3, 4, 8, 16])),
        }
    }

    fn index(&mut self, array: Array) -> Expr {
        let own = if array == Array::Local {
            Expr::LocalId
        } else {
            Expr::GlobalId
        };
        match self.rng.u32(..20) {
            0..=2 => binary("+", own, self.small()),
            3 => binary("^", own, self.small()),
            4 => binary(
                "-",
                binary("-", Expr::Width, Expr::Number(1)),
                Expr::LocalId,
            ),
            5 => binary(
                self.pick(&["*", "/", "%"]),
                own,
                Expr::Number(self.pick(&[2, 4, 8])),
            ),
            6 => binary("+", own, binary("*", self.small(), Expr::Width)),
            7 => self.small(),
            8 if self.rng.bool() => Expr::Input(Box::new(own)),
            _ => own,
        }
    }

    fn condition(&mut self) -> Expr {
        let subject = match self.rng.u32(..10) {
            0 => return binary(self.pick(&["<", ">="]), Expr::GlobalId, Expr::Count),
            1 => Expr::Input(Box::new(self.pick(&[
                Expr::GlobalId,
                Expr::GroupId,
                Expr::Number(0),
            ]))),
            2 => binary("/", Expr::LocalId, Expr::Number(SUB_GROUP)),
            3 => binary("%", Expr::LocalId, Expr::Number(2)),
            4 => Expr::Lane,
            5 => Expr::Variable(self.rng.usize(..self.variables)),
            6 | 7 => Expr::GroupId,
            _ => Expr::LocalId,
        };
        match self.rng.u32(..4) {
            0 => binary("==", subject, Expr::Number(0)),
            _ => binary(self.pick(&["<", "<", ">=", "!="]), subject, self.small()),
        }
    }

    fn repeat(&mut self, depth: u32) -> Statement {
        let (counter, one) = (Expr::Variable(self.variables), Expr::Number(1));
        let below = |bound| binary("<", counter.clone(), bound);
        let plus = |step| binary("+", counter.clone(), step);
        let head = match self.rng.u32(..7) {
            0 | 1 => [
                binary("/", Expr::Width, Expr::Number(2)),
                binary(">=", counter.clone(), one.clone()),
                binary(">>", counter.clone(), one),
            ],
            2 => [
                one,
                below(Expr::Width),
                binary("*", counter.clone(), Expr::Number(2)),
            ],
            3 => [
                Expr::LocalId,
                below(Expr::Number(self.pick(&[32, 40, 64]))),
                plus(Expr::Width),
            ],
            4 => [
                Expr::Number(0),
                below(Expr::Input(Box::new(Expr::GroupId))),
                plus(one),
            ],
            _ => [
                Expr::Number(0),
                below(Expr::Number(self.pick(&[2, 3, 14]))),
                plus(one),
            ],
        };
        self.variables += 1;
        let body = self.lines(depth + 1);
        self.variables -= 1;
        Statement::For(self.variables, head, body)
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let array = self.pick(&[Array::Local, Array::Local, Array::Global]);
        match self.rng.u32(..if depth < 2 { 20 } else { 14 }) {
            0..=3 => Statement::Access(Use::Read, array, self.index(array)),
            4..=7 => Statement::Access(Use::Write, array, self.index(array)),
            8 => Statement::Access(Use::Atomic, array, self.index(array)),
            9..=12 => {
                use Barrier::*;
                Statement::Barrier(
                    self.pick(&[Group, Group, Group, LocalFence, Reduction, SubGroup]),
                )
            }
            13 => Statement::Assign(self.rng.usize(..VARIABLES), self.index(Array::Local)),
            14 | 15 => {
                let (condition, then) = (self.condition(), self.lines(depth + 1));
                let otherwise = if self.rng.u32(..4) == 0 {
                    self.lines(depth + 1)
                } else {
                    Vec::new()
                };
                Statement::If(condition, then, otherwise)
            }
            16 => {
                let jump = match self
                    .rng
                    .u32(..if self.variables > VARIABLES { 3 } else { 1 })
                {
                    0 => Statement::Return,
                    1 => Statement::Break,
                    _ => Statement::Continue,
                };
                Statement::If(self.condition(), vec![Line(0, jump)], Vec::new())
            }
            _ => self.repeat(depth),
        }
    }

    fn lines(&mut self, depth: u32) -> Vec<Line> {
        let count = self.rng.usize(if depth == 0 { 3..7 } else { 1..4 });
        let line = |_| {
            self.lines += 1;
            Line(self.lines, self.statement(depth))
        };
        (0..count).map(line).collect()
    }
}

impl Kernel {
    pub fn generate(seed: u64) -> Kernel {
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            lines: 0,
            variables: VARIABLES,
        };
        Kernel {
            width: generator.pick(&[16, 32]),
            count: generator.pick(&[Some(64), Some(64), Some(75), None]),
            is_migrated: generator.rng.bool(),
            body: generator.lines(0),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Number(number) => write!(out, "{number}u"),
            Expr::LocalId => write!(out, "me"),
            Expr::GlobalId => write!(out, "id"),
            Expr::GroupId => write!(out, "group"),
            Expr::Lane => write!(out, "unsigned(item.get_sub_group().get_local_linear_id())"),
            Expr::Width => write!(out, "width"),
            Expr::Count => write!(out, "count"),
            Expr::Variable(position) => write!(out, "v{position}"),
            Expr::Input(index) => write!(out, "input[{index}]"),
            Expr::Binary(operator, left, right) => write!(out, "({left} {operator} {right})"),
        }
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let block = |lines: &[Line]| lines.iter().map(Line::to_string).collect::<String>();
        let text = match &self.1 {
            Statement::Access(how, array, index) => {
                let element = match array {
                    Array::Local => format!("tile[{index} % {LOCAL_ELEMENTS}]"),
                    Array::Global => format!("cells[{index} % {GLOBAL_ELEMENTS}]"),
                };
                match how {
                    Use::Read => format!("sum += {element};"),
                    Use::Write => format!("{element} = id;"),
                    Use::Atomic => format!("counter({element}).fetch_add(1u);"),
                }
            }
            Statement::Barrier(Barrier::Group) => "sycl::group_barrier(item.get_group());".into(),
            Statement::Barrier(Barrier::SubGroup) => {
                "sycl::group_barrier(item.get_sub_group());".into()
            }
            Statement::Barrier(Barrier::LocalFence) => {
                "item.barrier(sycl::access::fence_space::local_space);".into()
            }
            Statement::Barrier(Barrier::Reduction) => {
                "sum = sycl::reduce_over_group(item.get_group(), sum, sycl::plus<unsigned>());"
                    .into()
            }
            Statement::Assign(variable, value) => format!("v{variable} = {value};"),
            Statement::If(condition, then, otherwise) => {
                format!(
                    "if ({condition}) {{\n{}}} else {{\n{}}}",
                    block(then),
                    block(otherwise)
                )
            }
            Statement::For(counter, [first, test, next], body) => {
                format!(
                    "for (unsigned v{counter} = {first}; {test}; v{counter} = {next}) {{\n{}}}",
                    block(body)
                )
            }
            Statement::Return => "return;".into(),
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
        };
        writeln!(out, "{text} // {}", self.0)
    }
}

impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (width, last) = (self.width, if self.is_migrated { 2 } else { 0 });
        let lines: String = self.body.iter().map(Line::to_string).collect();
        let body = format!(
            "const unsigned me = item.get_local_id({last}), id = item.get_global_id({last});
const unsigned group = item.get_group({last}), width = item.get_local_range({last});
unsigned sum = 0, v0 = 0, v1 = 1;\n{lines}"
        );
        let (function, range, call) = match self.is_migrated {
            true => (
                format!("void work(const unsigned *input, unsigned *cells, unsigned count, const sycl::nd_item<3> &item, unsigned *tile) {{\n{body}}}"),
                format!("sycl::nd_range<3>{{{{1, 1, padded}}, {{1, 1, {width}}}}}"),
                "work(input, cells, count, item, tile.get_multi_ptr<sycl::access::decorated::no>().get());".into(),
            ),
            false => (String::new(), format!("sycl::nd_range<1>{{padded, {width}}}"), body),
        };
        let count = self
            .count
            .map_or("std::atoi(argv[1])".into(), |it| it.to_string());
        let dimensions = last + 1;
        write!(
            out,
            "#include <sycl/sycl.hpp>
#include <cstdlib>
using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;
{function}
int main(int, char **argv) {{
const unsigned count = {count};
const size_t padded = (count + {width} - 1) / {width} * {width};
sycl::queue q;
const unsigned *input = sycl::malloc_shared<unsigned>(padded, q);
unsigned *cells = sycl::malloc_shared<unsigned>({GLOBAL_ELEMENTS}, q);
q.submit([&](sycl::handler &h) {{
sycl::local_accessor<unsigned> tile{{{LOCAL_ELEMENTS}, h}};
h.parallel_for({range}, [=](sycl::nd_item<{dimensions}> item) [[sycl::reqd_sub_group_size({SUB_GROUP})]] {{
{call}
}});
}}).wait();
}}
"
        )
    }
}
