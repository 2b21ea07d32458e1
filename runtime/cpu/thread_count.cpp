#include "runtime/cpu/thread_count.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "runtime/cpu/cgroup_quota.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

int cpus_in_affinity_mask() {
  // One set holds 1,024 CPUs, and the kernel refuses a mask that is smaller than its own.
  for (std::size_t sets = 1; sets <= 1024; sets *= 2) {
    std::vector<cpu_set_t> mask(sets);
    const std::size_t bytes = sets * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, mask.data()) == 0) return CPU_COUNT_S(bytes, mask.data());
    if (errno != EINVAL) break;
  }
  return static_cast<int>(std::thread::hardware_concurrency());
}

// Asked to bind threads, OpenMP pins the calling one too, whose mask then no longer tells.
int usable_cpus() {
  constexpr std::array binding = {"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY", "GOMP_CPU_AFFINITY"};
  if (std::ranges::none_of(binding, std::getenv)) return cpus_in_affinity_mask();
  static const int before_binding = cpus_in_affinity_mask();
  return before_binding;
}

std::optional<int> first_count(std::string_view list) {
  auto first = plain(std::istringstream(std::string(list.substr(0, list.find(',')))));
  int count = 0;
  char junk = 0;
  if (!(first >> count) || first >> junk || count < 1) return std::nullopt;
  return count;
}

}  // namespace

int thread_count_within(int cpus, std::optional<double> quota, std::string_view omp_num_threads) {
  int count = std::min(cpus, first_count(omp_num_threads).value_or(cpus));
  if (quota && *quota < count) count = static_cast<int>(std::ceil(*quota));
  return std::max(count, 1);
}

int default_thread_count() {
  const char* requested = std::getenv("OMP_NUM_THREADS");
  return thread_count_within(usable_cpus(), cgroup_cpu_quota(), requested != nullptr ? requested : "");
}

}  // namespace kernelc
