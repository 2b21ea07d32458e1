#include "runtime/cpu/openmp.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "runtime/cpu/thread_count.hpp"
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

OpenMp::OpenMp() {
  drop_invalid_thread_count();
  // The CPUs are counted before OpenMP can pin this thread to one.
  static_cast<void>(default_thread_count());
  void* library = open_shared_library(KERNELC_LIBGOMP, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail_to_load();
  parallel_ = openmp_function<std::remove_pointer_t<decltype(parallel_)>>(library, "GOMP_parallel");
  thread_number_ = openmp_function<int()>(library, "omp_get_thread_num");
  team_size_ = openmp_function<int()>(library, "omp_get_num_threads");
  thread_limit_ = openmp_function<int()>(library, "omp_get_thread_limit")();
}

bool OpenMp::is_loaded() { return open_shared_library(KERNELC_LIBGOMP, RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

void OpenMp::run_team(int threads, const TeamWork& work) const {
  auto member = [&] {
    const DefaultFloatMode float_mode;
    work(thread_number_(), team_size_());
  };
  parallel_([](void* body) { (*static_cast<decltype(member)*>(body))(); }, &member, threads, 0);
}

}  // namespace kernelc
