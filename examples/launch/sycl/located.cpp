// Kernels with a buffer_location, which the OpenCL CPU device can't run. Their
// declarations are compared with the compiler's SPIR-V instead.
#include <sycl/ext/intel/fpga_extensions.hpp>
#include <sycl/sycl.hpp>

namespace intel = sycl::ext::intel;
namespace oneapi = sycl::ext::oneapi;

void add(sycl::queue &queue, sycl::buffer<float> &a, sycl::buffer<float> &b,
         sycl::buffer<float, 3> &c, float bias) {
  queue.submit([&](sycl::handler &h) {
    sycl::accessor near{a, h, sycl::read_only,
                        oneapi::accessor_property_list{intel::buffer_location<0>}};
    sycl::accessor far{b, h, sycl::read_write,
                       oneapi::accessor_property_list{intel::buffer_location<2>, oneapi::no_alias}};
    sycl::accessor anywhere{c, h, sycl::read_only};
    h.single_task<class Add>([=] {
      float sum = near[0] + bias;
      far[0] = sum + anywhere[0][0][0];
    });
  });
}

namespace fpga = intel::experimental;
using oneapi::experimental::properties;

using Bus = decltype(properties{fpga::buffer_location<3>, oneapi::experimental::alignment<16>,
                                fpga::awidth<32>, fpga::dwidth<64>, fpga::latency<0>,
                                fpga::maxburst<4>, fpga::read_write_mode_write,
                                fpga::wait_request_requested, fpga::stable, fpga::conduit});
using Unaliased = decltype(properties{oneapi::experimental::unaliased});
using Register = decltype(properties{fpga::register_map});

struct Annotated {
  oneapi::experimental::annotated_arg<int *, Bus> out;
  oneapi::experimental::annotated_ptr<int, Unaliased> in;
  oneapi::experimental::annotated_arg<int, Register> bias;

  void operator()() const { out[0] = in[0] + bias; }
};

void annotate(sycl::queue &queue, Annotated kernel) { queue.single_task(kernel); }
