#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "module/rerun.hpp"

namespace kernelc {

/// How a sample ended. The numbers are stored in users' result files.
enum class Status : std::uint8_t {
  ok,
  stopped,
  max_steps,
  step_too_small,
  non_finite,
  too_many_events,
  invalid,
};

inline constexpr std::array<std::string_view, 7> status_names = {
    "ok", "stopped", "max_steps", "step_too_small", "non_finite", "too_many_events", "invalid"};

constexpr bool is_failure(Status status) { return status >= Status::max_steps; }

/// How a reason starts if it has nothing to blame.
inline constexpr std::string_view no_failure = "the sample did not fail";

}  // namespace kernelc
