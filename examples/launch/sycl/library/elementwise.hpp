// One launch for each shape of operation. Each function given to it makes another kernel.
#pragma once

#include <sycl/sycl.hpp>

template <typename T, T (*Operation)(T)> void map(sycl::queue &queue, T *data, size_t count) {
  queue.parallel_for(count, [=](sycl::id<1> i) { data[i] = Operation(data[i]); });
}

template <typename T, T (*Operation)(T, T)>
void zip(sycl::queue &queue, T *data, const T *other, size_t count) {
  queue.parallel_for(count, [=](sycl::id<1> i) { data[i] = Operation(data[i], other[i]); });
}
