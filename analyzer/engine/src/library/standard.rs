//! The names of the C and C++ standard libraries, on x86-64 Linux.

use syclcheck_front::syntax::ast::{Builtin as B, MEMBER_POINTER};

use super::effects::{Returns as R, takes};
use super::items::Kind::{self, *};
use super::items::{
    Allocator, Class as C, Function as F, Output, Row, by_reference, described, summarized,
};

const CONCEPTS: &str = "same_as integral signed_integral unsigned_integral floating_point \
    derived_from convertible_to constructible_from default_initializable invocable \
    regular_invocable predicate destructible move_constructible copy_constructible movable \
    copyable semiregular regular equality_comparable totally_ordered input_or_output_iterator \
    input_iterator forward_iterator bidirectional_iterator random_access_iterator";

/// Whether a trait of this name is a value by itself.
pub fn is_concept(name: &str) -> bool {
    !name.starts_with("is_") && CONCEPTS.split(' ').any(|it| it == name)
}

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("", Namespace, "std"),
    ("std", Namespace, "chrono pmr"),
    ("", Scalar(B::SignedChar), "int8_t int_least8_t int_fast8_t cl_char"),
    ("", Scalar(B::UnsignedChar), "uint8_t uint_least8_t uint_fast8_t u_char u_int8_t cl_uchar"),
    ("", Scalar(B::Short), "int16_t int_least16_t cl_short"),
    ("", Scalar(B::UnsignedShort), "uint16_t uint_least16_t ushort u_short u_int16_t cl_ushort"),
    ("", Scalar(B::Int), "int32_t int_least32_t cl_int"),
    ("", Scalar(B::UnsignedInt), "uint32_t uint_least32_t uint u_int u_int32_t cl_uint"),
    ("", Scalar(B::Long), "int64_t int_least64_t int_fast16_t int_fast32_t int_fast64_t intmax_t \
        intptr_t ptrdiff_t ssize_t off_t time_t clock_t cl_long"),
    ("", Scalar(B::UnsignedLong), "size_t uint64_t uint_least64_t uint_fast16_t uint_fast32_t \
        uint_fast64_t uintmax_t uintptr_t ulong u_long u_int64_t cl_ulong"),
    ("", Scalar(B::Float), "float_t cl_float"),
    ("", Scalar(B::Double), "double_t cl_double"),
    ("std", Class(C::Number(1)), "byte"),
    ("", Class(C::Inert), "__m64 __m128 __m128i __m128d __m128h __m128bh __m256 __m256i __m256d \
        __m256h __m256bh __m512 __m512i __m512d __m512h __m512bh"),

    ("std", Class(C::Vector), "vector"),
    ("std", Class(C::Array), "array"),
    ("std", Class(C::Span), "span"),
    ("std", Class(C::InitializerList), "initializer_list"),
    ("std", Class(C::SharedPointer), "shared_ptr"),
    ("std", Class(C::UniquePointer), "unique_ptr"),
    ("std", Class(C::Pair), "pair"),
    ("std", Class(C::Tuple), "tuple"),
    ("std", Class(C::Function), "function"),
    ("std", Class(C::Complex), "complex"),
    ("std", Class(C::IntegralConstant), "integral_constant"),
    ("std", Class(C::IntegerSequence), "integer_sequence"),
    ("std", Class(C::NumericLimits), "numeric_limits"),
    ("std", Class(C::OutputStream), "ostream ofstream ostringstream"),
    ("std", Object("std::ostream"), "cout cerr clog"),
    ("std", Class(C::Empty), "plus minus multiplies divides modulus negate bit_and bit_or \
        bit_xor logical_and logical_or less less_equal greater greater_equal equal_to \
        not_equal_to allocator default_delete"),
    ("std", Class(C::HostOnly), "string runtime_error logic_error invalid_argument out_of_range \
        exception random_device wstring"),
    ("std", Class(C::Inert), "string_view ios_base mt19937 mt19937_64 minstd_rand \
        default_random_engine ranlux48 uniform_int_distribution uniform_real_distribution \
        normal_distribution bernoulli_distribution bitset"),
    ("std", Object("std::ios_base"), "endl flush fixed scientific hex dec left right boolalpha"),
    ("std", Class(C::Opaque), "mutex map unordered_map set unordered_set list deque optional variant \
        thread future weak_ptr valarray ifstream fstream istream istringstream stringstream \
        multimap multiset unordered_multimap unordered_multiset forward_list \
        enable_shared_from_this atomic reference_wrapper"),
    ("std", Class(C::Opaque), "stack queue priority_queue any type_index type_info jthread \
        promise shared_future recursive_mutex shared_mutex condition_variable reverse_iterator \
        move_iterator lock_guard unique_lock scoped_lock"),
    ("std::pmr", Class(C::Opaque), "memory_resource polymorphic_allocator"),
    ("std::pmr", Trait, "vector"),
    ("std", Class(C::Empty), "ratio"),
    ("std", Class(C::Marker), "identity monostate input_iterator_tag output_iterator_tag \
        forward_iterator_tag bidirectional_iterator_tag random_access_iterator_tag"),
    ("", Class(C::Opaque), "option"),
    ("std", Object("std::istream"), "cin"),
    ("std::chrono", Class(C::Inert), "duration time_point steady_clock system_clock \
        high_resolution_clock seconds milliseconds microseconds nanoseconds"),

    ("std", Trait, "is_same is_void is_integral is_floating_point is_arithmetic is_signed \
        is_unsigned is_pointer is_array is_enum is_class is_const is_reference \
        is_lvalue_reference is_rvalue_reference is_scalar is_fundamental is_base_of \
        is_convertible is_invocable is_trivially_copyable conjunction disjunction negation \
        tuple_size alignment_of extent rank conditional enable_if decay remove_const \
        remove_volatile remove_cv remove_reference remove_cvref remove_pointer remove_extent \
        remove_all_extents add_const add_pointer add_lvalue_reference make_signed make_unsigned \
        common_type underlying_type tuple_element type_identity invoke_result void_t true_type \
        false_type bool_constant index_sequence make_index_sequence make_integer_sequence \
        index_sequence_for iterator_traits is_union is_function is_null_pointer is_volatile \
        is_object is_empty is_constructible is_default_constructible is_copy_constructible \
        result_of add_rvalue_reference add_volatile add_cv is_move_constructible is_polymorphic \
        allocator_traits is_trivial is_pod is_standard_layout is_destructible \
        is_trivially_destructible is_trivially_default_constructible \
        is_trivially_copy_constructible is_assignable is_copy_assignable is_move_assignable \
        is_nothrow_move_constructible is_nothrow_copy_constructible is_compound is_member_pointer \
        is_member_function_pointer is_invocable_r variant_size variant_alternative"),
    ("std", Trait, "is_trivially_constructible is_trivially_move_constructible \
        is_trivially_copy_assignable is_trivially_move_assignable is_nothrow_constructible \
        is_nothrow_default_constructible is_nothrow_copy_assignable is_nothrow_move_assignable \
        is_nothrow_destructible is_aggregate is_abstract is_final is_bounded_array \
        is_unbounded_array is_member_object_pointer iter_value iter_difference iter_reference \
        unwrap_reference unwrap_ref_decay pointer_traits"),
    ("sycl", Trait, "has_known_identity known_identity is_device_copyable"),
    ("", Class(C::Opaque), MEMBER_POINTER),
    ("", Trait, "nullptr_t __type_pack_element __make_integer_seq"),
    ("", Class(C::ExactWidth), "_BitInt"),
    ("std", Trait, CONCEPTS),

    ("std", Function(F::Minimum), "min"),
    ("std", Function(F::Maximum), "max"),
    ("std", Function(F::Move), "move"),
    ("std", Function(F::Forward), "forward"),
    ("std", Function(F::AddressOf), "addressof"),
    ("std", Function(F::Declval), "declval"),
    ("std", Function(F::Swap), "swap"),
    ("std", Function(F::Get), "get"),
    ("std", Function(F::MakeTuple), "make_tuple make_pair"),
    ("std", Function(F::Tie), "tie forward_as_tuple"),
    ("std", Function(F::JoinTuples), "tuple_cat"),
    ("std", Function(F::AsConst), "as_const"),
    ("std", Function(F::Apply), "apply"),
    ("std", Function(F::Invoke), "invoke"),
    ("std", Function(F::MakeSmartPointer), "make_shared make_unique"),
    ("std", Function(F::MemberCall), "begin end cbegin cend size data empty"),
    ("std", Function(F::Advance), "next prev"),
    ("std", Function(F::Distance), "distance"),
    ("std", Function(F::Algorithm("read end | read end initial | read end initial call")),
        "accumulate reduce"),
    ("std", Function(F::Algorithm("read end second initial | read end second initial call call")),
        "inner_product"),
    ("std", Function(F::Algorithm("read end value")), "count"),
    ("std", Function(F::Algorithm("read end call")), "count_if"),
    ("std", Function(F::Algorithm("test end call")), "all_of any_of none_of"),
    ("std", Function(F::Algorithm("test end | test end call")), "is_sorted"),
    ("std", Function(F::Algorithm("test end second | test end second end | test end second call \
        | test end second end call")), "equal"),
    ("std", Function(F::Algorithm("write end value")), "fill iota"),
    ("std", Function(F::Algorithm("write count value")), "fill_n"),
    ("std", Function(F::Algorithm("write end call")), "generate"),
    ("std", Function(F::Algorithm("write count call")), "generate_n"),
    ("std", Function(F::Algorithm("change end | change end call")), "sort stable_sort reverse \
        shuffle random_shuffle for_each"),
    ("std", Function(F::Algorithm("read end out")), "copy reverse_copy"),
    ("std", Function(F::Algorithm("read count out")), "copy_n"),
    ("std", Function(F::Algorithm("read end out call | read end second out call")), "transform"),
    ("std", Function(F::Algorithm("read end out | read end out call | read end out call value")),
        "partial_sum inclusive_scan"),
    ("std", Function(F::Algorithm("read end out value | read end out value call")),
        "exclusive_scan"),
    ("std", described("keep...", R::Opaque), "find find_if find_if_not min_element max_element \
        minmax_element lower_bound upper_bound binary_search equal_range mismatch unique remove \
        remove_if replace replace_if partition stable_partition nth_element partial_sort rotate \
        copy_if unique_copy remove_copy remove_copy_if copy_backward swap_ranges merge \
        adjacent_difference transform_reduce transform_inclusive_scan transform_exclusive_scan \
        lexicographical_compare is_permutation next_permutation"),
    ("std", Function(F::Abort), "terminate"),
    ("std", Function(F::Throw), "rethrow_exception"),
    ("std", by_reference("keep keep keep", R::Like(0)), "clamp"),
    ("std", by_reference("value...", R::Unknown), "conj real imag norm arg polar"),
    ("std", by_reference("keep", R::Unknown), "bit_cast"),
    ("std", described("value", R::Unknown), "to_string setw setprecision setfill"),
    ("std", parses(B::Int), "stoi"),
    ("std", parses(B::Long), "stol"),
    ("std", parses(B::LongLong), "stoll"),
    ("std", parses(B::UnsignedLong), "stoul"),
    ("std", parses(B::UnsignedLongLong), "stoull"),
    ("std", parses(B::Float), "stof"),
    ("std", parses(B::Double), "stod"),
    ("std", described("value...", R::Floating), MATH),
    ("std::chrono", described("value", R::Unknown), "duration_cast"),

    ("", Function(F::Allocate(Allocator::of(None))), "malloc valloc alloca"),
    ("", Function(F::Allocate(Allocator::of(None).aligned())), "aligned_alloc"),
    ("", Function(F::AllocateZeroed), "calloc"),
    ("", Function(F::Allocate(Allocator::of(None).aligned())), "memalign"),
    ("", Function(F::AllocateInto), "posix_memalign"),
    ("", summarized(&[["bytes value", "heap-memory", "nothing"]]), "_mm_malloc _aligned_malloc"),
    ("", summarized(&[["keep bytes", "heap-memory+filled", "nothing"]]), "realloc"),
    ("", Function(F::Free), "free _mm_free _aligned_free"),
    ("", Function(F::CopyBytes), "memcpy memmove"),
    ("", Function(F::SetBytes), "memset"),
    ("", Function(F::Exit), "exit quick_exit _Exit _exit"),
    ("", Function(F::Abort), "abort __builtin_trap __builtin_unreachable"),
    ("", Function(F::Assert), "assert __builtin_assume"),
    ("", Function(F::Forward), "__builtin_expect"),
    ("", described("value...", R::Scalar(B::Void)), "__builtin_prefetch"),
    ("", described("value", R::Scalar(B::Int)), "__builtin_popcount __builtin_popcountl \
        __builtin_popcountll __builtin_clz __builtin_clzl __builtin_clzll __builtin_ctz \
        __builtin_ctzl __builtin_ctzll __builtin_ffs __builtin_ffsll"),
    ("", Function(F::Print(Output::Nothing)), "printf"),
    ("", Function(F::Print(Output::File)), "fprintf"),
    ("", Function(F::Print(Output::Text(0))), "sprintf"),
    ("", Function(F::Print(Output::Text(1))), "snprintf"),
    ("", described("value", R::Promoted), "abs"),
    ("", described("value", R::Scalar(B::Long)), "labs lround"),
    ("", described("value", R::Scalar(B::LongLong)), "llabs"),
    // Whether the `float` overloads are global depends on the headers included.
    ("", described("value...", R::Unknown), MATH),
    ("", described("value...", R::Scalar(B::Float)), "acosf asinf atanf atan2f ceilf cosf expf \
        fabsf floorf fmaxf fminf fmodf logf log2f log10f powf roundf sinf sqrtf tanf tanhf"),
    ("", described("value write", R::Unknown), "frexp modf"),
    ("", described("value?", R::Scalar(B::Int)), "putchar fflush fclose rand toupper tolower \
        isdigit usleep"),
    ("", described("", R::Scalar(B::Long)), "clock random"),
    ("", described("", R::Scalar(B::Double)), "drand48"),
    ("", described("value", R::Unknown), "srand srand48 sleep isnan isinf isfinite"),
    ("", described("read", R::Scalar(B::Int)), "puts atoi"),
    ("", described("read", R::Scalar(B::Long)), "atol"),
    ("", described("read", R::Scalar(B::LongLong)), "atoll"),
    ("", described("read", R::Scalar(B::UnsignedLong)), "strlen"),
    ("", described("read", R::Scalar(B::Double)), "atof"),
    ("", described("read read?", R::Unknown), "getenv fopen perror"),
    ("", described("read read value?", R::Scalar(B::Int)), "strcmp strncmp memcmp \
        strcasecmp strncasecmp"),
    ("", described("value value value", R::Scalar(B::Int)), "fseek"),
    ("", described("value", R::Scalar(B::Long)), "ftell"),
    ("", described("value", R::Scalar(B::Int)), "feof ferror fgetc"),
    ("", described("read value", R::Scalar(B::Int)), "fputs"),
    ("", described("value value", R::Scalar(B::Int)), "fputc"),
    ("", described("keep read", R::Unknown), "strchr strrchr strstr"),
    ("", described("read value value value", R::Scalar(B::UnsignedLong)), "fwrite"),
    ("", described("write value value value", R::Scalar(B::UnsignedLong)), "fread"),
    // The second argument is set to a pointer into the first.
    ("", described("keep write value", R::Scalar(B::Long)), "strtol"),
    ("", described("keep write value", R::Scalar(B::LongLong)), "strtoll"),
    ("", described("keep write value", R::Scalar(B::UnsignedLong)), "strtoul"),
    ("", described("keep write value", R::Scalar(B::UnsignedLongLong)), "strtoull"),
    ("", described("keep write", R::Scalar(B::Float)), "strtof"),
    ("", described("keep write", R::Scalar(B::Double)), "strtod"),
    ("", described("write", R::Scalar(B::Long)), "time"),
    ("", described("write write", R::Scalar(B::Int)), "gettimeofday"),
    ("", described("value write", R::Scalar(B::Int)), "clock_gettime"),
    ("", described("read write...", R::Scalar(B::Int)), "scanf"),
    ("", described("read read write...", R::Scalar(B::Int)), "fscanf sscanf"),
    ("", described("write read value?", R::First), "strcpy strncpy strcat"),
    ("", described("keep value value", R::Unknown), "fgets"),
];

/// `stoi` and its kin, which also tell how much of the text they used.
const fn parses(result: B) -> Kind {
    Function(F::Described(
        takes("read write? value?", R::Scalar(result)).throwing(),
    ))
}

pub const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot lgamma log log2 log10 log1p \
    nextafter pow remainder rint round sin sinh sqrt tan tanh tgamma trunc";
