#pragma once

#include "runtime/cpu/parallel.hpp"

namespace kernelc {

/// GNU's libgomp, by its ABI. LLVM's OpenMP and Intel's abort if they meet, so neither can be brought into
/// someone else's process.
class OpenMp {
 public:
  /// Opens it, or throws `Error`. A caller in a library's constructor holds the loader's lock, so no other
  /// thread could.
  OpenMp();

  /// `#pragma omp parallel num_threads(threads)`
  void run_region(int threads, const TeamWork& work) const;

 private:
  void (*parallel_)(void (*body)(void*), void* closure, unsigned threads, unsigned flags) = nullptr;
  void (*set_dynamic_)(int) = nullptr;
  int (*thread_number_)() = nullptr;
  int (*team_size_)() = nullptr;
};

}  // namespace kernelc
