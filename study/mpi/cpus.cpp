#include "study/mpi/cpus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cpu/cpu_set.hpp"
#include "runtime/cpu/thread_count.hpp"

namespace kernelc::study {

void share_cpus(Study& study, Ranks* ranks, const Warn& warn) {
  CpuSet given = CpuSet::of_this_thread();
  if (ranks != nullptr) ranks->unite_on_machine(given.bits());
  const int neighbours = ranks != nullptr ? ranks->on_machine().count : 1;

  if (study.device != Device::cuda && (ranks == nullptr || ranks->in_world().rank == 0)) {
    const int allowed = CpuSet::unbound().count();
    const int wanted = study.threads > 0 ? study.threads : thread_count_on(allowed / neighbours);
    if (given.count() < allowed && given.count() / neighbours < wanted) {
      warn(
          fmt::format("the launcher has bound the run to {} of this machine's {} CPUs\n"
                      "  hint: to use them all, give mpirun `--bind-to none`, or srun `--cpus-per-task`",
                      given.count(), allowed));
    }
  }
  if (study.threads == 0) study.threads = std::clamp(given.count() / neighbours, 1, default_thread_count());
}

}  // namespace kernelc::study
