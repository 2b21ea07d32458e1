#include "runtime/cpu/thread_count.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string>

#include "runtime/cpu/cgroup_quota.hpp"
#include "runtime/cpu/cpu_set.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {

std::optional<int> threads_requested(std::string_view omp_num_threads) {
  auto first = plain(std::istringstream(std::string(omp_num_threads.substr(0, omp_num_threads.find(',')))));
  int count = 0;
  char junk = 0;
  if (!(first >> count) || first >> junk || count < 1) return std::nullopt;
  return count;
}

int thread_count_within(int cpus, std::optional<double> quota, std::string_view omp_num_threads) {
  int count = std::min(cpus, threads_requested(omp_num_threads).value_or(cpus));
  if (quota && *quota < count) count = static_cast<int>(std::ceil(*quota));
  return std::max(count, 1);
}

int thread_count_on(int cpus) {
  const char* requested = std::getenv("OMP_NUM_THREADS");
  return thread_count_within(cpus, cgroup_cpu_quota(), requested != nullptr ? requested : "");
}

int default_thread_count() { return thread_count_on(CpuSet::of_this_thread().count()); }

}  // namespace kernelc
