#include "study/plot/curve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernelc::study {
namespace {

bool is_finite(const CurvePoint& point) { return std::isfinite(point.middle); }

Axis axis_for(const std::string& name, std::span<const CurvePoint> points) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const CurvePoint& point : points) {
    if (!is_finite(point)) continue;
    least = std::min(least, std::isfinite(point.low) ? point.low : point.middle);
    greatest = std::max(greatest, std::isfinite(point.high) ? point.high : point.middle);
  }
  return least <= greatest ? Axis::around(name, least, greatest) : Axis(name, 0, 1);
}

}  // namespace

void draw_curve(Canvas& canvas, const Frame& frame, const Axis& across, const std::string& name,
                std::span<const CurvePoint> points) {
  constexpr std::size_t most_dotted = 25;
  const Axis up = axis_for(name, points);
  const auto at = [&](double x, double y) {
    return fmt::format("{:.1f} {:.1f} ", frame.x(across.share(x)),
                       frame.y(up.share(std::isnan(y) ? HUGE_VAL : y)));
  };
  std::string band;
  std::string line;
  std::vector<Pixel> dots;
  for (auto start = points.begin(); start != points.end();) {
    const std::span stretch(start, std::find_if_not(start, points.end(), is_finite));
    start = std::find_if(stretch.end(), points.end(), is_finite);
    if (stretch.empty()) continue;
    line += 'M';
    for (const CurvePoint& point : stretch) {
      line += at(point.x, point.middle);
      if (stretch.size() == 1 || points.size() <= most_dotted)
        dots.push_back({frame.x(across.share(point.x)), frame.y(up.share(point.middle))});
    }
    if (std::ranges::all_of(stretch, [](const CurvePoint& point) { return point.low == point.high; }))
      continue;
    band += 'M';
    for (const CurvePoint& point : stretch) band += at(point.x, point.low);
    for (std::size_t i = stretch.size(); i-- > 0;) band += at(stretch[i].x, stretch[i].high);
    band += 'z';
  }
  canvas.path(band, R"(fill="#c5d8ee" stroke="#c5d8ee" stroke-linejoin="round")");
  canvas.path(line,
              fmt::format(R"(fill="none" stroke="{}" stroke-width="1.5" stroke-linejoin="round")", ink));
  canvas.dots(dots, ink, dot_size(dots.size()));
  canvas.axes(frame, across, up);
}

}  // namespace kernelc::study
