#include "study/plot/polyline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "study/plot/bitmap.hpp"

namespace kernelc::study {
namespace {

using Stretch = std::span<const Pixel>;

bool is_gap(Pixel point) { return std::isnan(point.x) || std::isnan(point.y); }
double pixels_between(Pixel a, Pixel b) { return std::hypot(a.x - b.x, a.y - b.y); }

std::vector<Stretch> stretches_of(const Polyline& line) {
  std::vector<Stretch> stretches;
  for (auto end = line.points.begin();;) {
    const auto start = std::find_if_not(end, line.points.end(), is_gap);
    if (start == line.points.end()) return stretches;
    end = std::find_if(start, line.points.end(), is_gap);
    stretches.emplace_back(start, end);
  }
}

/// The ends, and the highest and lowest of the points that follow each other in one column of pixels.
std::vector<Pixel> thinned(Stretch points) {
  std::vector<Pixel> kept = {points.front()};
  const auto keep = [&](Pixel point) {
    if (pixels_between(point, kept.back()) > 0.6) kept.push_back(point);
  };
  for (auto start = points.begin(); start != points.end();) {
    const auto end = std::find_if(start, points.end(),
                                  [&](Pixel point) { return std::floor(point.x) != std::floor(start->x); });
    const auto [top, bottom] = std::ranges::minmax_element(start, end, {}, &Pixel::y);
    keep(*std::min(top, bottom));
    keep(*std::max(top, bottom));
    start = end;
  }
  keep(points.back());
  return kept;
}

void draw_as_bitmaps(Canvas& canvas, const Frame& frame, std::span<const Polyline> lines, bool is_joined) {
  draw_bitmaps(canvas, [&](double cell_size) {
    std::vector<Bitmap> layers;
    for (const Polyline& line : lines) {
      Bitmap& layer = layers.emplace_back(frame, cell_size, line.colour);
      for (const Stretch points : stretches_of(line)) {
        for (std::size_t i = 0; i < points.size(); ++i)
          layer.set_line(points[is_joined && i > 0 ? i - 1 : i], points[i]);
      }
    }
    return layers;
  });
}

}  // namespace

bool leap_about(std::span<const Polyline> lines, const Frame& frame) {
  std::int64_t corners = 0;
  std::int64_t leaps = 0;
  for (const Polyline& line : lines) {
    for (const Stretch points : stretches_of(line)) {
      for (std::size_t i = 2; i < points.size(); ++i, ++corners) {
        const auto [a, b, c] = std::array{points[i - 2], points[i - 1], points[i]};
        const bool turns_back = (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) < 0;
        leaps += static_cast<int>(turns_back && pixels_between(b, c) > frame.height / 5);
      }
    }
  }
  return corners >= 30 * std::ssize(lines) && 3 * leaps > corners;
}

void draw_joined(Canvas& canvas, const Frame& frame, std::span<const Polyline> lines, Dots where) {
  const std::size_t most_dotted = where == Dots::where_few ? 25 : 0;
  constexpr std::size_t bytes_for_a_point = 12;
  std::vector<std::string> steps(lines.size());
  std::vector<std::vector<Pixel>> dots(lines.size());
  std::size_t points = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const Stretch stretch : stretches_of(lines[i])) {
      const std::vector<Pixel> kept = thinned(stretch);
      points += kept.size() + 1;
      if (points * bytes_for_a_point > most_bytes_of_a_graph)
        return draw_as_bitmaps(canvas, frame, lines, true);
      if (kept.size() == 1 || lines[i].points.size() <= most_dotted)
        dots[i].insert(dots[i].end(), kept.begin(), kept.end());
      if (kept.size() == 1) continue;
      steps[i] += 'M';
      for (const Pixel point : kept) steps[i] += fmt::format("{:.1f} {:.1f} ", point.x, point.y);
    }
  }
  const bool is_crowded = points > 2000 * lines.size();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    canvas.path(steps[i], fmt::format(R"(fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round")",
                                      lines[i].colour, is_crowded ? 0.7 : 1.5));
    canvas.dots(dots[i], lines[i].colour, dot_size(dots[i].size()));
  }
}

void draw_unjoined(Canvas& canvas, const Frame& frame, std::span<const Polyline> lines) {
  constexpr std::size_t bytes_for_a_dot = 14;
  std::vector<std::vector<Pixel>> dots;
  std::size_t count = 0;
  for (const Polyline& line : lines) {
    std::vector<Pixel>& distinct = dots.emplace_back();
    for (const Pixel point : line.points) {
      if (!is_gap(point)) distinct.push_back({std::round(2 * point.x) / 2, std::round(2 * point.y) / 2});
    }
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    count += distinct.size();
  }
  if (count * bytes_for_a_dot > most_bytes_of_a_graph) return draw_as_bitmaps(canvas, frame, lines, false);
  for (std::size_t i = 0; i < lines.size(); ++i) canvas.dots(dots[i], lines[i].colour, dot_size(count));
}

void draw_ribbon(Canvas& canvas, std::span<const Pixel> upper, std::span<const Pixel> lower,
                 std::string_view colour) {
  struct Slice {
    double x;
    double top;
    double bottom;
  };
  // One slice for each column of pixels.
  std::vector<std::vector<Slice>> pieces;
  for (std::size_t i = 0; i < upper.size(); ++i) {
    if (is_gap(upper[i])) continue;
    if (pieces.empty() || std::floor(upper[i].x) != std::floor(pieces.back().back().x)) {
      if (i == 0 || is_gap(upper[i - 1])) pieces.emplace_back();
      pieces.back().push_back({upper[i].x, upper[i].y, lower[i].y});
    }
    Slice& slice = pieces.back().back();
    slice.top = std::min(slice.top, upper[i].y);
    slice.bottom = std::max(slice.bottom, lower[i].y);
  }
  std::string steps;
  for (const std::vector<Slice>& piece : pieces) {
    steps += 'M';
    for (const Slice& slice : piece) steps += fmt::format("{:.1f} {:.1f} ", slice.x, slice.top);
    for (std::size_t i = piece.size(); i-- > 0;)
      steps += fmt::format("{:.1f} {:.1f} ", piece[i].x, piece[i].bottom);
    steps += 'z';
  }
  canvas.path(steps, fmt::format(R"(fill="{}" fill-opacity="0.16")", colour));
}

}  // namespace kernelc::study
