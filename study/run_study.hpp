#pragma once

#include "study/outcome.hpp"

namespace kernelc::study {

/// Which results are there to look at after a run.
enum class Holding {
  nothing,
  /// In memory, up to `most_bytes_held`. Larger ones are mapped from their folder, if there is one.
  what_fits,
  all,
};

inline constexpr double most_bytes_held = 64 << 20;

/// Runs every sample, a batch at a time, and writes the files that the study names.
/// With `ranks`, each must call it with the same study. Only rank 0 writes, and gets an outcome.
[[nodiscard]] std::optional<Outcome> run_study(const Study& study, const Listener& listener, Holding holding,
                                               Ranks* ranks = nullptr);

}  // namespace kernelc::study
