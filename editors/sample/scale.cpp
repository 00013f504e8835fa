#include <sycl/sycl.hpp>
#include <vector>

class Scale;

int main() {
  std::vector<float> x(1'000'000, 1.0f), y(1'000'000);
  sycl::queue q;
  {
    sycl::buffer xs{x};
    sycl::buffer ys{y};
    q.submit([&](sycl::handler &h) {
      sycl::accessor in{xs, h, sycl::read_only};
      sycl::accessor out{ys, h, sycl::write_only};
      h.parallel_for<Scale>(ys.get_range(),
                            [=](sycl::id<1> i) { out[i] = 2 * in[i]; });
    });
  }
  return y[0] != 2;
}
