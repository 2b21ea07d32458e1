#pragma once

#include "study/plot/canvas.hpp"

namespace kernelc::study {

/// A point of a line, and of the band around it. A middle that is not finite leaves a gap.
struct CurvePoint {
  double x;
  double low;
  double middle;
  double high;
};

void draw_curve(Canvas& canvas, const Frame& frame, const Axis& across, const std::string& name,
                std::span<const CurvePoint> points);

}  // namespace kernelc::study
