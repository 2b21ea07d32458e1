#include "study/plot/cell_values.hpp"
#include "study/plot/curve.hpp"
#include "study/plot/panel.hpp"
#include "study/plot/sweep_cells.hpp"

namespace kernelc::study {
namespace {

class Line final : public Panel {
 public:
  Line(Subject subject, const SweepAxis& swept)
      : subject_(std::move(subject)), across_(swept, most_points), cells_(across_.count()) {}

  void take(const Batch& batch) override {
    for_each_value(batch, subject_.status_column, subject_.place, [&](std::int64_t row, double value) {
      cells_[across_.cell_of(batch.first + row)].add(value);
    });
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const override {
    std::vector<CurvePoint> points;
    for (std::int64_t i = 0; i < across_.count(); ++i)
      points.push_back({across_.middle(i), cells_[i].least, cells_[i].mean(), cells_[i].greatest});
    draw_curve(canvas, frame, across_.axis_of_points(), subject_.name, points);
    canvas.note(frame, not_finite_remark(cells_, summary));
  }

  [[nodiscard]] std::string caption(const Summary& summary) const override {
    return summary.samples > across_.count() ? "mean, and least to greatest" : "";
  }

 private:
  static constexpr std::int64_t most_points = 512;

  Subject subject_;
  SweepCells across_;
  std::vector<CellValues> cells_;
};

}  // namespace

std::unique_ptr<Panel> line(Subject subject, const SweepAxis& swept) {
  return std::make_unique<Line>(std::move(subject), swept);
}

}  // namespace kernelc::study
