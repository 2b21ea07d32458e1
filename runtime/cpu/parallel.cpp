#include "runtime/cpu/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/cpu/thread_count.hpp"
#include "support/float_mode.hpp"

// LLVM's libomp is linked even where GNU's header is used.
extern "C" void kmp_set_warnings_off();

namespace kernelc {
namespace {

/// Gives the most threads that OpenMP allows.
int start_openmp() {
  // libomp aborts on a value that is no number, such as the blank that a script gets from an unset variable.
  const char* count = std::getenv("OMP_NUM_THREADS");
  if (count != nullptr &&
      (count[std::strspn(count, "0123456789, ")] != '\0' || std::strtol(count, nullptr, 10) < 1))
    unsetenv("OMP_NUM_THREADS");
  kmp_set_warnings_off();
  // The CPUs are counted before OpenMP can pin this thread to one.
  static_cast<void>(default_thread_count());
  return omp_get_thread_limit();
}

// Clang starts OpenMP on entry to a function that has a parallel region.
[[gnu::noinline]] void run_team(int threads, const std::function<void(int, int)>& work) {
#pragma omp parallel num_threads(threads)
  {
    const DefaultFloatMode float_mode;
    work(omp_get_thread_num(), omp_get_num_threads());
  }
}

}  // namespace

void in_parallel(int threads, const std::function<void(int thread, int team_size)>& work) {
  if (threads == 1) return work(0, 1);
  static const int limit = start_openmp();
  run_team(std::min(threads, limit), work);
}

}  // namespace kernelc
