#pragma once

#include <fmt/format.h>

#include "module/sampling.hpp"
#include "runtime/array.hpp"
#include "support/error.hpp"

namespace kernelc {

/// The value of `strata_input` for a run that gives none: all its samples make one Latin hypercube.
[[nodiscard]] inline Array default_strata(std::int64_t samples, std::int64_t first) {
  if (first != 0) {
    throw Omission(fmt::format("a run from sample {} on is part of a larger one, whose size a Latin hypercube "
                               "needs: give it as the input `{}`",
                               first, strata_input),
                   fmt::format("--set {}=N", strata_input));
  }
  Array strata(DType::i64, {});
  strata.elements<std::int64_t>()[0] = samples;
  return strata;
}

}  // namespace kernelc
