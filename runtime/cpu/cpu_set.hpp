#pragma once

#include <sched.h>

#include <array>
#include <cstddef>
#include <span>

namespace kernelc {

/// Some of a machine's CPUs, as an affinity mask.
class CpuSet {
 public:
  /// Those that the calling thread may run on.
  [[nodiscard]] static CpuSet of_this_thread();
  /// Those that it could if nothing had bound it: the machine's, or its cgroup's.
  [[nodiscard]] static CpuSet unbound();

  void bind_this_thread() const;

  [[nodiscard]] int count() const;
  [[nodiscard]] std::span<std::byte> bits() { return std::as_writable_bytes(std::span(mask_)); }

 private:
  // The kernel refuses a mask that is smaller than its own, which has at most 8,192 CPUs.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask_{};
};

}  // namespace kernelc
