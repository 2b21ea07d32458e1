#include "runtime/cpu/openmp.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <string>

#include "runtime/cpu/cpu_set.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "support/error.hpp"
#include "support/float_mode.hpp"
#include "support/shared_library.hpp"

namespace kernelc {
namespace {

// As it loads, libgomp prints a complaint about a count that is no number, such as the blank that a script
// gets from an unset variable. So that is hidden from it.
void* open_libgomp_quietly() {
  constexpr const char* variable = "OMP_NUM_THREADS";
  const auto open = [] { return open_shared_library(KERNELC_LIBGOMP, RTLD_NOW | RTLD_LOCAL); };
  const char* count = std::getenv(variable);
  if (count == nullptr || threads_requested(count)) return open();
  const std::string hidden = count;
  unsetenv(variable);
  void* library = open();
  setenv(variable, hidden.c_str(), /*overwrite=*/1);
  return library;
}

[[noreturn]] void fail_to_load() {
  throw Error(
      fmt::format("cannot load OpenMP, which a run on several threads needs: {}\n"
                  "  hint: install GCC's libgomp, or use one thread",
                  dlerror()));
}

template <class Function>
void find_openmp_function(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr) fail_to_load();
}

}  // namespace

// It is opened and not linked. So only a run on several threads loads it, and no other OpenMP in the process
// can stand in for some of its functions.
OpenMp::OpenMp() {
  // Under OMP_PROC_BIND, it binds the thread that loads it.
  const CpuSet own_cpus = CpuSet::of_this_thread();
  void* library = open_libgomp_quietly();
  if (library == nullptr) fail_to_load();
  own_cpus.bind_this_thread();
  find_openmp_function(library, "GOMP_parallel", parallel_);
  find_openmp_function(library, "omp_set_dynamic", set_dynamic_);
  find_openmp_function(library, "omp_get_thread_num", thread_number_);
  find_openmp_function(library, "omp_get_num_threads", team_size_);
}

void OpenMp::run_region(int threads, const TeamWork& work) const {
  auto body = [&] {
    const DefaultFloatMode float_mode;
    work(thread_number_(), team_size_());
  };
  // The region outlasts the load of the moment, by which OMP_DYNAMIC would size it.
  set_dynamic_(0);
  parallel_([](void* closure) { (*static_cast<decltype(body)*>(closure))(); }, &body, threads, /*flags=*/0);
}

}  // namespace kernelc
