#include "runtime/cpu/cpu_set.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>

namespace kernelc {

CpuSet CpuSet::affinity() {
  CpuSet set;
  if (sched_getaffinity(0, sizeof(mask_), set.mask_.data()) == 0) return set;
  for (unsigned cpu = 0; cpu < std::thread::hardware_concurrency(); ++cpu)
    CPU_SET_S(cpu, sizeof(mask_), set.mask_.data());
  return set;
}

// Asked to bind threads, OpenMP pins the calling one too, whose mask then no longer tells.
CpuSet CpuSet::of_this_thread() {
  constexpr std::array binding = {"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY", "GOMP_CPU_AFFINITY"};
  if (std::ranges::none_of(binding, std::getenv)) return affinity();
  static const CpuSet before_binding = affinity();
  return before_binding;
}

// A thread that asks for every CPU gets those that it may have.
CpuSet CpuSet::unbound() {
  const auto ask_for_all = [] {
    CpuSet all;
    std::ranges::fill(all.bits(), std::byte{0xff});
    sched_setaffinity(0, sizeof(mask_), all.mask_.data());
    return affinity();
  };
  return std::async(std::launch::async, ask_for_all).get();
}

int CpuSet::count() const { return CPU_COUNT_S(sizeof(mask_), mask_.data()); }

}  // namespace kernelc
