// Doubles some numbers on the device. It has two faults that no compiler reports.
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <iostream>
#include <vector>

int main(int argc, char **argv) {
  if (argc < 2) return 1;
  const size_t n = std::atoi(argv[1]);
  std::vector<float> values(n, 1.0f);
  sycl::queue q{sycl::property::queue::in_order{}};
  float *data = sycl::malloc_device<float>(n, q);
  q.memcpy(data, values.data(), n * sizeof(float));
  q.parallel_for(sycl::nd_range<1>{(n + 63) / 64 * 64, 64}, [=](sycl::nd_item<1> item) {
    data[item.get_global_id(0)] *= 2;
  });
  q.memcpy(values.data(), data, n * sizeof(float));
  std::cout << values[0] << '\n';
  q.wait();
  sycl::free(data, q);
}
