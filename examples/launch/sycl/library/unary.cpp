#include "elementwise.hpp"
#include "operations.hpp"

// Chosen at run time, from a table.
void transform(sycl::queue &queue, int operation, float *data, size_t count) {
  using Launcher = void (*)(sycl::queue &, float *, size_t);
  static const Launcher launchers[] = {map<float, math::negate<float>>,
                                       map<float, math::square<float>>};
  launchers[operation](queue, data, count);
}

void square(sycl::queue &queue, int *data, size_t count) {
  map<int, math::square<int>>(queue, data, count);
}
