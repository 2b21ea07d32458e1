#include "study/plot/density.hpp"
#include "study/plot/panel.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

class Scatter final : public Panel {
 public:
  Scatter(Side x, Side y, std::size_t status_column)
      : x_(std::move(x)), y_(std::move(y)), status_column_(status_column) {}

  void take(const Batch& batch) override {
    constexpr std::size_t points_at_a_time = 1 << 15;
    const std::span codes = batch.arrays[status_column_]->elements<std::uint8_t>();
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      if (is_failure(Status{codes[row]})) continue;
      x_.series.read(batch, row, xs_);
      y_.series.read(batch, row, ys_);
      if (xs_.size() >= points_at_a_time) count_points();
    }
    count_points();
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& /*summary*/) const override {
    const Axis across = axis_for(x_, raster_.across());
    const Axis up = axis_for(y_, raster_.up());
    RasterPlaces places;
    for (std::int64_t i = 0; i < raster_.across().cells(); ++i)
      places.xs.push_back(frame.x(across.share(unscaled(x_, raster_.across().middle(i)))));
    for (std::int64_t i = 0; i < raster_.up().cells(); ++i)
      places.ys.push_back(frame.y(up.share(unscaled(y_, raster_.up().middle(i)))));

    std::vector<Pixel> dots;
    raster_.for_each_cell([&](std::int64_t column, std::int64_t row, std::uint32_t) {
      if (dots.size() <= most_dots) dots.push_back({places.xs[column], places.ys[row]});
    });
    if (dots.size() <= most_dots) {
      canvas.dots(dots, ink, dot_size(dots.size()));
    } else {
      draw_density(canvas, frame, raster_, places);
    }
    canvas.axes(frame, across, up);
    canvas.note(frame, not_finite_ > 0 ? with_separators(not_finite_) + " not finite" : "");
  }

  [[nodiscard]] std::string caption(const Summary& /*summary*/) const override {
    return count_of(points_, "point");
  }
  [[nodiscard]] bool is_tall() const override { return true; }

 private:
  static constexpr std::size_t most_dots = 10'000;

  static double unscaled(const Side& side, double value) {
    return side.is_logarithmic ? std::exp2(value) : value;
  }

  static Axis axis_for(const Side& side, const Raster::Side& cells) {
    if (cells.cells() == 0) return {side.series.title(), 0, 1};
    return Axis::around(side.series.title(), unscaled(side, cells.least()), unscaled(side, cells.greatest()),
                        side.is_logarithmic);
  }

  void count_points() {
    const bool is_padded = x_.series.is_padded() || y_.series.is_padded();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < xs_.size(); ++i) {
      const double x = x_.is_logarithmic ? std::log2(xs_[i]) : xs_[i];
      const double y = y_.is_logarithmic ? std::log2(ys_[i]) : ys_[i];
      if (std::isfinite(x) && std::isfinite(y)) {
        xs_[kept] = x;
        ys_[kept++] = y;
      } else if (!is_padded || !(std::isnan(x) || std::isnan(y))) {
        ++not_finite_;
      }
    }
    raster_.add(std::span(xs_).first(kept), std::span(ys_).first(kept));
    points_ += static_cast<std::int64_t>(kept);
    xs_.clear();
    ys_.clear();
  }

  Side x_;
  Side y_;
  std::size_t status_column_;
  std::vector<double> xs_;  ///< read, and not yet counted
  std::vector<double> ys_;
  Raster raster_;
  std::int64_t points_ = 0;
  std::int64_t not_finite_ = 0;
};

}  // namespace

std::unique_ptr<Panel> scatter(Side x, Side y, std::size_t status_column) {
  return std::make_unique<Scatter>(std::move(x), std::move(y), status_column);
}

}  // namespace kernelc::study
