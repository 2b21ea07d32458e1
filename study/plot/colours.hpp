#pragma once

#include <array>
#include <string>
#include <string_view>

namespace kernelc::study {

inline constexpr std::string_view ink = "#1f5fa8";

/// For things in no order.
inline constexpr std::array<std::string_view, 10> distinct_colours = {
    ink, "#e07b12", "#2b9348", "#c9303c", "#8359b5", "#12a3b4", "#8a5a3c", "#d65fae", "#a3a117", "#555555"};

/// For a few things in order: the rainbow, then two more. Neighbours differ in lightness as well as hue.
inline constexpr std::array<std::string_view, 10> ordered_colours = {
    "#4b1d85", "#2a6fdb", "#4cc3e8", "#0b7351", "#72c436",
    "#d9ad00", "#f0700f", "#c4162a", "#f08ccb", "#4a3020"};

/// From dark at 0 to light at 1.
[[nodiscard]] std::string colour_on_ramp(double share);

}  // namespace kernelc::study
