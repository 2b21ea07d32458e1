#pragma once

#include "study/plot/canvas.hpp"
#include "study/plot/raster.hpp"

namespace kernelc::study {

/// Where the middles of a raster's columns and rows lie in the picture.
struct RasterPlaces {
  std::vector<double> xs;
  std::vector<double> ys;
};

/// Fills every pixel that has a point, darker where there are more. A point far from any other gets a dot.
void draw_density(Canvas& canvas, const Frame& frame, const Raster& raster, const RasterPlaces& places);

}  // namespace kernelc::study
