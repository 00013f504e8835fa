// Kernels that the OpenCL CPU device can run. The host code here is never run:
// it only gives each kernel its captures.
#include <sycl/sycl.hpp>

#include <cstdint>

// A 2-D accessor with an offset.
void number_tile(sycl::queue &queue, sycl::buffer<int, 2> &grid,
                 sycl::range<2> extent, sycl::id<2> origin, int first) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor tile{grid, h, extent, origin, sycl::write_only};
    h.parallel_for<class NumberTile>(extent, [=](sycl::id<2> at) {
      tile[at] = first + static_cast<int>(at[0] * tile.get_range()[1] + at[1]);
    });
  });
}

// A local accessor.
void sum_groups(sycl::queue &queue, sycl::buffer<int> &input,
                sycl::buffer<int> &output, size_t group_size) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor in{input, h, sycl::read_only};
    sycl::accessor sums{output, h, sycl::write_only, sycl::no_init};
    sycl::local_accessor<int> scratch{group_size, h};
    sycl::nd_range<1> range{input.get_range(), group_size};
    h.parallel_for<class SumGroups>(range, [=](sycl::nd_item<1> item) {
      scratch[item.get_local_id(0)] = in[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      if (item.get_local_id(0) == 0) {
        int sum = 0;
        for (size_t i = 0; i < scratch.size(); ++i)
          sum += scratch[i];
        sums[item.get_group(0)] = sum;
      }
    });
  });
}

// A captured struct, with padding.
struct Polynomial {
  std::uint8_t terms;
  double coefficients[3];
};

void evaluate(sycl::queue &queue, sycl::buffer<double> &points, Polynomial polynomial) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor x{points, h};
    h.parallel_for<class Evaluate>(points.get_range(), [=](sycl::id<1> i) {
      double sum = 0;
      for (int term = polynomial.terms - 1; term >= 0; --term)
        sum = sum * x[i] + polynomial.coefficients[term];
      x[i] = sum;
    });
  });
}

// A functor, in two instantiations.
template <typename T> struct Axpy {
  T a;
  sycl::accessor<T, 1, sycl::access_mode::read> x;
  sycl::accessor<T, 1, sycl::access_mode::read_write> y;

  void operator()(sycl::id<1> i) const { y[i] += a * x[i]; }
};

template <typename T>
void axpy(sycl::queue &queue, T a, sycl::buffer<T> &x, sycl::buffer<T> &y) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor from{x, h, sycl::read_only};
    sycl::accessor to{y, h, sycl::read_write};
    h.parallel_for(y.get_range(), Axpy<T>{a, from, to});
  });
}

void axpy_both(sycl::queue &queue, sycl::buffer<float> &reals, sycl::buffer<int> &integers) {
  axpy(queue, 2.0f, reals, reals);
  axpy(queue, 2, integers, integers);
}

// A USM pointer, an array and scalars of each width. Two names are keywords in Rust.
enum class Unit : std::uint16_t { one = 1, thousand = 1000 };

void store(sycl::queue &queue, std::int64_t *out, bool match, std::int8_t type,
           Unit unit, std::uint64_t big) {
  int table[3] = {type, 0, 0};
  queue.single_task<class Store>([=] {
    out[0] = match ? 1 : 2;
    out[1] = type;
    out[2] = static_cast<std::int64_t>(unit);
    out[3] = static_cast<std::int64_t>(big);
    out[4] = table[0] + table[1] * table[2];
  });
}

// A struct that holds accessors is split, and its parts may share a name.
struct Scaled {
  sycl::accessor<int, 1, sycl::access_mode::read_write> data;
  int factor;
};

void mix(sycl::queue &queue, sycl::buffer<int> &a, sycl::buffer<int> &b, int factor) {
  queue.submit([&](sycl::handler &h) {
    Scaled left{sycl::accessor{a, h}, factor};
    Scaled right{sycl::accessor{b, h}, factor};
    h.parallel_for<class Mix>(a.get_range(), [=](sycl::id<1> i) {
      int scaled = left.data[i] * left.factor;
      left.data[i] = scaled + right.data[i] * right.factor;
    });
  });
}

// A stream, and a half, which is a class.
void greet(sycl::queue &queue, sycl::half weight) {
  queue.submit([&](sycl::handler &h) {
    sycl::stream log{1024, 64, h};
    h.single_task<class Greet>([=] { log << (weight > 1 ? 'y' : 'n'); });
  });
}

// A kernel_handler adds a parameter.
void specialize(sycl::queue &queue, int *out) {
  queue.submit([&](sycl::handler &h) {
    h.single_task<class Specialize>([=](sycl::kernel_handler) { *out = 42; });
  });
}

// A required work-group size, and an accessor that ignores its offset.
void rank(sycl::queue &queue, sycl::buffer<int, 2> &grid) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor cells{grid, h, sycl::write_only,
                         sycl::ext::oneapi::accessor_property_list{sycl::ext::oneapi::no_offset}};
    h.parallel_for<class Rank>(
        sycl::nd_range<2>{grid.get_range(), {2, 4}},
        [=](sycl::nd_item<2> item)
            [[sycl::reqd_work_group_size(2, 4), sycl::reqd_sub_group_size(4)]] {
              cells[item.get_global_id()] = item.get_local_linear_id();
            });
  });
}

// A struct that holds pointers, and a constant that the kernel reads from its argument.
struct Rows {
  int length;
  int *rows[3];
};

void scale_rows(sycl::queue &queue, Rows matrix) {
  const int factor = -3;
  queue.single_task<class ScaleRows>([=] {
    const int *volatile unfolded = &factor;
    for (int i = 0; i < matrix.length; ++i)
      matrix.rows[2][i] = *unfolded * matrix.rows[0][i];
  });
}

// An image with its sampler, and work-group memory.
class Sample;

void sample(sycl::queue &queue, sycl::image<1> &strip, sycl::sampler nearest, int *out) {
  queue.submit([&](sycl::handler &h) {
    auto pixels = strip.get_access<sycl::int4, sycl::access_mode::read>(h);
    sycl::ext::oneapi::experimental::work_group_memory<int[]> reds{2, h};
    h.parallel_for<Sample>(sycl::nd_range<1>{2, 2}, [=](sycl::nd_item<1> item) {
      int i = item.get_local_id(0);
      reds[i] = pixels.read(i, nearest).x();
      sycl::group_barrier(item.get_group());
      out[i] = reds[1 - i];
    });
  });
}
