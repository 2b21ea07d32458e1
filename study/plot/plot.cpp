#include "study/plot/plot.hpp"

#include <fmt/format.h>

#include <numeric>

#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

std::vector<SweepAxis> sweeps_of_several_points(const Ensemble& ensemble) {
  std::vector<SweepAxis> sweeps;
  for (const VaryingInput& input : ensemble.varying) {
    if (input.swept() != nullptr && sweeps.emplace_back(input).points() < 2) sweeps.pop_back();
  }
  return sweeps;
}

std::string have_no_values(std::span<const std::string> results) {
  std::vector<std::string> names;
  for (const std::string& name : results) names.push_back(cite(name));
  return fmt::format("{} {} no values", fmt::join(names, ", "), names.size() == 1 ? "has" : "have");
}

std::string are_blank(std::span<const std::string> results) {
  if (results.size() == 1) return cite(results[0]) + " is NaN throughout";
  return fmt::format("{} and {} are NaN throughout", cite(results[0]),
                     results.size() == 2 ? cite(results[1]) : fmt::format("{} more", results.size() - 1));
}

}  // namespace

Plot::Plot(const Description& model, const Ensemble& ensemble, std::span<const Column> columns,
           const std::map<std::string, Times>& times, const PlotChoice& choice)
    : model_(model.name),
      status_column_(status_column(columns)),
      sweeps_(sweeps_of_several_points(ensemble)),
      groups_(std::make_unique<Groups>(ensemble, columns, sweeps_)),
      plan_(plan_panels({model, ensemble, columns, times, sweeps_, *groups_}, choice)) {}

std::optional<std::string> Plot::nothing_to_draw() const {
  if (!plan_.panels.empty()) return std::nullopt;
  const std::string cause = "the run keeps no result that could be drawn";
  return plan_.empty_results.empty() ? cause : cause + ": " + have_no_values(plan_.empty_results);
}

std::optional<std::string> Plot::warning() const {
  if (plan_.panels.empty() || plan_.empty_results.empty()) return std::nullopt;
  return have_no_values(plan_.empty_results) + " to draw";
}

std::vector<ElementPlace> Plot::described() const {
  std::vector<ElementPlace> places;
  for (const PlannedPanel& each : plan_.panels)
    std::ranges::copy(each.panel->described(), std::back_inserter(places));
  return places;
}

void Plot::take(const Batch& batch) {
  groups_->take(batch);
  // Once the room is filled with panels that have values, the rest can never be drawn.
  auto next = plan_.panels.begin();
  for (std::int64_t filled = 0; next != plan_.panels.end() && filled < plan_.room; ++next) {
    next->take(batch, status_column_);
    filled += static_cast<int>(!next->blank);
  }
  plan_.panels.erase(next, plan_.panels.end());
}

bool Plot::Shown::any(bool (Panel::*test)() const) const {
  return std::ranges::any_of(panels, test, &PlannedPanel::panel);
}

Plot::Shown Plot::choose_panels() const {
  // Empty frames are better than no picture, where nothing has a value.
  const bool is_all_blank =
      std::ranges::all_of(plan_.panels, [](const PlannedPanel& each) { return each.blank.has_value(); });
  Shown shown;
  for (const PlannedPanel& each : plan_.panels) {
    if (std::ssize(shown.panels) == plan_.room) break;
    if (each.blank && !is_all_blank) {
      shown.blank_results.push_back(each.blank->name);
    } else {
      shown.panels.push_back(&each);
    }
  }
  return shown;
}

std::string Plot::subtitle(const Shown& shown, const Summary& summary) const {
  std::string text = count_of(summary.samples, "sample");
  if (summary.failed() > 0) {
    const std::string failed = with_separators(summary.failed());
    text += shown.any(&Panel::draws_failed_samples) ? ", of which " + failed + " failed"
                                                    : ", less " + failed + " that failed";
  }
  if (!shown.blank_results.empty()) text += "; " + are_blank(shown.blank_results);
  const std::int64_t left_out = plan_.graphs - std::ssize(shown.panels) - std::ssize(shown.blank_results);
  if (left_out > 0)
    text += fmt::format("; {} left out (name results to choose)", count_of(left_out, "graph"));
  return warning() ? text + "; " + *warning() : text;
}

std::string Plot::svg(const Summary& summary) const {
  if (const std::optional<std::string> cause = nothing_to_draw()) throw Error("no plot: " + *cause);
  const Shown shown = choose_panels();
  const auto& panels = shown.panels;
  const std::size_t across = std::min<std::size_t>(panels.size(), 2);
  const std::size_t down = (panels.size() + 1) / 2;
  const double width = across == 1 ? 720 : 900;
  const bool is_tall = shown.any(&Panel::is_tall);
  const double panel_height = across == 1 ? (is_tall ? 540 : 400) : (is_tall ? 340 : 270);
  Canvas canvas(width, model_);
  canvas.text(16, 26, Canvas::Anchor::start, model_, R"(font-size="16" font-weight="bold")");
  canvas.text(16, 44, Canvas::Anchor::start, subtitle(shown, summary), R"(fill="#555")");
  double heading = 56;
  if (shown.any(&Panel::needs_legend)) heading += canvas.legend(heading, groups_->legend());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const std::size_t row = i / across;
    const double panel_width = width / static_cast<double>(across);
    const Frame frame{static_cast<double>(i % across) * panel_width + 80,
                      heading + static_cast<double>(row) * panel_height + 34, panel_width - 104,
                      panel_height - 82};
    panels[i]->panel->draw(canvas, frame, summary);
    const std::string caption = panels[i]->caption(summary);
    if (!caption.empty())
      canvas.text(frame.left, frame.top - 19, Canvas::Anchor::start, caption,
                  R"(font-size="11" fill="#555")");
  }
  return std::move(canvas).finish(heading + static_cast<double>(down) * panel_height);
}

Times common_times(const Array& times) {
  const std::vector<double> all =
      times.visit_real([](auto values) { return std::vector<double>(values.begin(), values.end()); });
  const std::int64_t count = times.shape()[1];
  const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  if (!all.empty() && std::equal(all.begin() + count, all.end(), all.begin(), is_same))
    return {"t", {all.begin(), all.begin() + count}};
  Times counted{"index of the time, which differs between samples", std::vector<double>(count)};
  std::iota(counted.values.begin(), counted.values.end(), 0);
  return counted;
}

}  // namespace kernelc::study
