// What the compiler sees of the generated programs and syclcheck doesn't: a header that is not found, and other files.
#pragma once
#include <algorithm>
#include <sycl/sycl.hpp>

#define UNREAD_FEATURE
#define UNREAD_VERSION 2
#define UNREAD_RUN(call) call
#define UNREAD_RUN_STEP unread_step()
#define UNREAD_ONCE for (bool unread_first = true; unread_first; unread_first = false)
#define UNREAD_FINISH() q.wait()
#define UNREAD_PROPERTIES sycl::property::queue::in_order{}
#define UNREAD_FIRST_OF_P p[0]
#define UNREAD_ADD_TO_A(step) a[i] += step
#define UNREAD_FREE_P sycl::free(p, q)
#define UNREAD_RENEW_P p = sycl::malloc_shared<int>(N, q)
#define UNREAD_CALL_HELPER helper(q, p, 4)

namespace unread {
template <class Step> void run(Step step) { step(); }
template <class Body> void launch(sycl::handler &h, size_t count, Body body) {
  h.parallel_for(count, [=](sycl::id<1> i) { body(i[0]); });
}
inline void add(int &cell, int step) { cell += step; }
struct View {
  int *cells;
};
struct Finisher {
  sycl::queue q;
  ~Finisher() { q.wait(); }
};
inline void *kept;
inline const int *kept_cells;
} // namespace unread

// C linkage lets a program declare these inside its namespace.
extern "C" {
void elsewhere_call(void (*step)(void *), void *argument) { step(argument); }
void elsewhere_wait(sycl::event *e) { e->wait(); }
void elsewhere_finish(void *queue) { static_cast<sycl::queue *>(queue)->wait(); }
void elsewhere_keep(void *queue) { unread::kept = queue; }
void elsewhere_finish_kept() { elsewhere_finish(unread::kept); }
void elsewhere_order(sycl::queue &q) { q = {q.get_context(), q.get_device(), sycl::property::queue::in_order{}}; }
void elsewhere_keep_cells(const int *cells) { unread::kept_cells = cells; }
int *elsewhere_kept_cells() { return const_cast<int *>(unread::kept_cells); }
int elsewhere_read(const void *cells) { return *static_cast<const int *>(cells); }
void elsewhere_fill(void *cells, size_t count, int value) { std::fill_n(static_cast<int *>(cells), count, value); }
void elsewhere_fill_indirect(const void *request, size_t count, int value) {
  elsewhere_fill(*static_cast<int *const *>(request), count, value);
}
void elsewhere_free(void *cells, sycl::queue &q) { sycl::free(cells, q); }
void elsewhere_allocate(int **cells, size_t count, sycl::queue &q) { *cells = sycl::malloc_shared<int>(count, q); }
void elsewhere_join(sycl::queue &other, const sycl::queue &q) { other = q; }
void elsewhere_apply(void (*helper)(sycl::queue &, int *, size_t), sycl::queue &q, int *p) { helper(q, p, 4); }
}
