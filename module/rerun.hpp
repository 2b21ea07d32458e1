#pragma once

#include <array>
#include <compare>
#include <cstdint>

/// A model's first program has only what most samples need. A sample that needs more ends with one of these
/// in place of a status, and is run again from its start by another program. No run ends with them.
namespace kernelc {

inline constexpr std::uint8_t turned_stiff = 0x80;
inline constexpr std::uint8_t outgrew_history = 0x81;
inline constexpr std::uint8_t has_no_end = 0x82;  ///< its `t1` is infinite
inline constexpr std::array rerun_statuses = {turned_stiff, outgrew_history, has_no_end};

constexpr bool asks_for_rerun(std::uint8_t status) { return status >= turned_stiff; }

/// One of a model's programs. The first has none of these.
struct ProgramChoice {
  bool is_stiff = false;  ///< `method = auto` is the stiff method
  bool is_endless = false;
  int history_tier = 0;  ///< each keeps more of the past than the one before

  /// The one for a sample that this has ended with that status.
  [[nodiscard]] constexpr ProgramChoice after(std::uint8_t status) const {
    return {is_stiff || status == turned_stiff, is_endless || status == has_no_end,
            status == outgrew_history ? history_tier + 1 : 0};
  }

  auto operator<=>(const ProgramChoice&) const = default;
};

}  // namespace kernelc
