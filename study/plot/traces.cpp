#include "study/plot/groups.hpp"
#include "study/plot/panel.hpp"
#include "study/plot/polyline.hpp"
#include "support/free_memory.hpp"

namespace kernelc::study {
namespace {

/// The mean of the finite points that a group has at one index.
struct MeanPoint {
  void add(double next_x, double next_y) {
    const auto share = static_cast<double>(++count);
    const double former_y = y;
    // A difference of the two could overflow.
    x += next_x / share - x / share;
    y += next_y / share - y / share;
    squares += std::abs((next_y - former_y) * (next_y - y));
  }

  /// Of `y`. It is not finite if the squares overflow.
  [[nodiscard]] double sd() const {
    return count > 1 ? std::sqrt(squares / static_cast<double>(count - 1)) : 0;
  }

  double x = 0;
  double y = 0;
  double squares = 0;  ///< of the deviations of `y`
  std::int64_t count = 0;
};

class Traces final : public Panel {
 public:
  Traces(Side x, Side y, Joining joining, const Groups& groups, std::size_t status_column)
      : x_(std::move(x)),
        y_(std::move(y)),
        joining_(joining),
        groups_(groups),
        status_column_(status_column) {
    require_memory(static_cast<double>(groups.count()) * static_cast<double>(y_.series.size()) *
                       (sizeof(MeanPoint) + sizeof(Pixel)),
                   "the graph of " + y_.series.name);
    traces_.resize(groups.count());
    for (std::vector<MeanPoint>& trace : traces_) trace.resize(y_.series.size());
  }

  void take(const Batch& batch) override {
    const std::span codes = batch.arrays[status_column_]->elements<std::uint8_t>();
    std::vector<double> xs;
    std::vector<double> ys;
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      const std::optional<std::int64_t> group = groups_.group_of(batch.first + row);
      if (!group || (is_failure(Status{codes[row]}) && !draws_failed_samples())) continue;
      xs.clear();
      ys.clear();
      x_.series.read(batch, row, xs);
      y_.series.read(batch, row, ys);
      for (std::size_t i = 0; i < ys.size(); ++i) {
        has_infinite_ |= std::isinf(xs[i]) || std::isinf(ys[i]);
        has_missing_ |= std::isnan(xs[i]) || std::isnan(ys[i]);
        if (std::isfinite(xs[i]) && std::isfinite(ys[i])) traces_[*group][i].add(xs[i], ys[i]);
      }
    }
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& /*summary*/) const override {
    const Axis across = axis_for(x_, &MeanPoint::x);
    const Axis up = axis_for(y_, &MeanPoint::y);
    if (groups_.are_repeated_rows()) draw_spreads(canvas, frame, across, up);
    std::vector<Polyline> lines;
    for (std::int64_t group = 0; group < groups_.count(); ++group) {
      lines.push_back({{}, groups_.colour(group)});
      for (const MeanPoint& point : traces_[group]) {
        lines.back().points.push_back(
            point.count == 0 ? Pixel{NAN, NAN}
                             : Pixel{frame.x(across.share(point.x)), frame.y(up.share(point.y))});
      }
    }
    if (joining_ == Joining::always || (joining_ == Joining::if_smooth && !leap_about(lines, frame))) {
      draw_joined(canvas, frame, lines);
    } else {
      draw_unjoined(canvas, frame, lines);
    }
    canvas.axes(frame, across, up);
    canvas.note(frame,
                gaps_remark(has_missing_ && !x_.series.is_padded() && !y_.series.is_padded(), has_infinite_));
  }

  [[nodiscard]] std::string caption(const Summary& summary) const override {
    return draws_failed_samples() && summary.failed() > 0 ? "a failed sample is drawn as far as it got"
                                                          : groups_.caption();
  }
  [[nodiscard]] bool is_tall() const override { return joining_ != Joining::always; }
  [[nodiscard]] bool needs_legend() const override { return true; }
  // What was saved before a failure stands, and shows how it came about.
  [[nodiscard]] bool draws_failed_samples() const override {
    return groups_.are_samples() && (x_.series.times || y_.series.times);
  }

 private:
  void draw_spreads(Canvas& canvas, const Frame& frame, const Axis& across, const Axis& up) const {
    for (std::int64_t group = 0; group < groups_.count(); ++group) {
      const std::vector<MeanPoint>& trace = traces_[group];
      if (std::ranges::none_of(trace, [](const MeanPoint& point) { return point.sd() > 0; })) continue;
      const auto edge = [&](double sign) {
        std::vector<Pixel> pixels;
        for (const MeanPoint& point : trace) {
          pixels.push_back(
              point.count == 0 || !std::isfinite(point.sd())
                  ? Pixel{NAN, NAN}
                  : Pixel{frame.x(across.share(point.x)), frame.y(up.share(point.y + sign * point.sd()))});
        }
        return pixels;
      };
      draw_ribbon(canvas, edge(1), edge(-1), groups_.colour(group));
    }
  }

  [[nodiscard]] Axis axis_for(const Side& side, double MeanPoint::* coordinate) const {
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    const auto cover = [&](double value) {
      if (!std::isfinite(value)) return;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    };
    for (const std::vector<MeanPoint>& trace : traces_) {
      for (const MeanPoint& point : trace) {
        if (point.count == 0) continue;
        const double spread = groups_.are_repeated_rows() && coordinate == &MeanPoint::y ? point.sd() : 0;
        for (const double offset : {-spread, 0.0, spread}) cover(point.*coordinate + offset);
      }
    }
    // All the times are shown, so that it is plain where a line ends early.
    const bool is_shared_axis = !side.series.column && joining_ == Joining::always;
    if (is_shared_axis) {
      for (const std::int64_t position : side.series.positions) cover(side.series.numbers[position]);
    }
    if (least > greatest) return {side.series.title(), 0, 1};
    return is_shared_axis ? Axis(side.series.title(), least, greatest, side.is_logarithmic)
                          : Axis::around(side.series.title(), least, greatest, side.is_logarithmic);
  }

  Side x_;
  Side y_;
  Joining joining_;
  const Groups& groups_;
  std::size_t status_column_;
  std::vector<std::vector<MeanPoint>> traces_;
  bool has_missing_ = false;
  bool has_infinite_ = false;
};

}  // namespace

std::unique_ptr<Panel> traces(Side x, Side y, Joining joining, const Groups& groups,
                              std::size_t status_column) {
  return std::make_unique<Traces>(std::move(x), std::move(y), joining, groups, status_column);
}

}  // namespace kernelc::study
