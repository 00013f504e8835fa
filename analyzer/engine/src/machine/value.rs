//! What the evaluator knows about an expression.

use std::rc::Rc;

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::Symbol;
pub use syclcheck_graph::NdRange;
use syclcheck_graph::size::Size;
pub use syclcheck_graph::size::Test;
use syclcheck_graph::{
    AccessorId, BufferId, ContextId, GroupId, MemberPath, PropertyKind, PropertyList, QueueId,
    RegionId, Target,
};

use crate::sema::entities::{ClosureId, FunctionId, Local};
use crate::sema::overload::Given;
use crate::sema::scope::ScopeId;
use crate::sema::types::{Argument, Type};

/// A variable, a member or a temporary, whose value is tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Uninitialized,
    /// Moved from, or without any content that matters: it holds nothing and reaches nothing.
    Empty,
    Integer(Size),
    Float(f64),
    /// A floating-point value that is one whole number divided by another.
    Fraction(Rc<[Size; 2]>),
    Test(Rc<Test>),
    Null,
    /// Also represents iterators, reference members, `multi_ptr` and `atomic_ref`.
    Pointer(Place),
    /// The bases, then the members.
    Record(Rc<[CellId]>),
    /// An array or container, which owns its region.
    Container(RegionId),
    /// A smart pointer.
    Owner(RegionId),
    /// A span: its start and length.
    View(Place, Size),
    Closure(Rc<ClosureValue>),
    Functions(Rc<Vec<FunctionId>>, Option<Rc<[Argument]>>),
    /// A `std::function`, with the object that it holds.
    Wrapped(CellId),
    /// A braced list that hasn't been converted to a type yet.
    List(Rc<[Operand]>),
    Designated(Symbol, Rc<Operand>),
    /// A `range` or an `id`.
    Index(Rc<[Size]>),
    NdRange(Rc<NdRange>),
    /// An `item`, `nd_item` or `group`.
    WorkItem(Rc<WorkItem>),
    Buffer(BufferId),
    Accessor(AccessorId),
    /// `accessor[i]` where more subscripts must follow.
    Row(AccessorId, Rc<[Size]>),
    Queue(QueueId),
    /// Also represents a `usm_allocator`.
    Context(ContextId),
    /// A `usm_allocator` with a `buffer_location`.
    Allocator(Option<ContextId>, i64),
    Handler(GroupId),
    /// What a handler requires so far, and whether it may require more.
    Requirements(Rc<[AccessorId]>, bool),
    Event(Rc<[GroupId]>),
    Property(PropertyKind),
    Properties(Shared<PropertyList>),
    /// What a reduction updates, and whether it starts from the identity.
    Reduction(Place, bool),
}

/// An `Rc` that compares by pointer identity.
#[derive(Clone, Debug)]
pub struct Shared<T>(pub Rc<T>);

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Debug)]
pub struct ClosureValue {
    pub id: ClosureId,
    /// The scope where the closure was created. Names that it didn't copy are looked up there.
    pub scope: ScopeId,
    pub copies: Vec<(Symbol, Rc<Local>)>,
    pub this: Option<Operand>,
    /// `this` is a copy that the closure owns.
    pub owns_this: bool,
}

impl PartialEq for ClosureValue {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A work-item's ids and ranges, each with one entry for every dimension.
#[derive(Debug, PartialEq)]
pub struct WorkItem {
    pub range: NdRange,
    pub global_id: Rc<[Size]>,
    pub local_id: Rc<[Size]>,
    pub group_id: Rc<[Size]>,
    pub groups: Rc<[Size]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Unknown,
    Cell(CellId),
    Memory(Rc<Location>),
}

/// A position in a region or an accessor.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub target: Target,
    /// In bytes, from the start of the region or buffer.
    pub offset: Option<Size>,
    /// The indices given to an accessor's subscript operator; empty for a position reached by
    /// pointer.
    pub subscript: Vec<Size>,
    /// If set, the position is somewhere inside the element of this size that starts at `offset`.
    pub inside: Option<u64>,
    /// The members that lead there from that element, as far as they are known.
    pub member: MemberPath,
    /// The cell that tracks the value at this position, if any.
    pub cell: Option<CellId>,
}

impl Place {
    pub fn at(target: Target, offset: Option<Size>) -> Place {
        Place::Memory(Rc::new(Location {
            target,
            offset,
            subscript: Vec::new(),
            inside: None,
            member: MemberPath::new(),
            cell: None,
        }))
    }

    pub fn start_of(region: RegionId) -> Place {
        Place::at(Target::Region(region), Some(Size::default()))
    }

    pub fn cell(&self) -> Option<CellId> {
        match self {
            Place::Cell(cell) => Some(*cell),
            Place::Memory(location) => location.cell,
            Place::Unknown => None,
        }
    }

    pub fn region(&self) -> Option<RegionId> {
        match self {
            Place::Memory(location) => match location.target {
                Target::Region(region) => Some(region),
                Target::Accessor(_) => None,
            },
            _ => None,
        }
    }
}

/// An evaluated expression. Its type is never a reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A value that owns nothing.
    Value(Value),
    Place(Place),
    /// After `std::move`.
    Expiring(Place),
    /// An object that is destroyed with its full expression, unless a variable takes it over.
    Temporary(CellId),
}

impl Operand {
    pub fn value(ty: Type, value: Value, span: Span) -> Operand {
        Operand {
            ty,
            form: Form::Value(value),
            span,
        }
    }

    pub fn place(ty: Type, place: Place, span: Span) -> Operand {
        Operand {
            ty,
            form: Form::Place(place),
            span,
        }
    }

    pub fn integer(ty: Type, size: Size, span: Span) -> Operand {
        Operand::value(ty, Value::Integer(size), span)
    }

    pub fn of_type(ty: Type, span: Span) -> Operand {
        Operand::value(ty, Value::Unknown, span)
    }

    /// A `size_t` operand. Without a size, it is an unknown non-negative number.
    pub fn count(size: Option<Size>, span: Span) -> Operand {
        Operand::integer(Type::SIZE, size.unwrap_or_else(Size::unknown_count), span)
    }

    /// An operand of unknown type that holds nothing of the program's.
    pub fn inert(span: Span) -> Operand {
        Operand::value(Type::UNKNOWN, Value::Empty, span)
    }

    pub fn unknown(span: Span) -> Operand {
        Operand::of_type(Type::UNKNOWN, span)
    }

    pub fn void(span: Span) -> Operand {
        Operand::value(Type::VOID, Value::Empty, span)
    }

    pub fn is_lvalue(&self) -> bool {
        matches!(self.form, Form::Place(_))
    }

    pub fn is_literal_zero(&self) -> bool {
        matches!(&self.form, Form::Value(Value::Integer(size)) if size.is_zero())
    }

    pub fn list(&self) -> Option<&[Operand]> {
        match &self.form {
            Form::Value(Value::List(elements)) => Some(elements),
            _ => None,
        }
    }

    pub fn as_place(&self) -> Option<Place> {
        match &self.form {
            Form::Value(_) => None,
            Form::Place(place) | Form::Expiring(place) => Some(place.clone()),
            Form::Temporary(cell) => Some(Place::Cell(*cell)),
        }
    }

    /// The cell that tracks the operand's value, if any.
    pub fn cell(&self) -> Option<CellId> {
        match &self.form {
            Form::Value(_) => None,
            Form::Place(place) | Form::Expiring(place) => place.cell(),
            Form::Temporary(cell) => Some(*cell),
        }
    }
}

impl Value {
    pub fn number(value: i128) -> Value {
        Value::Integer(Size::constant(value))
    }

    pub fn boolean(value: bool) -> Value {
        Value::number(value.into())
    }

    /// Whether copying and destroying the value have effects.
    pub fn owns(&self) -> bool {
        use Value::*;
        matches!(
            self,
            Record(_) | Container(_) | Owner(_) | Closure(_) | Wrapped(_) | Buffer(_) | Accessor(_)
        )
    }
}

impl Value {
    /// The truth value, if it is known.
    pub fn known(&self) -> Option<bool> {
        match self {
            Value::Integer(size) => size.value().map(|value| value != 0),
            _ => None,
        }
    }

    /// The logical negation of a truth value.
    pub fn negation(&self) -> Value {
        match self {
            Value::Test(test) => Value::Test(test.negation().into()),
            other => other
                .known()
                .map_or(Value::Unknown, |value| Value::boolean(!value)),
        }
    }
}

impl Given for Operand {
    fn ty(&self) -> Type {
        self.ty
    }

    fn is_lvalue(&self) -> bool {
        Operand::is_lvalue(self)
    }

    fn is_literal_zero(&self) -> bool {
        Operand::is_literal_zero(self)
    }

    fn list(&self) -> Option<&[Operand]> {
        Operand::list(self)
    }

    fn untyped(&self) -> Operand {
        Operand::unknown(self.span)
    }
}
