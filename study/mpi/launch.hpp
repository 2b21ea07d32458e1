#pragma once

#include <cstdint>
#include <optional>

namespace kernelc::study {

/// What a launcher of MPI, such as `mpirun`, has told this process in its environment.
struct Launch {
  /// Some launchers tell that only to MPI itself.
  std::optional<std::int64_t> processes;
  /// As far as the environment shows, as by this process's rank.
  std::int64_t least_processes = 1;
};

/// Nothing if there is no launcher, or KERNELC_MPI=0 says to ignore it.
[[nodiscard]] std::optional<Launch> launch_from_environment();

}  // namespace kernelc::study
