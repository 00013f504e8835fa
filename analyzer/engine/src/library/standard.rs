//! The names of the C and C++ standard libraries, on x86-64 Linux.

use syclcheck_front::syntax::ast::Builtin as B;

use super::items::Kind::*;
use super::items::{Algorithm as A, Class as C, Function as F, Returns as R, Row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("", Namespace, "std"),
    ("std", Namespace, "chrono"),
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
        not_equal_to allocator"),
    ("std", Class(C::HostOnly), "string runtime_error logic_error invalid_argument out_of_range \
        exception random_device"),
    ("std", Class(C::Inert), "string_view ios_base mt19937 mt19937_64 minstd_rand \
        default_random_engine ranlux48 uniform_int_distribution uniform_real_distribution \
        normal_distribution bernoulli_distribution bitset mutex"),
    ("std", Object("std::ios_base"), "endl flush fixed scientific hex dec left right boolalpha"),
    ("std", Class(C::Opaque), "map unordered_map set unordered_set list deque optional variant \
        thread future weak_ptr valarray ifstream fstream istream istringstream stringstream"),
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
        index_sequence_for iterator_traits"),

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
    ("std", Function(F::Apply), "apply"),
    ("std", Function(F::Invoke), "invoke"),
    ("std", Function(F::MakeSmartPointer), "make_shared make_unique"),
    ("std", Function(F::MemberCall), "begin end cbegin cend size data empty"),
    ("std", Function(F::Advance), "next prev"),
    ("std", Function(F::Distance), "distance"),
    ("std", Function(F::Algorithm(A::Scan)), "accumulate reduce all_of any_of none_of count \
        count_if equal inner_product is_sorted"),
    ("std", Function(F::Algorithm(A::Fill)), "fill fill_n iota generate generate_n"),
    ("std", Function(F::Algorithm(A::Permute)), "sort stable_sort reverse shuffle random_shuffle \
        for_each"),
    ("std", Function(F::Algorithm(A::Copy)), "copy copy_n transform partial_sum inclusive_scan \
        exclusive_scan reverse_copy"),
    ("std", Function(F::Abort), "terminate rethrow_exception"),
    ("std", Function(F::PureByReference(R::Like(0))), "clamp"),
    ("std", Function(F::PureByReference(R::Unknown)), "conj real imag norm arg polar bit_cast"),
    ("std", Function(F::Pure(R::Unknown)), "to_string setw setprecision setfill"),
    ("std", Function(F::Pure(R::Scalar(B::Int))), "stoi"),
    ("std", Function(F::Pure(R::Scalar(B::Long))), "stol"),
    ("std", Function(F::Pure(R::Scalar(B::LongLong))), "stoll"),
    ("std", Function(F::Pure(R::Scalar(B::UnsignedLong))), "stoul"),
    ("std", Function(F::Pure(R::Scalar(B::UnsignedLongLong))), "stoull"),
    ("std", Function(F::Pure(R::Scalar(B::Float))), "stof"),
    ("std", Function(F::Pure(R::Scalar(B::Double))), "stod"),
    ("std", Function(F::Pure(R::Floating)), MATH),
    ("std::chrono", Function(F::Pure(R::Unknown)), "duration_cast"),

    ("", Function(F::Allocate(None)), "malloc aligned_alloc"),
    ("", Function(F::AllocateZeroed), "calloc"),
    ("", Function(F::Free), "free"),
    ("", Function(F::CopyBytes), "memcpy memmove"),
    ("", Function(F::SetBytes), "memset"),
    ("", Function(F::Exit), "exit quick_exit _Exit"),
    ("", Function(F::Abort), "abort __builtin_trap __builtin_unreachable"),
    ("", Function(F::Assert), "assert"),
    ("", Function(F::Pure(R::Promoted)), "abs"),
    ("", Function(F::Pure(R::Scalar(B::Long))), "labs"),
    ("", Function(F::Pure(R::Scalar(B::LongLong))), "llabs"),
    ("", Function(F::Forward), "__builtin_expect"),
    // Whether the `float` overloads are global depends on the headers included.
    ("", Function(F::Pure(R::Unknown)), MATH),
    ("", Function(F::Pure(R::Scalar(B::Float))), "acosf asinf atanf atan2f ceilf cosf expf fabsf \
        floorf fmaxf fminf fmodf logf log2f log10f powf roundf sinf sqrtf tanf tanhf strtof"),
    ("", Function(F::Pure(R::Scalar(B::Int))), "printf fprintf puts putchar fflush fclose atoi \
        rand strcmp strncmp memcmp toupper tolower isdigit usleep"),
    ("", Function(F::Pure(R::Scalar(B::Long))), "atol strtol time clock lround random"),
    ("", Function(F::Pure(R::Scalar(B::LongLong))), "atoll strtoll"),
    ("", Function(F::Pure(R::Scalar(B::UnsignedLong))), "strtoul strlen fwrite"),
    ("", Function(F::Pure(R::Scalar(B::UnsignedLongLong))), "strtoull"),
    ("", Function(F::Pure(R::Scalar(B::Double))), "atof strtod drand48"),
    ("", Function(F::Pure(R::Unknown)), "srand srand48 getenv fopen perror sleep isnan isinf \
        isfinite"),
    ("", Function(F::Touches), "scanf fscanf sscanf sprintf snprintf fread fgets strcpy strncpy \
        strcat gettimeofday clock_gettime frexp modf"),
];

const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot lgamma log log2 log10 log1p \
    nextafter pow remainder rint round sin sinh sqrt tan tanh tgamma trunc";
