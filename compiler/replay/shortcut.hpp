// The interpreter is slow, so a long sample runs as compiled code, which leaves checkpoints on its way.
#pragma once

#include "compiler/replay/program.hpp"
#include "compiler/sample_program.hpp"

namespace kernelc::replay {

/// The int input that says how many steps lie between two checkpoints, and the result that holds them.
inline constexpr const char* checkpoint_interval = "replay.interval";
inline constexpr const char* checkpoints_result = "replay.checkpoints";

struct Shortcut {
  std::int64_t steps_taken = 0;
  Checkpoint checkpoint;
};

/// A shared object that does what `program.exact` does, with that input and that result besides.
[[nodiscard]] std::string build_with_checkpoints(const Program& program, const Interruption& interruption);

/// From that result: the last checkpoint that has a whole interval of steps after it.
[[nodiscard]] std::optional<Shortcut> read_shortcut(std::span<const std::int64_t> words,
                                                    std::int64_t interval);

}  // namespace kernelc::replay
