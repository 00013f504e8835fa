#pragma once
#define NAME "half.hpp"
#include NAME
#if defined(A) || (1 << 3) / 2 % -3 > ~0u ? 'a' * 0x10 : !0b1 && __has_include(<sycl/sycl.hpp>)
#include_next <..\Fuzz\HALF.hpp>
#elif __has_cpp_attribute(nodiscard) + __has_builtin(x) - __SYCL_DEVICE_ONLY__
#error no
#elifndef B
#line 7 "other"
#else
#pragma pack(pop)
#endif
