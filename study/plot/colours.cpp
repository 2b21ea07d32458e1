#include "study/plot/colours.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kernelc::study {

// Five stops along viridis (van der Walt and Smith), whose lightness rises evenly.
std::string colour_on_ramp(double share) {
  constexpr std::array<std::array<double, 3>, 5> stops = {
      {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
  const double place = share * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t part = 0; part < 3; ++part) {
    const double level =
        std::lerp(stops[below][part], stops[below + 1][part], place - static_cast<double>(below));
    colour += fmt::format("{:02x}", std::lround(level));
  }
  return colour;
}

}  // namespace kernelc::study
