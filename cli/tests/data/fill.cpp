#include <sycl/sycl.hpp>
#include <vector>
class Fill;
int main() {
  std::vector<int> data(1024);
  sycl::queue q;
  {
    sycl::buffer buf{data};
    q.submit([&](sycl::handler &h) {
      sycl::accessor out{buf, h, sycl::write_only};
      h.parallel_for<Fill>(sycl::range<1>{1024}, [=](sycl::id<1> i) { out[i] = 1; });
    });
  }
  return data[0] != 1;
}
