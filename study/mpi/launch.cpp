#include "study/mpi/launch.hpp"

#include <algorithm>
#include <cstdlib>

#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

std::optional<std::int64_t> number_in(const char* variable) {
  return is_set(variable) ? parse_integer(std::getenv(variable)) : std::nullopt;
}

std::optional<Launch> of_size(const char* variable) {
  const std::optional<std::int64_t> count = number_in(variable);
  return count ? std::optional(Launch{count, *count}) : std::nullopt;
}

Launch with_rank(const char* variable) { return {.least_processes = number_in(variable).value_or(0) + 1}; }

}  // namespace

// Slurm may have started another launcher's daemons, whose children inherit its variables. So it comes last.
std::optional<Launch> launch_from_environment() {
  if (number_in("KERNELC_MPI") == 0) return std::nullopt;
  // Open MPI's mpirun, and its prterun.
  if (const std::optional<Launch> launch = of_size("OMPI_COMM_WORLD_SIZE")) return launch;
  if (is_set("PRTE_LAUNCHED")) return with_rank("PMIX_RANK");
  // MPICH's Hydra with -pmi-port, and without. The latter is also Slurm's way with PMI.
  if (is_set("PMI_PORT")) {
    const std::int64_t on_machine = number_in("MPI_LOCALNRANKS").value_or(1);
    return Launch{.least_processes = std::max(with_rank("PMI_ID").least_processes, on_machine)};
  }
  if (const std::optional<Launch> launch = of_size("PMI_SIZE")) return launch;
  if (is_set("PMIX_RANK")) return of_size("SLURM_STEP_NUM_TASKS").value_or(with_rank("PMIX_RANK"));
  return is_set("PMI_RANK") ? std::optional(with_rank("PMI_RANK")) : std::nullopt;
}

}  // namespace kernelc::study
