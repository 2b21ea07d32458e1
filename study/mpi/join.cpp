#include "study/mpi/join.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "compiler/compilation.hpp"
#include "support/error.hpp"
#include "support/own_folder.hpp"

namespace kernelc::study {
namespace {

[[noreturn]] void refuse(const Launch& launch, std::string_view cause) {
  const std::string started = launch.processes ? fmt::format("{} processes were started", *launch.processes)
                                               : "an MPI launcher may have started several processes";
  throw Error(fmt::format(
      "{}, but {}, so each would run the whole job\n"
      "  hint: build kernelc from source with this MPI, or set KERNELC_MPI=0 if each process is a "
      "job of its own",
      started, cause));
}

}  // namespace

std::unique_ptr<Ranks> join_ranks(const Launch& launch) {
  if (launch.processes && *launch.processes <= 1) return nullptr;
  std::filesystem::path file;
  for (const char* way : {".", KERNELC_COMPONENT_FROM_PROGRAM, KERNELC_COMPONENT_FROM_LIBRARY, "../bin"}) {
    if (!std::filesystem::exists(file)) file = own_folder() / way / "kernelc-mpi.so";
  }
  if (!std::filesystem::exists(file)) refuse(launch, "this kernelc has no MPI component");

  // Open MPI's own plug-ins look for its symbols among the global ones.
  void* component = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (component == nullptr) refuse(launch, fmt::format("the MPI component cannot be loaded ({})", dlerror()));
  const auto join = reinterpret_cast<JoinRanks>(dlsym(component, join_ranks_symbol));
  std::unique_ptr<Ranks> ranks(join != nullptr ? join(std::string(release()).c_str()) : nullptr);
  if (!ranks) refuse(launch, "the MPI component belongs to another release");

  // An MPI that does not know the launcher takes each process for the only one.
  const int count = ranks->in_world().count;
  if (count < launch.least_processes) refuse(launch, "the MPI component was built for another MPI");
  if (count > 1) return ranks;
  ranks->leave();
  return nullptr;
}

}  // namespace kernelc::study
