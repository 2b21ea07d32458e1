#pragma once

#include "runtime/cpu/parallel.hpp"

namespace kernelc {

/// GNU's OpenMP, libgomp, called through its documented ABI. LLVM's and Intel's abort if they meet each
/// other, or a second copy of themselves, so neither can be brought into someone else's process.
///
/// It is opened and not linked. So only a run on several threads loads it, and no other OpenMP in the process
/// can stand in for some of its functions.
class OpenMp {
 public:
  /// Throws `Error` if the library cannot be opened.
  OpenMp();

  /// Whether anything in the process has opened it.
  [[nodiscard]] static bool is_loaded();

  [[nodiscard]] int thread_limit() const { return thread_limit_; }

  /// A parallel region, which the calling thread leads.
  void run_team(int threads, const TeamWork& work) const;

 private:
  void (*parallel_)(void (*body)(void*), void* data, unsigned threads, unsigned flags) = nullptr;
  int (*thread_number_)() = nullptr;
  int (*team_size_)() = nullptr;
  int thread_limit_ = 1;
};

}  // namespace kernelc
