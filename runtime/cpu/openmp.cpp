#include "runtime/cpu/openmp.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "support/error.hpp"
#include "support/float_mode.hpp"
#include "support/shared_library.hpp"

namespace kernelc {
namespace {

// OpenMP prints a complaint about a value that is no number, such as the blank that a script gets from an
// unset variable.
void drop_invalid_thread_count() {
  const char* count = std::getenv("OMP_NUM_THREADS");
  if (count != nullptr &&
      (count[std::strspn(count, "0123456789, ")] != '\0' || std::strtol(count, nullptr, 10) < 1))
    unsetenv("OMP_NUM_THREADS");
}

[[noreturn]] void fail_to_load() {
  throw Error(
      fmt::format("cannot load OpenMP, which a run on several threads needs: {}\n"
                  "  hint: install GCC's libgomp, or use one thread",
                  dlerror()));
}

template <class Function>
Function* openmp_function(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) fail_to_load();
  return reinterpret_cast<Function*>(address);
}

}  // namespace

// It is opened and not linked. So only a run on several threads loads it, and no other OpenMP in the process
// can stand in for some of its functions.
void run_openmp_region(int threads, const TeamWork& work) {
  drop_invalid_thread_count();
  void* library = open_shared_library(KERNELC_LIBGOMP, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail_to_load();
  const auto parallel =
      openmp_function<void(void (*)(void*), void*, unsigned, unsigned)>(library, "GOMP_parallel");
  const auto thread_number = openmp_function<int()>(library, "omp_get_thread_num");
  const auto team_size = openmp_function<int()>(library, "omp_get_num_threads");

  auto body = [&] {
    const DefaultFloatMode float_mode;
    work(thread_number(), team_size());
  };
  parallel([](void* closure) { (*static_cast<decltype(body)*>(closure))(); }, &body, threads, /*flags=*/0);
}

}  // namespace kernelc
