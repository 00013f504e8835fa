//! Calls of the C, C++ and system libraries that no table lists. They do no SYCL work.

use syclcheck_front::source::Span;
use syclcheck_graph::{RegionKind, UsmKind};

use super::Concrete;
use crate::library::{Class, Effect};
use crate::machine::value::{Form, Operand, Value};
use crate::models::{Language, Origin, UnseenCall};
use crate::sema::Holds;

/// These names count as the system's even if an unread header may declare others.
const COMMON: &str = "access alloca asctime basename chdir close closedir ctime difftime dirname \
    erand48 fgetpos fileno fstat ftime getc getchar getcwd gethostname getline getopt getopt_long \
    getpid getrusage gmtime isalnum isalpha isspace localtime lrand48 lseek mkdir mktime nanosleep \
    omp_get_max_threads omp_get_num_procs omp_get_wtime opendir putc qsort rand_r readdir realloc \
    rewind setbuf setlocale setvbuf srandom stat strdup strerror strftime strncat strsep strtok \
    sysconf ungetc unlink vfprintf vprintf vsnprintf";

/// These functions assign an argument that is a number or a pointer, which no C function can.
const BY_REFERENCE: &str = "advance exchange from_chars ref";

fn is_in(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == name)
}

impl<'a, L: Language<'a>> Concrete<'_, 'a, L> {
    /// Calls an undeclared function. None if it may do SYCL work.
    pub fn call_undeclared(
        &mut self,
        name: &str,
        is_closed: bool,
        operands: &[Operand],
        span: Span,
    ) -> Option<Operand> {
        // OpenMP functions don't count: each thread repeats a parallel region's copies, and OpenMP
        // makes copies of its own.
        let is_of_system = is_closed && !name.starts_with("omp_") || is_in(COMMON, name);
        if !is_of_system || self.hands_over_sycl(operands) {
            return None;
        }
        if let Some(result) = self.call(name, operands, span) {
            return Some(result);
        }
        let by_value = |it: &Operand| match self.tables().is_scalar(it.ty) {
            true if !is_in(BY_REFERENCE, name) => Effect::Keep,
            _ => Effect::Any,
        };
        let effects = &Vec::from_iter(operands.iter().map(by_value));
        // `getopt` changes globals, which the program may declare itself.
        let origin = match name.starts_with("getopt") {
            true => Origin::Program,
            false => Origin::Library,
        };
        let call = UnseenCall::new(origin, name, operands, span);
        self.cpp.call_unseen(UnseenCall { effects, ..call });
        Some(Operand::unknown(span))
    }

    /// Whether an operand lets the callee use a device. One of unknown type could only have come
    /// from code that already has a doubt.
    pub fn hands_over_sycl(&mut self, operands: &[Operand]) -> bool {
        operands.iter().any(|it| self.holds_sycl(it))
    }

    pub fn is_given_a_queue(&self, operands: &[Operand]) -> bool {
        let is_queue = |it: &Operand| self.types().library_class(it.ty) == Some(Class::Queue);
        operands.iter().any(is_queue)
    }

    fn holds_sycl(&mut self, operand: &Operand) -> bool {
        let value = match (&operand.form, operand.cell()) {
            (Form::Value(value), _) => value.clone(),
            (_, cell) => cell.map_or(Value::Unknown, |cell| self.store[cell].value.clone()),
        };
        match value {
            Value::List(elements) => return self.hands_over_sycl(&elements),
            Value::Queue(_) | Value::Handler(_) | Value::Buffer(_) => return true,
            Value::Pointer(place)
                if let Some(region) = place.region()
                    && let RegionKind::Usm(UsmKind::Device) = self.graph[region].kind =>
            {
                return true;
            }
            _ => {}
        }
        let ty = match self.types().is_pointer(operand.ty) {
            true => self.types().element(operand.ty),
            false => operand.ty,
        };
        match self.types().library_item(ty) {
            Some(item) => {
                !item.namespace.is_empty()
                    && !item.namespace.starts_with("std")
                    && self.types().library_class(ty).is_some_and(|class| {
                        !matches!(class, Class::Vec | Class::Marray | Class::Number(_))
                    })
            }
            // A class without a body is the system's, as in `struct tm *`.
            None => self.sema().body_of(ty).is_some() && self.sema().holds(ty) > Holds::Data,
        }
    }
}
