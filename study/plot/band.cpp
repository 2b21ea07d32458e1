#include <numeric>

#include "study/plot/curve.hpp"
#include "study/plot/panel.hpp"

namespace kernelc::study {
namespace {

constexpr std::int64_t most_points_of_a_band = 1000;

Axis axis_of_band(const Side& x) {
  const Series& along = x.series;
  return {along.title(), along.numbers[along.positions.front()], along.numbers[along.positions.back()],
          x.is_logarithmic};
}

std::string remark_on(std::span<const Statistics> all) {
  return gaps_remark(std::ranges::any_of(all, [](const Statistics& each) { return each.missing > 0; }),
                     std::ranges::any_of(all, [](const Statistics& each) { return each.infinite > 0; }));
}

class Band final : public Panel {
 public:
  Band(Side x, Series y) : x_(std::move(x)), y_(std::move(y)) {}

  [[nodiscard]] std::vector<ElementPlace> described() const override {
    std::vector<ElementPlace> places;
    for (const std::int64_t position : y_.positions) places.push_back({*y_.column, position});
    return places;
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const override {
    std::vector<CurvePoint> points;
    std::vector<Statistics> all;
    for (const ElementPlace place : described()) {
      const Statistics& values = all.emplace_back(summary.at(place).statistics());
      points.push_back(
          {x_.series.numbers[x_.series.positions[points.size()]], values.p05, values.p50, values.p95});
    }
    draw_curve(canvas, frame, axis_of_band(x_), y_.title(), points);
    canvas.note(frame, remark_on(all));
  }

  [[nodiscard]] std::string caption(const Summary& /*summary*/) const override {
    return "median, and 5 to 95%";
  }

 private:
  Side x_;
  Series y_;
};

/// Describes each sample's least and greatest value in spans of about a pixel, so that no spike falls
/// between.
class ThinnedBand final : public Panel {
 public:
  ThinnedBand(const Side& x, Series y, std::int64_t samples, std::size_t status_column)
      : across_(axis_of_band(x)), y_(std::move(y)), status_column_(status_column) {
    constexpr double most_spans = most_points_of_a_band / 2.0;
    const auto span_of = [&](double time) {
      return std::min(std::floor(across_.share(time) * most_spans), most_spans - 1);
    };
    for (std::int64_t i = 0; i < y_.size(); ++i) {
      const double time = x.series.numbers[x.series.positions[i]];
      if (spans_.empty() || span_of(time) != span_of(spans_.back().start))
        spans_.push_back({{samples, 0}, {samples, 0}, time});
      spans_.back().end = time;
      ++spans_.back().count;
    }
  }

  void take(const Batch& batch) override {
    const std::span codes = batch.arrays[status_column_]->elements<std::uint8_t>();
    std::vector<double> values;
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      if (is_failure(Status{codes[row]})) continue;
      values.clear();
      y_.read(batch, row, values);
      auto next = values.begin();
      for (Span& span : spans_) {
        double least = NAN;
        double greatest = NAN;
        for (const auto end = next + span.count; next != end; ++next) {
          least = std::fmin(least, *next);
          greatest = std::fmax(greatest, *next);
        }
        span.least.add(least);
        span.greatest.add(greatest);
      }
    }
  }

  void draw(Canvas& canvas, const Frame& frame, const Summary& /*summary*/) const override {
    std::vector<CurvePoint> points;
    std::vector<Statistics> all;
    for (Span span : spans_) {
      span.least.finish();
      span.greatest.finish();
      const Statistics low = all.emplace_back(span.least.statistics());
      const Statistics high = all.emplace_back(span.greatest.statistics());
      const bool falls = !points.empty() && points.back().middle > std::midpoint(low.p50, high.p50);
      points.push_back({span.start, low.p05, falls ? high.p50 : low.p50, high.p95});
      points.push_back({span.end, low.p05, falls ? low.p50 : high.p50, high.p95});
    }
    draw_curve(canvas, frame, across_, y_.title(), points);
    canvas.note(frame, remark_on(all));
  }

  [[nodiscard]] std::string caption(const Summary& /*summary*/) const override {
    return "median, and 5 to 95%, of the extremes within each pixel";
  }

 private:
  struct Span {
    Distribution least;
    Distribution greatest;
    double start = 0;
    double end = 0;
    std::int64_t count = 0;
  };

  Axis across_;
  Series y_;
  std::size_t status_column_;
  std::vector<Span> spans_;
};

}  // namespace

std::unique_ptr<Panel> band(Side x, Series y, std::int64_t samples, std::size_t status_column) {
  if (y.size() <= most_points_of_a_band) return std::make_unique<Band>(std::move(x), std::move(y));
  return std::make_unique<ThinnedBand>(x, std::move(y), samples, status_column);
}

}  // namespace kernelc::study
