#pragma once

#include <optional>
#include <string_view>

namespace kernelc {

/// The threads that a run takes unless told otherwise, at least 1: the least of the CPUs in the calling
/// thread's affinity mask, its cgroup quota rounded up, and OMP_NUM_THREADS.
[[nodiscard]] int default_thread_count();

/// The same, if the mask had so many CPUs.
[[nodiscard]] int thread_count_on(int cpus);

/// The same rule, for given limits.
[[nodiscard]] int thread_count_within(int cpus, std::optional<double> quota,
                                      std::string_view omp_num_threads);

/// Of a list the first counts, since the others are for nested regions. Nothing, if that is no positive
/// number.
[[nodiscard]] std::optional<int> threads_requested(std::string_view omp_num_threads);

/// A request's most threads. It looks up the default only when that is first needed, since it reads files.
class ThreadLimit {
 public:
  explicit ThreadLimit(int requested) : count_(requested) {}

  [[nodiscard]] int get() const { return count_ > 0 ? count_ : count_ = default_thread_count(); }
  /// Else 0.
  [[nodiscard]] int if_known() const { return count_; }

 private:
  mutable int count_;
};

}  // namespace kernelc
