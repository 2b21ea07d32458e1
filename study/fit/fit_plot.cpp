#include "study/fit/fit_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "study/plot/canvas.hpp"
#include "study/plot/colours.hpp"
#include "study/plot/polyline.hpp"
#include "study/running/batch_runner.hpp"
#include "study/statistics/summary.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

constexpr std::int64_t most_panels = 12;

/// One match of one sample. Each element of `across` has equally many of the other two.
struct Comparison {
  std::string title;
  std::string across_name;
  std::string name;
  std::vector<double> across;
  std::vector<double> fitted;
  std::vector<double> data;
};

/// A complex number gives its two parts.
std::vector<double> reals_of(const Array& values, std::size_t parts) {
  std::vector<double> reals;
  values.visit([&](auto elements) {
    for (const auto& element : elements) {
      reals.push_back(static_cast<double>(std::real(element)));
      if (parts == 2) reals.push_back(static_cast<double>(std::imag(element)));
    }
  });
  return reals;
}

std::string title_of(const Job& job, std::int64_t row) {
  return job.ensemble.labels.empty() ? "sample " + job.cite_row(row) : job.label_of(row);
}

class Comparer {
 public:
  Comparer(const Job& job, FitPlan::Match match)
      : job_(job), model_(job.model.description()), match_(std::move(match)) {
    if (model_.find_result(times_of(match_.output)) != nullptr) {
      across_ = times_of(match_.output);
      return;
    }
    // The first other vector of that length is mostly the one that the data were measured along.
    const Shape& shape = model_.find_result(match_.output)->shape;
    for (const InputInfo& input : model_.inputs) {
      const bool is_data = input.kind == InputInfo::Kind::array || input.kind == InputInfo::Kind::param;
      if (!is_data || shape.empty() || input.shape != Shape{shape[0]} || is_complex(input.type) ||
          input.name == match_.data || input.name == match_.deviation ||
          input.start_of_fit != InputInfo::Start::none)
        continue;
      across_ = input.name;
      break;
    }
  }

  [[nodiscard]] Comparison compare(const RunRequest& whole, std::int64_t row) const {
    OneSample alone(job_.ensemble, whole, row);
    for (const std::string& name :
         std::set<std::string>{match_.output, match_.data, across_, fit_names::converged}) {
      if (model_.find_result(name) != nullptr) alone.request.keep->push_back(name);
    }
    const RunResult run = job_.model.run(alone.request);
    const auto values_of = [&](const std::string& name, std::size_t parts) {
      if (model_.find_result(name) != nullptr) return reals_of(run[name], parts);
      return reals_of(
          std::ranges::find(job_.ensemble.shared, model_.find_input(name), &SharedInput::info)->values,
          parts);
    };
    const ResultInfo& output = *model_.find_result(match_.output);
    const bool has_converged = run[fit_names::converged].elements<std::uint8_t>()[0] != 0;
    Comparison made{.title = title_of(job_, row) + (has_converged ? "" : ": not converged"),
                    .across_name = across_.empty()                      ? "index"
                                   : across_ == times_of(match_.output) ? "t"
                                                                        : across_,
                    .name = match_.output,
                    .fitted = values_of(match_.output, parts_of(output.type)),
                    .data = values_of(match_.data, parts_of(output.type))};
    if (across_.empty()) {
      const std::size_t width =
          element_count(output.shape.empty() ? Shape() : without_sample_axis(output.shape)) *
          parts_of(output.type);
      made.across.resize(made.fitted.size() / std::max<std::size_t>(width, 1));
      std::iota(made.across.begin(), made.across.end(), 0);
    } else {
      made.across = values_of(across_, 1);
    }
    return made;
  }

 private:
  const Job& job_;
  const Description& model_;
  FitPlan::Match match_;
  std::string across_;  ///< empty for the index
};

Axis axis_around(const std::string& name, std::initializer_list<std::span<const double>> lists) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const std::span<const double> values : lists) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  return least <= greatest ? Axis::around(name, least, greatest) : Axis(name, 0, 1);
}

void draw(Canvas& canvas, const Frame& frame, const Comparison& fit) {
  const Axis across = axis_around(fit.across_name, {fit.across});
  const Axis up = axis_around(fit.name, {fit.fitted, fit.data});
  std::multimap<double, std::size_t> in_order;
  for (std::size_t i = 0; i < fit.across.size(); ++i) {
    if (std::isfinite(fit.across[i])) in_order.emplace(fit.across[i], i);
  }
  const std::size_t width = in_order.empty() ? 0 : fit.fitted.size() / fit.across.size();
  const auto lines_of = [&](const std::vector<double>& values) {
    std::vector<Polyline> lines;
    for (std::size_t column = 0; column < width; ++column) {
      lines.push_back({{}, std::string(distinct_colours.at(column % distinct_colours.size()))});
      for (const auto& [place, i] : in_order) {
        // Data may be one number for all.
        const double value = values[(i * width + column) % values.size()];
        lines.back().points.push_back(std::isfinite(value)
                                          ? Pixel{frame.x(across.share(place)), frame.y(up.share(value))}
                                          : Pixel{NAN, NAN});
      }
    }
    return lines;
  };
  std::vector<Polyline> fitted = lines_of(fit.fitted);
  // One value would hide among the dots, so it is drawn as a level.
  for (Polyline& line : fitted) {
    if (line.points.size() == 1)
      line.points = {{frame.x(0), line.points[0].y}, {frame.x(1), line.points[0].y}};
  }
  draw_joined(canvas, frame, fitted, Dots::where_alone);
  draw_unjoined(canvas, frame, lines_of(fit.data));
  canvas.axes(frame, across, up);
  canvas.text(frame.left, frame.top - 8, Canvas::Anchor::start, fit.title, R"(font-size="12")");
}

}  // namespace

std::string plot_fits(const Job& job, RunRequest request) {
  const std::vector<FitPlan::Match>& matches = job.model.variant().fit.value().matches;
  const std::int64_t samples = job.ensemble.samples;
  if (samples == 0) throw Error("no plot: there are no samples");
  const std::int64_t shown = std::clamp<std::int64_t>(most_panels / std::ssize(matches), 1, samples);
  const std::int64_t panels = shown * std::ssize(matches);
  const std::int64_t across = panels > 4 && matches.size() != 2 ? 3 : std::min<std::int64_t>(panels, 2);
  const double width = across == 1 ? 720 : 960;
  const double panel_width = width / static_cast<double>(across);
  const double panel_height = across == 1 ? 400 : 250;
  constexpr double heading = 52;

  const std::string& name = job.model.description().name;
  Canvas canvas(width, name);
  canvas.text(16, 26, Canvas::Anchor::start, name, R"(font-size="16" font-weight="bold")");
  canvas.text(16, 44, Canvas::Anchor::start,
              fmt::format("{}{}; dots are data, and lines join the fitted values",
                          shown < samples ? fmt::format("{} of ", shown) : "", count_of(samples, "fit")),
              R"(fill="#555")");
  request.progress = {};
  for (std::int64_t panel = 0; panel < panels; ++panel) {
    const auto [sample, match] = std::div(panel, std::ssize(matches));
    const auto [down, right] = std::div(panel, across);
    const auto row = static_cast<std::int64_t>(static_cast<long double>(sample) * samples / shown);
    const Frame frame{static_cast<double>(right) * panel_width + 74,
                      heading + static_cast<double>(down) * panel_height + 28, panel_width - 92,
                      panel_height - 76};
    draw(canvas, frame, Comparer(job, matches[match]).compare(request, row));
  }
  const std::int64_t rows = (panels + across - 1) / across;
  return std::move(canvas).finish(heading + static_cast<double>(rows) * panel_height);
}

}  // namespace kernelc::study
