#include <fmt/format.h>

#include "study/plot/cell_values.hpp"
#include "study/plot/panel.hpp"
#include "study/plot/sweep_cells.hpp"

namespace kernelc::study {
namespace {

constexpr int levels = 48;
constexpr int no_level = levels;

std::string colour_of(int level) {
  return level == no_level ? "#ccc" : colour_on_ramp((level + 0.5) / levels);
}

void draw_legend(Canvas& canvas, const Frame& bar, const Axis& scale) {
  for (int level = 0; level < levels; ++level) {
    canvas.path(fmt::format("M{:.1f} {:.1f}h{}V{:.1f}H{:.1f}z", bar.left, bar.y(1.0 * level / levels),
                            bar.width, bar.top, bar.left),
                fmt::format(R"(fill="{}")", colour_of(level)));
  }
  for (const Tick& tick : scale.ticks())
    canvas.text(bar.x(1) + 4, bar.y(tick.share) + 4, Canvas::Anchor::start, tick.label, R"(font-size="11")");
  canvas.text(bar.x(1) + 40, bar.top - 10, Canvas::Anchor::end, scale.title());
}

class HeatMap final : public Panel {
 public:
  HeatMap(Subject subject, const SweepAxis& across, const SweepAxis& up, std::int64_t most)
      : subject_(std::move(subject)),
        across_(across, most),
        up_(up, most),
        cells_(across_.count() * up_.count()) {}

  void take(const Batch& batch) override {
    for_each_value(batch, subject_.status_column, subject_.place, [&](std::int64_t row, double value) {
      cells_[up_.cell_of(batch.first + row) * across_.count() + across_.cell_of(batch.first + row)].add(
          value);
    });
  }

  void draw(Canvas& canvas, const Frame& whole, const Summary& summary) const override {
    constexpr double legend_width = 64;
    const Frame frame{whole.left, whole.top, whole.width - legend_width, whole.height};
    const Axis scale = colour_scale();
    const std::string placing =
        fmt::format(R"x(transform="matrix({:.5g} 0 0 {:.5g} {:.1f} {:.1f})" shape-rendering="crispEdges")x",
                    frame.width / across_.extent(), -frame.height / up_.extent(), frame.left, frame.y(0));
    const std::vector<std::string> paths = paths_by_level(scale);
    for (int level = 0; level <= no_level; ++level)
      canvas.path(paths[level], fmt::format(R"(fill="{}" {})", colour_of(level), placing));
    canvas.axes(frame, across_.axis_of_cells(), up_.axis_of_cells());
    draw_legend(canvas, {frame.x(1) + 12, frame.top, 12, frame.height}, scale);
    canvas.note(frame, not_finite_remark(cells_, summary));
  }

  [[nodiscard]] std::string caption(const Summary& summary) const override {
    return summary.samples > std::ssize(cells_) ? "the mean in each cell" : "";
  }
  [[nodiscard]] bool is_tall() const override { return true; }

 private:
  [[nodiscard]] Axis colour_scale() const {
    CellValues means;
    for (const CellValues& cell : cells_) means.add(cell.mean());
    return means.count > 0 ? Axis(subject_.name, means.least, means.greatest) : Axis(subject_.name, 0, 1);
  }

  /// In units of cells. Neighbours of one colour make one rectangle, which keeps the file small.
  [[nodiscard]] std::vector<std::string> paths_by_level(const Axis& scale) const {
    std::vector<std::string> paths(levels + 1);
    for (std::int64_t y = 0; y < up_.count(); ++y) {
      const auto level_at = [&](std::int64_t x) {
        const CellValues& cell = cells_[y * across_.count() + x];
        return cell.count == 0 ? no_level
                               : std::min(levels - 1, static_cast<int>(levels * scale.share(cell.mean())));
      };
      const double height = std::min(1.0, up_.extent() - static_cast<double>(y));
      for (std::int64_t x = 0, end = 0; x < across_.count(); x = end) {
        while (end < across_.count() && level_at(end) == level_at(x)) ++end;
        const double width = std::min(static_cast<double>(end), across_.extent()) - static_cast<double>(x);
        paths[level_at(x)] += fmt::format("M{0} {1}h{2:.5g}v{3:.3g}H{0}", x, y, width, height);
      }
    }
    return paths;
  }

  Subject subject_;
  SweepCells across_;
  SweepCells up_;
  std::vector<CellValues> cells_;
};

}  // namespace

std::unique_ptr<Panel> heat_map(Subject subject, const SweepAxis& across, const SweepAxis& up,
                                std::int64_t cells) {
  return std::make_unique<HeatMap>(std::move(subject), across, up, cells);
}

}  // namespace kernelc::study
