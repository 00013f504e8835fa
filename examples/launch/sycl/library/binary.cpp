#include "elementwise.hpp"
#include "operations.hpp"

template <typename T> struct Vector {
  sycl::queue &queue;
  T *data;
  size_t count;

  void add(const T *other) { zip<T, math::add<T>>(queue, data, other, count); }
  void multiply(const T *other) { zip<T, math::multiply<T>>(queue, data, other, count); }

  // The compiler folds `scalar`, so its binding has no field for it.
  void damp() {
    const T scalar = 0.4;
    queue.parallel_for(count, [=, data = data](sycl::id<1> i) { data[i] *= scalar; });
  }
};

template struct Vector<float>;
template struct Vector<double>;
