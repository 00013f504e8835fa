//! Sends a construction, method or operator of a library class to its model.

use syclcheck_front::source::Span;
use syclcheck_front::syntax::ast::{BinaryOperator, Symbol};
use syclcheck_graph::{Event, Queue};

use super::{CallSite, Concrete, Language, Models, contracts};
use crate::library::{CONSTRUCTOR, Class, Effect, Item};
use crate::machine::value::{Operand, Value};
use crate::sema::entities::Constness;
use crate::sema::types::{Argument, Type};

impl<'a, L: Language<'a>> Models<'_, 'a, L> {
    pub fn construct_library(
        &mut self,
        ty: Type,
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Value {
        let (Some(class), span) = (self.types().library_class(ty), site.span) else {
            return Value::Empty;
        };
        if !matches!(
            class,
            Class::Array
                | Class::Pair
                | Class::Tuple
                | Class::IntegralConstant
                | Class::IntegerSequence
                | Class::Empty
                | Class::Marker
        ) {
            self.taint(Constness::Unknown);
        }
        if let Some(value) =
            Concrete::of(self.cpp).and_then(|mut it| it.construct(ty, operands, span))
        {
            return value;
        }
        match class {
            Class::Range | Class::Id => self.construct_index(ty, operands),
            Class::NdRange => self.construct_nd_range(ty, operands),
            Class::Buffer | Class::Queue => {
                let value = match class {
                    Class::Buffer => self.construct_buffer(ty, operands, site),
                    _ => self.construct_queue(operands, span),
                };
                contracts::note_built(self, &value, operands, span);
                value
            }
            Class::Accessor | Class::HostAccessor | Class::LocalAccessor => {
                self.construct_accessor(ty, operands, site)
            }
            Class::Policy => self.construct_policy(operands, span),
            Class::DeviceMemory(kind) => self.construct_device_memory(kind, ty, operands, span),
            Class::Event if operands.is_empty() => Value::Event(Default::default()),
            Class::Property => self.construct_property(ty, operands, span),
            Class::PropertyList | Class::AccessorPropertyList | Class::Properties => {
                self.construct_list(class, ty, operands, span)
            }
            Class::MultiPtr | Class::Annotated | Class::AtomicRef | Class::Span => {
                self.construct_pointer(class, ty, operands, span)
            }
            Class::SharedPointer | Class::UniquePointer => self.construct_owner(ty, operands, span),
            Class::Vector | Class::InitializerList => {
                let value = self.construct_vector(ty, operands, site);
                if let (&Value::Container(region), Some(last)) = (&value, operands.last()) {
                    contracts::note_allocator(self, region, last, span);
                }
                value
            }
            Class::Array => match operands {
                [only]
                    if let Some(inner) = only
                        .list()
                        .filter(|_| self.tables().is_scalar(self.types().element(ty))) =>
                {
                    self.cpp.construct_array(ty, Some(inner), span)
                }
                _ => self.cpp.construct_array(ty, Some(operands), span),
            },
            Class::Pair | Class::Tuple => self.construct_tuple(ty, operands, span),
            Class::Function | Class::LaunchConfig | Class::Item | Class::NdItem
                if let [held, ..] = operands =>
            {
                self.wrap(class, held)
            }
            // A stream keeps the handler only to get accessors of its own.
            Class::Stream => {
                self.emit(Event::UnseenWork, span);
                Value::Empty
            }
            Class::Opaque | Class::Event | Class::Handler | Class::CommandGraph => {
                if self.types().library_item(ty).is_some_and(Item::is_sycl) {
                    self.emit(Event::UnseenWork, span);
                }
                self.decline_construction(ty, operands, span);
                Value::Unknown
            }
            _ => {
                if !operands.is_empty()
                    && self.call_listed(ty, CONSTRUCTOR, operands, span).is_none()
                {
                    self.decline_construction(ty, operands, span);
                }
                let is_context = self
                    .types()
                    .library_item(ty)
                    .is_some_and(|it| it.name == "context");
                // An operand of unknown type may be a context that is copied.
                let may_copy = matches!(operands, [only] if only.ty.is_unknown() || self.tables().class_of(only.ty).is_some());
                match class {
                    Class::UsmAllocator => contracts::construct_allocator(self, operands, span),
                    _ if is_context && !may_copy => self.new_context(),
                    _ => Value::Empty,
                }
            }
        }
    }

    fn wrap(&mut self, class: Class, held: &Operand) -> Value {
        let value = self.cpp.take(held);
        match class {
            Class::Function if value != Value::Null => {
                Value::Wrapped(self.machine().object_cell(held.ty.unqualified(), value))
            }
            _ => value,
        }
    }

    pub fn call_library_method(
        &mut self,
        class: Class,
        object: &Operand,
        name: Symbol,
        explicit: &[Argument],
        operands: &[Operand],
        site: &CallSite<'a>,
    ) -> Operand {
        let (span, method) = (site.span, name.as_str());
        if !matches!(
            class,
            Class::Array | Class::IntegralConstant | Class::InitializerList
        ) {
            self.taint(Constness::Unknown);
        }
        if let Some(result) =
            Concrete::of(self.cpp).and_then(|mut it| it.method(object, method, operands, span))
        {
            return result;
        }
        contracts::note_query(self, object, method, explicit, span);
        let result = match class {
            _ if method == "operator[]" && operands.len() == 1 => Some(self.cpp.subscript(
                object.clone(),
                operands[0].clone(),
                span,
            )),
            Class::Queue | Class::Event | Class::HostOnly
                if matches!(method, "get_info" | "get_profiling_info") =>
            {
                Some(self.query(object, explicit, operands, span))
            }

            Class::CommandGraph => {
                self.count_recordings(method, operands);
                None
            }
            Class::Opaque if method == "get_access" => {
                let ty = self.image_accessor_type(object.ty, explicit, operands);
                let unknown = self.call_unmodelled(object, method, operands, span);
                Some(ty.map_or(unknown, |ty| Operand::value(ty, Value::Unknown, span)))
            }
            Class::HostOnly
                if let Some(result) =
                    self.toolkit_method(object.ty, method, explicit, operands, site) =>
            {
                Some(result)
            }
            Class::Empty
                if let ("operator()", [left, right]) = (method, operands)
                    && let Some(ty) = self
                        .sema()
                        .result_on_vectors(object.ty, &[left.ty, right.ty]) =>
            {
                self.apply_to_all(Effect::Value, operands);
                Some(Operand::of_type(ty, span))
            }
            Class::Policy => self.policy_method(object, method, span),
            Class::DeviceMemory(_) => self.device_memory_method(object, method, span),
            Class::Buffer => self.buffer_method(object, method, explicit, operands, site),
            Class::Accessor | Class::HostAccessor | Class::LocalAccessor => {
                self.accessor_method(object, method, explicit, span)
            }
            Class::Queue => self.queue_method(object, method, explicit, operands, site),
            Class::Handler => self.handler_method(object, method, explicit, operands, site),
            Class::Event => self.event_method(object, method, operands, span),
            Class::Range | Class::Id | Class::NdRange => {
                self.index_method(object, method, operands, span)
            }
            Class::Item
            | Class::NdItem
            | Class::Group
            | Class::HierarchicalItem
            | Class::SubGroup => self.work_item_method(class, object, method, operands, site),
            Class::MultiPtr | Class::Annotated | Class::SharedPointer | Class::UniquePointer => {
                self.pointer_method(object, method, operands, span)
            }
            Class::UsmAllocator => self.allocator_method(object, method, operands, span),
            Class::AtomicRef => self.atomic_method(object, method, operands, span),
            Class::Vector | Class::Array | Class::Span | Class::InitializerList => {
                self.container_method(class, object, method, operands, span)
            }
            Class::Vec | Class::Marray | Class::Complex | Class::Number(_) | Class::ExactWidth => {
                self.value_method(object, method, explicit, operands, span)
            }
            Class::Function if method == "operator()" => {
                Some(self.cpp.call_object(object, operands, site))
            }
            Class::IntegralConstant => Some(Operand::value(
                self.types().type_argument(object.ty, 0),
                self.cpp.number(object),
                span,
            )),
            _ => None,
        };
        result.unwrap_or_else(|| self.call_unmodelled(object, method, operands, span))
    }

    pub fn library_stand_in(
        &mut self,
        class: Class,
        ty: Type,
        from_caller: bool,
        span: Span,
    ) -> Value {
        match class {
            Class::Range | Class::Id => self
                .unknown_index(self.dimensions_of(ty).unwrap_or(0))
                .map_or(Value::Unknown, Value::Index),
            Class::NdRange => {
                self.construct_nd_range(ty, &[Operand::unknown(span), Operand::unknown(span)])
            }
            Class::Property => self.constant_of_type(ty),
            _ if self.command.is_some() => Value::Unknown,
            Class::Buffer => self.unknown_buffer(ty, from_caller, span),
            Class::Queue if from_caller => self.add_queue(Queue {
                in_order: None,
                is_default: false,
                context: None,
                is_global: false,
                external: true,
            }),
            Class::Handler => Value::Handler(self.unknown_group()),
            _ => Value::Unknown,
        }
    }

    /// None where the built-in operator applies.
    pub fn library_operator(
        &mut self,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
        span: Span,
    ) -> Option<Operand> {
        if let (Some(Class::OutputStream | Class::Stream), BinaryOperator::ShiftLeft) =
            (self.types().library_class(left.ty), operator)
        {
            self.taint(Constness::RunTime);
            self.print(right);
            return Some(left.clone());
        }
        (Concrete::of(self.cpp).and_then(|mut it| it.operator(operator, left, right, span)))
            .or_else(|| self.index_operator(operator, left, right, span))
    }

    pub fn library_subscript(
        &mut self,
        object: &Operand,
        index: &Operand,
        span: Span,
    ) -> Option<Operand> {
        match self.types().library_class(object.ty) {
            Some(Class::Accessor | Class::HostAccessor | Class::LocalAccessor) => {
                Some(self.subscript_accessor(object, index, span))
            }
            Some(Class::Range | Class::Id | Class::Item | Class::Group) => {
                Some(self.subscript_index(object, index, span))
            }
            Some(Class::Vec | Class::Marray | Class::ExactWidth) => {
                let index = self.cpp.integer(index).value();
                Some(self.lane(object, index, self.types().element(object.ty), span))
            }
            Some(Class::HostOnly | Class::Inert | Class::Reducer) => {
                let (method, operands) = ("operator[]", std::slice::from_ref(index));
                (Concrete::of(self.cpp)
                    .and_then(|mut it| it.method(object, method, operands, span)))
                .or_else(|| Some(self.call_unmodelled(object, method, operands, span)))
            }
            _ => None,
        }
    }

    /// The receiver for a method that the program's class inherits from a library class. Also for a
    /// method that only a queue or handler has, called on an object of unknown type.
    pub fn library_receiver(
        &mut self,
        object: &Operand,
        name: Symbol,
        operands: &[Operand],
    ) -> Option<Operand> {
        if let Some(body) = self.sema().body_of(object.ty) {
            let base = *body
                .bases
                .iter()
                .find(|&&base| self.types().library_class(base).is_some())?;
            let whole = self.machine().materialize(object);
            let position = body.bases.iter().position(|&other| other == base)?;
            return Some(Operand::place(
                base,
                self.machine()
                    .part(&whole, object.ty, position, object.span),
                object.span,
            ));
        }
        let takes_lambda = operands
            .last()
            .is_some_and(|last| self.parameter_count(last.ty).is_some());
        let path = match name.as_str() {
            _ if !object.ty.is_unknown() || !takes_lambda || self.command.is_some() => return None,
            "submit" if operands.len() == 1 && self.parameter_count(operands[0].ty) == Some(1) => {
                "sycl::queue"
            }
            "parallel_for" if operands.len() > 1 => "sycl::queue",
            "single_task" => "sycl::queue",
            _ => return None,
        };
        self.machine().escape_operand(object);
        Some(Operand::value(
            self.sema().library(path, &[]),
            Value::Empty,
            object.span,
        ))
    }
}
