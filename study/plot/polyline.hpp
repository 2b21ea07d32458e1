#pragma once

#include "study/plot/canvas.hpp"

namespace kernelc::study {

/// Points of one colour, in order. One that is NaN leaves a gap.
struct Polyline {
  std::vector<Pixel> points;
  std::string colour;
};

/// Whether the points leap to and fro, as those of a map do, so that lines between them would mean nothing.
[[nodiscard]] bool leap_about(std::span<const Polyline> lines, const Frame& frame);

enum class Dots { where_few, where_alone };

/// However many points there are, the file stays small and no extreme is lost.
void draw_joined(Canvas& canvas, const Frame& frame, std::span<const Polyline> lines,
                 Dots where = Dots::where_few);
void draw_unjoined(Canvas& canvas, const Frame& frame, std::span<const Polyline> lines);

/// A translucent band between two edges, which have the same gaps and the same rising `x`.
void draw_ribbon(Canvas& canvas, std::span<const Pixel> upper, std::span<const Pixel> lower,
                 std::string_view colour);

}  // namespace kernelc::study
