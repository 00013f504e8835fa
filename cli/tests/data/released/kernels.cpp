#include <sycl/sycl.hpp>
#include <vector>
#include <settings.hpp>
#include <library.hpp>

#if FROM_INCLUDE && FROM_SYSTEM && FORCED && LISTED && TILE == 16 && !defined(GONE) && __cplusplus > 201703L
int main() {
  std::vector<int> data(1024);
  sycl::queue q;
  sycl::buffer<float> größe{TILE};
  {
    sycl::buffer buf{data};
    q.submit([&](sycl::handler &h) {
      sycl::accessor out{buf, h, /* all of it */ sycl::write_only};
      h.parallel_for<class Fill>(sycl::range<1>{1024}, [=](sycl::id<1> i) { out[i] = 1; });
    });
  }
  float *shared = sycl::malloc_shared<float>(1, q);
  float scale = data[0];
  q.single_task<class Scale>([=] { *shared = scale; }).wait();
  Unknown unknown;
  q.single_task([=] { *shared = unknown.value; }).wait();
  return data[0];
}
#endif
