#include "study/plot/density.hpp"

#include <algorithm>

#include "study/plot/bitmap.hpp"

namespace kernelc::study {
namespace {

/// Even the lightest is plain to see.
constexpr std::array<std::string_view, 4> density_shades = {"#7aa6d8", "#4781c2", "#1b5397", "#0a2a55"};

/// Points for each cell of the raster, in each cell of a bitmap.
class Density {
 public:
  Density(const Bitmap& grid, const Raster& raster, const RasterPlaces& places)
      : across_(grid.across()), down_(grid.down()), values_(static_cast<std::size_t>(across_) * down_) {
    // The cells of a bitmap take in unequal numbers of the raster's, which would show as stripes.
    std::vector<int> columns_in(across_);
    std::vector<int> rows_in(down_);
    for (const double x : places.xs) ++columns_in[grid.column_of(x)];
    for (const double y : places.ys) ++rows_in[grid.row_of(y)];
    raster.for_each_cell([&](std::int64_t x, std::int64_t y, double count) {
      const int column = grid.column_of(places.xs[x]);
      const int row = grid.row_of(places.ys[y]);
      values_[row * across_ + column] += count / (columns_in[column] * rows_in[row]);
    });
  }

  [[nodiscard]] double at(int column, int row) const { return values_[row * across_ + column]; }

  [[nodiscard]] bool is_alone(int column, int row) const {
    constexpr int reach = 4;
    int filled = 0;
    for (int y = std::max(0, row - reach); y < std::min(down_, row + reach + 1); ++y) {
      for (int x = std::max(0, column - reach); x < std::min(across_, column + reach + 1); ++x)
        filled += static_cast<int>(at(x, y) > 0);
    }
    return filled <= 2;
  }

  /// The density from which each shade is used. Shades that would differ only by chance are left out.
  [[nodiscard]] std::vector<double> thresholds() const {
    std::vector<double> filled;
    std::ranges::copy_if(values_, std::back_inserter(filled), [](double value) { return value > 0; });
    std::ranges::sort(filled);
    const double low = filled[filled.size() / 20];
    const double high = filled[filled.size() - 1 - filled.size() / 200];
    const double ratio = std::max(3.0, std::pow(high / low, 1.0 / density_shades.size()));
    std::vector<double> all = {filled.front()};
    while (all.size() < density_shades.size() && low * std::pow(ratio, all.size()) < high)
      all.push_back(low * std::pow(ratio, all.size()));
    return all;
  }

 private:
  int across_;
  int down_;
  std::vector<double> values_;
};

}  // namespace

void draw_density(Canvas& canvas, const Frame& frame, const Raster& raster, const RasterPlaces& places) {
  std::vector<Pixel> loners;
  draw_bitmaps(canvas, [&](double cell_size) {
    const Bitmap grid(frame, cell_size, ink);
    const Density density(grid, raster, places);
    const std::vector<double> thresholds = density.thresholds();
    std::vector<Bitmap> layers;
    for (const std::string_view shade : std::span(density_shades).last(thresholds.size()))
      layers.emplace_back(frame, cell_size, thresholds.size() == 1 ? ink : shade);
    loners.clear();
    for (int row = 0; row < grid.down(); ++row) {
      for (int column = 0; column < grid.across(); ++column) {
        const double value = density.at(column, row);
        for (std::size_t i = 0; i < layers.size() && value >= thresholds[i]; ++i) layers[i].set(column, row);
        if (value > 0 && density.is_alone(column, row))
          loners.push_back({frame.x((column + 0.5) / grid.across()), frame.y(1 - (row + 0.5) / grid.down())});
      }
    }
    return layers;
  });
  canvas.dots(loners, ink, 2.5);
}

}  // namespace kernelc::study
