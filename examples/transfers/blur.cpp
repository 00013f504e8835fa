// Blurs an image, and finds its edges. Two of its copies are needless.
#include <sycl/sycl.hpp>
#include <vector>
using namespace sycl;

int main() {
  constexpr size_t n = 1000 * 1000;
  std::vector<float> pixels(n, 0.5f), scratch(n), taps(3, 1.0f / 3);
  std::vector<char> mask(n);
  queue q;
  {
    buffer image{pixels}, weights{taps}, smooth{scratch};
    buffer edges{mask};
    q.submit([&](handler &h) {
      accessor in{image, h, read_only};
      accessor w{weights, h, read_only};
      accessor out{smooth, h, write_only};
      h.parallel_for<class Blur>(n, [=](size_t i) {
        float left = in[(i + n - 1) % n], right = in[(i + 1) % n];
        out[i] = w[0] * left + w[1] * in[i] + w[2] * right;
      });
    });
    q.submit([&](handler &h) {
      accessor in{smooth, h, read_only};
      accessor out{edges, h, write_only, no_init};
      h.parallel_for<class Edges>(n, [=](size_t i) {
        out[i] = fabs(in[i] - in[(i + 1) % n]) > 0.1f;
      });
    });
  }
  return mask[0];
}
