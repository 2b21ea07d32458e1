#include "study/plot/curve.hpp"
#include "study/plot/panel.hpp"

namespace kernelc::study {
namespace {

class Band final : public Panel {
 public:
  Band(Subject subject, Times times, std::int64_t stride)
      : subject_(std::move(subject)), axis_name_(std::move(times.name)) {
    std::vector<Moment> all;
    for (std::int64_t i = 0; i < std::ssize(times.values); ++i) {
      if (std::isfinite(times.values[i]))
        all.push_back({times.values[i], {subject_.place.column, subject_.place.position + i * stride}});
    }
    std::ranges::sort(all);
    constexpr std::size_t most_times = 1000;
    is_thinned_ = all.size() > most_times;
    for (std::size_t i = 0; i < std::min(all.size(), most_times); ++i)
      moments_.push_back(all[is_thinned_ ? i * (all.size() - 1) / (most_times - 1) : i]);
  }

  [[nodiscard]] std::vector<ElementPlace> described() const override {
    std::vector<ElementPlace> places;
    for (const Moment& moment : moments_) places.push_back(moment.place);
    return places;
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const override {
    std::vector<CurvePoint> points;
    bool has_missing = false;
    bool has_infinite = false;
    for (const Moment& moment : moments_) {
      const Statistics& values = summary.at(moment.place).statistics();
      points.push_back({moment.time, values.p05, values.p50, values.p95});
      has_missing |= values.missing > 0;
      has_infinite |= std::isinf(values.min) || std::isinf(values.max);
    }
    const Axis across =
        points.empty() ? Axis(axis_name_, 0, 1) : Axis(axis_name_, points.front().x, points.back().x);
    draw_curve(canvas, frame, across, subject_.name, points);
    const std::string infinite = has_infinite ? "some values are infinite" : "";
    canvas.note(frame, has_missing ? "NaN is left out" + (has_infinite ? "; " + infinite : "") : infinite);
  }

  [[nodiscard]] std::string caption(const Summary& summary) const override {
    std::string thinning = is_thinned_ ? "at 1,000 of the times" : "";
    if (summary.samples == 1) return thinning;
    return "median, and 5 to 95%" + (is_thinned_ ? ", " + thinning : "");
  }

 private:
  struct Moment {
    double time;
    ElementPlace place;

    auto operator<=>(const Moment&) const = default;
  };

  Subject subject_;
  std::string axis_name_;
  std::vector<Moment> moments_;
  bool is_thinned_ = false;
};

}  // namespace

std::unique_ptr<Panel> band(Subject subject, Times times, std::int64_t stride) {
  return std::make_unique<Band>(std::move(subject), std::move(times), stride);
}

}  // namespace kernelc::study
