#include "runtime/cpu/cpu_set.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace kernelc {

CpuSet CpuSet::of_this_thread() {
  CpuSet set;
  if (sched_getaffinity(0, sizeof(mask_), set.mask_.data()) == 0) return set;
  for (unsigned cpu = 0; cpu < std::thread::hardware_concurrency(); ++cpu)
    CPU_SET_S(cpu, sizeof(mask_), set.mask_.data());
  return set;
}

// A thread that asks for every CPU gets those that it may have.
CpuSet CpuSet::unbound() {
  const auto ask_for_all = [] {
    CpuSet all;
    std::ranges::fill(all.bits(), std::byte{0xff});
    all.bind_this_thread();
    return of_this_thread();
  };
  return std::async(std::launch::async, ask_for_all).get();
}

void CpuSet::bind_this_thread() const { sched_setaffinity(0, sizeof(mask_), mask_.data()); }

int CpuSet::count() const { return CPU_COUNT_S(sizeof(mask_), mask_.data()); }

}  // namespace kernelc
