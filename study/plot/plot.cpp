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

}  // namespace

Plot::Plot(const Description& model, const Ensemble& ensemble, std::span<const Column> columns,
           const std::map<std::string, Times>& times, const PlotChoice& choice)
    : model_(model.name),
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
  for (const auto& panel : plan_.panels) std::ranges::copy(panel->described(), std::back_inserter(places));
  return places;
}

void Plot::take(const Batch& batch) {
  groups_->take(batch);
  for (const auto& panel : plan_.panels) panel->take(batch);
}

bool Plot::any_panel(bool (Panel::*test)() const) const { return std::ranges::any_of(plan_.panels, test); }

std::string Plot::subtitle(const Summary& summary) const {
  std::string text = count_of(summary.samples, "sample");
  if (summary.failed() > 0) {
    const std::string failed = with_separators(summary.failed());
    text += any_panel(&Panel::draws_failed_samples) ? ", of which " + failed + " failed"
                                                    : ", less " + failed + " that failed";
  }
  if (plan_.left_out > 0)
    text += fmt::format("; {} left out, which --keep can choose", count_of(plan_.left_out, "graph"));
  return warning() ? text + "; " + *warning() : text;
}

std::string Plot::svg(const Summary& summary) const {
  if (const std::optional<std::string> cause = nothing_to_draw()) throw Error("no plot: " + *cause);
  const auto& panels = plan_.panels;
  const std::size_t across = std::min<std::size_t>(panels.size(), 2);
  const std::size_t down = (panels.size() + 1) / 2;
  const double width = across == 1 ? 720 : 900;
  const bool is_tall = any_panel(&Panel::is_tall);
  const double panel_height = across == 1 ? (is_tall ? 540 : 400) : (is_tall ? 340 : 270);
  Canvas canvas(width, model_);
  canvas.text(16, 26, Canvas::Anchor::start, model_, R"(font-size="16" font-weight="bold")");
  canvas.text(16, 44, Canvas::Anchor::start, subtitle(summary), R"(fill="#555")");
  double heading = 56;
  if (any_panel(&Panel::needs_legend)) heading += canvas.legend(heading, groups_->legend());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const std::size_t row = i / across;
    const double panel_width = width / static_cast<double>(across);
    const Frame frame{static_cast<double>(i % across) * panel_width + 80,
                      heading + static_cast<double>(row) * panel_height + 34, panel_width - 104,
                      panel_height - 82};
    panels[i]->draw(canvas, frame, summary);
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
