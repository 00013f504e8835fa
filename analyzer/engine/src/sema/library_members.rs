//! The library classes whose members are all known, so that a program can test for any other.

use crate::library::Item;

const CONTAINER: &str = "value_type size_type difference_type reference const_reference pointer \
    const_pointer iterator const_iterator reverse_iterator const_reverse_iterator at front back \
    data begin cbegin end cend rbegin crbegin rend crend empty size max_size swap";

const TEXT: &str = "basic_string basic_string_view traits_type allocator_type npos assign \
    assign_range get_allocator c_str length reserve capacity shrink_to_fit clear insert \
    insert_range erase push_back pop_back append append_range replace replace_with_range copy \
    resize resize_and_overwrite find rfind find_first_of find_first_not_of find_last_of \
    find_last_not_of compare starts_with ends_with contains substr subview remove_prefix \
    remove_suffix";

const SMART_POINTER: &str = "element_type reset swap get";

const ASSOCIATIVE: &str = "key_type value_type size_type difference_type reference const_reference \
    pointer const_pointer iterator const_iterator reverse_iterator const_reverse_iterator \
    local_iterator const_local_iterator allocator_type node_type insert_return_type key_compare \
    value_compare hasher key_equal get_allocator begin cbegin end cend rbegin crbegin rend crend \
    empty size max_size clear insert insert_range emplace emplace_hint erase swap extract merge \
    count find contains equal_range lower_bound upper_bound key_comp value_comp bucket \
    bucket_count bucket_size max_bucket_count load_factor max_load_factor rehash reserve \
    hash_function key_eq";

const ACCESSOR: &str = "value_type reference const_reference accessor_ptr iterator const_iterator \
    reverse_iterator const_reverse_iterator difference_type size_type begin cbegin end cend rbegin \
    crbegin rend crend swap byte_size size max_size empty get_size get_count get_range \
    get_pointer get_multi_ptr has_property get_property";

const WORK_GROUPS: &str = "dimensions get_global_range get_local_range get_group_range get_offset";

/// Whether no version of the library gives the class a member of this name.
pub(super) fn surely_lacks(class: &Item, name: &str) -> bool {
    let (common, own) = match (class.namespace, class.name) {
        ("std", "complex") => ("", "value_type real imag"),
        ("std", "pair") => ("", "first_type second_type first second swap"),
        ("std", "tuple") => ("", "swap"),
        ("std", "array") => (CONTAINER, "fill"),
        ("std", "initializer_list") => (CONTAINER, ""),
        ("std", "vector") => (
            CONTAINER,
            "allocator_type assign assign_range get_allocator reserve capacity shrink_to_fit clear \
             insert insert_range emplace erase push_back emplace_back append_range pop_back resize \
             flip",
        ),
        ("std", "string" | "wstring" | "string_view") => (CONTAINER, TEXT),
        ("std", "optional") => (
            CONTAINER,
            "has_value value value_or and_then transform or_else reset emplace",
        ),
        ("std", "unique_ptr") => (SMART_POINTER, "pointer deleter_type release get_deleter"),
        ("std", "shared_ptr") => (
            SMART_POINTER,
            "weak_type use_count unique owner_before owner_hash owner_equal",
        ),
        ("std", "enable_shared_from_this") => ("", "shared_from_this weak_from_this"),
        ("std", "integral_constant") => ("", "value value_type type"),
        ("std", "integer_sequence") => ("", "value_type size"),
        ("std", "allocator") => (
            "",
            "value_type size_type difference_type pointer const_pointer reference const_reference \
             rebind propagate_on_container_move_assignment is_always_equal address allocate \
             allocate_at_least deallocate max_size construct destroy",
        ),
        ("std", "map" | "unordered_map") => {
            (ASSOCIATIVE, "mapped_type at insert_or_assign try_emplace")
        }
        ("std", "set" | "unordered_set") => (ASSOCIATIVE, ""),
        ("sycl", _) if name.starts_with("ext_") => return false,
        ("sycl", "half") => ("", ""),
        ("sycl", "range") => ("", "dimensions get size"),
        ("sycl", "id") => ("", "dimensions get"),
        ("sycl", "item") => ("", "dimensions get_id get_range get_offset get_linear_id"),
        ("sycl", "nd_range") => (WORK_GROUPS, ""),
        ("sycl", "nd_item") => (
            WORK_GROUPS,
            "get_global_id get_global_linear_id get_local_id get_local_linear_id get_group \
             get_sub_group get_group_linear_id get_nd_range barrier mem_fence \
             async_work_group_copy wait_for",
        ),
        ("sycl", "accessor" | "host_accessor") => (ACCESSOR, "get_offset is_placeholder"),
        ("sycl", "local_accessor") => (ACCESSOR, ""),
        ("sycl", "buffer") => (
            "",
            "value_type reference const_reference allocator_type get_range byte_size size \
             get_count get_size get_allocator get_access get_host_access set_final_data \
             set_write_back is_sub_buffer reinterpret has_property get_property",
        ),
        // No member of a standard class starts with a capital.
        ("std", _) => return name.starts_with(|it: char| it.is_ascii_uppercase()),
        _ => return false,
    };
    let is_container = matches!(
        class.name,
        "array" | "vector" | "pair" | "tuple" | "complex"
    );
    if is_container && matches!(name, "operator" | "operator()" | "operator++") {
        return true;
    }
    let mut members = (common.split(' ').chain(own.split(' '))).chain([class.name]);
    name.starts_with(|it: char| it.is_ascii_alphabetic())
        && !name.starts_with("operator")
        && members.all(|it| it != name)
}
