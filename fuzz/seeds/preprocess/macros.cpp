#define STR(x) #x
#define CAT(a, b) a##b
#define LOG(format, ...) print(format __VA_OPT__(,) __VA_ARGS__, ##__VA_ARGS__, #__VA_ARGS__)
#define NAMED(rest...) f(rest) NAMED
#pragma push_macro("STR")
#undef STR
#pragma pop_macro("STR")
_Pragma("pack(push, 1)") LOG(STR("a\n" 'b'), CAT(1, e+3), CAT(,), NAMED(()))
__LINE__ __FILE__ __COUNTER__ u8R"x(raw)")x"_s L'\x41' 1'000ull <% %> and \u00e9 sp\
lit /* comment */
