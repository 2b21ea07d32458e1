#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kernelc {

/// How the draws of defaults and initial values are spread over the samples.
enum class Sampling { random, sobol, lhs };

inline constexpr std::array all_samplings = {Sampling::random, Sampling::sobol, Sampling::lhs};

constexpr std::string_view name_of(Sampling sampling) {
  return std::to_array<std::string_view>({"random", "sobol", "lhs"}).at(static_cast<std::size_t>(sampling));
}

constexpr std::optional<Sampling> parse_sampling(std::string_view name) {
  for (const Sampling sampling : all_samplings) {
    if (name_of(sampling) == name) return sampling;
  }
  return std::nullopt;
}

/// The input that says how many samples make one Latin hypercube. It is there if the model draws any input.
inline constexpr const char* strata_input = "sampling.strata";

/// The layout of a run for Sobol's indices, with k factors. Each 2k + 2 samples in a row mix two independent
/// points. The first two take every factor from the one and from the other. Samples 2i and 2i + 1 do the
/// same, but with factor i, counted from 1, exchanged. Such groups go to the replicates in turn.
namespace pick_freeze {

/// Each is a design of its own, so their scatter measures the error.
inline constexpr std::int64_t replicates = 8;
/// The input that gives 2k + 2.
inline constexpr const char* group_input = "sampling.group";
/// With the name of a drawn input after it, the input that gives its i, or 0 if it is no factor.
inline constexpr std::string_view factor_prefix = "sampling.factor.";
/// Stands as a name for all the draws of actions, or of a kernel's statements.
inline constexpr const char* other_draws = "(other draws)";

}  // namespace pick_freeze
}  // namespace kernelc
