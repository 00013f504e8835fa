#include <sycl/sycl.hpp>
#include <vector>

int main() {
  constexpr size_t n = 1024;
  std::vector<float> a(n, 1.0f), b(n, 2.0f), sum(n);
  sycl::queue q;
  {
    sycl::buffer a_buf{a};
    sycl::buffer b_buf{b};
    sycl::buffer sum_buf{sum};
    q.submit([&](sycl::handler &h) {
      sycl::accessor x{a_buf, h, sycl::read_only};
      sycl::accessor y{b_buf, h, sycl::read_only};
      sycl::accessor out{sum_buf, h, sycl::write_only};
      h.parallel_for(sycl::range<1>{n}, [=](sycl::id<1> i) { out[i] = x[i] + y[i]; });
    });
  }
  return sum[0] != 3.0f;
}
