#include "study/mpi/join.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "compiler/compilation.hpp"
#include "study/text/numbers.hpp"
#include "support/error.hpp"
#include "support/own_folder.hpp"

namespace kernelc::study {
namespace {

std::optional<std::int64_t> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? parse_integer(text) : std::nullopt;
}

/// By Open MPI; by MPICH's launcher and its kin; or by Slurm, if it was asked for MPI.
std::int64_t processes_launched() {
  if (number_in("KERNELC_MPI") == 0) return 1;
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const std::optional<std::int64_t> count = number_in(variable)) return *count;
  }
  return number_in("PMIX_RANK") ? number_in("SLURM_STEP_NUM_TASKS").value_or(1) : 1;
}

[[noreturn]] void refuse(std::int64_t processes, std::string_view cause) {
  throw Error(fmt::format(
      "{0} processes were started, but {1}, so each would run the whole job\n"
      "  hint: install the component, or start one process; KERNELC_MPI=0 makes them {0} separate jobs",
      processes, cause));
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  const std::int64_t processes = processes_launched();
  if (processes <= 1) return nullptr;
  std::filesystem::path file;
  for (const char* way : {".", KERNELC_COMPONENT_FROM_PROGRAM, KERNELC_COMPONENT_FROM_LIBRARY, "../bin"}) {
    if (!std::filesystem::exists(file)) file = own_folder() / way / "kernelc-mpi.so";
  }
  if (!std::filesystem::exists(file)) refuse(processes, "this kernelc has no MPI component");

  // Open MPI's own plug-ins look for its symbols among the global ones.
  void* component = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (component == nullptr)
    refuse(processes, fmt::format("the MPI component cannot be loaded ({})", dlerror()));
  const auto join = reinterpret_cast<JoinRanks>(dlsym(component, join_ranks_symbol));
  std::unique_ptr<Ranks> ranks(join != nullptr ? join(std::string(release()).c_str()) : nullptr);
  if (!ranks) refuse(processes, "the MPI component belongs to another release");
  if (ranks->in_world().count != processes) refuse(processes, "the MPI component was built for another MPI");
  return ranks;
}

}  // namespace kernelc::study
