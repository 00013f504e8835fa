// The operations that the library's kernels apply to each element.
#pragma once

namespace math {

template <typename T> T negate(T x) { return -x; }
template <typename T> T square(T x) { return x * x; }

template <typename T> T add(T a, T b) { return a + b; }
template <typename T> T multiply(T a, T b) { return a * b; }

} // namespace math
