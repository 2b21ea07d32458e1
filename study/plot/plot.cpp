#include "study/plot/plot.hpp"

#include <fmt/format.h>

#include <numeric>

#include "study/inputs/input_names.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// Results of a lower rank are drawn first.
enum class Rank { saved, output, state, input, count, never };

Rank rank_of(const Column& column, const Description& model, const Ensemble& ensemble, bool is_saved) {
  const auto is_axis = [&](const VaryingInput& input) {
    return input.swept() != nullptr && result_name(*input.info) == column.name;
  };
  if (column.type == DType::u8 || std::ranges::any_of(ensemble.varying, is_axis)) return Rank::never;
  if (is_saved) return Rank::saved;
  if (!model.is_kernel && (column.name == "t" || column.name == "accepted" || column.name == "rejected"))
    return Rank::count;
  const InputInfo* input = model.find_input(column.name);
  if (input == nullptr || input->kind == InputInfo::Kind::solve_key) return Rank::output;
  return input->kind == InputInfo::Kind::initial_value ? Rank::state : Rank::input;
}

/// `x`, or `x[:,1]` for a vector that is saved at several times.
std::string name_over_time(const Column& column, std::int64_t position) {
  std::string name = described_name(column, position);
  const std::size_t open = name.find('[');
  return column.shape.size() == 1 ? name.erase(open, 3) : name.replace(open + 1, 1, ":");
}

}  // namespace

Plot::Plot(const Description& model, const Ensemble& ensemble, std::span<const Column> columns,
           const std::map<std::string, Times>& times, const PlotChoice& choice)
    : model_(model.name) {
  const bool chosen = choice.results.has_value();
  std::vector<const VaryingInput*> sweeps;
  for (const VaryingInput& input : ensemble.varying) {
    if (input.swept() != nullptr && input.swept()->sweep.count > 1) sweeps.push_back(&input);
  }
  has_heat_maps_ = sweeps.size() > 1;

  // A sweep asks how the results depend on it, which a band over all its points would not show.
  std::multimap<Rank, std::size_t> ranked;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Rank rank = rank_of(columns[i], model, ensemble, times.contains(columns[i].name));
    if (rank == Rank::never || (!chosen && rank >= (sweeps.empty() ? Rank::count : Rank::input))) continue;
    ranked.emplace(chosen ? Rank::output : rank == Rank::saved && !sweeps.empty() ? Rank::state : rank, i);
  }

  const std::size_t most_panels = has_heat_maps_ ? 4 : 6;
  std::vector<ElementPlace> places;
  for (const auto& [rank, i] : ranked) {
    const Shape& shape = columns[i].shape;
    const std::int64_t count =
        element_count(times.contains(columns[i].name) ? without_sample_axis(shape) : shape);
    const std::int64_t taken =
        std::min<std::int64_t>(count, static_cast<std::int64_t>(most_panels - places.size()));
    for (std::int64_t position = 0; position < taken; ++position) places.push_back({i, position});
    panels_left_out_ += count - taken;
  }

  for (const ElementPlace place : places) {
    const Column& column = columns[place.column];
    Subject subject{described_name(column, place.position), place, status_column(columns)};
    if (const auto saved = times.find(column.name); saved != times.end()) {
      subject.name = name_over_time(column, place.position);
      panels_.push_back(band(subject, saved->second, element_count(without_sample_axis(column.shape))));
    } else if (has_heat_maps_) {
      panels_.push_back(heat_map(subject, *sweeps[0], *sweeps[1], places.size() == 1 ? 128 : 64));
    } else {
      panels_.push_back(sweeps.empty() ? histogram(subject) : line(subject, *sweeps[0]));
    }
  }
}

std::optional<std::string> Plot::nothing_to_draw() const {
  if (!panels_.empty()) return std::nullopt;
  return "the run keeps no result that could be drawn";
}

std::vector<ElementPlace> Plot::described() const {
  std::vector<ElementPlace> places;
  for (const auto& panel : panels_) std::ranges::copy(panel->described(), std::back_inserter(places));
  return places;
}

void Plot::take(const Batch& batch) {
  for (const auto& panel : panels_) panel->take(batch);
}

std::string Plot::subtitle(const Summary& summary) const {
  std::string text = count_of(summary.samples, "sample");
  if (summary.failed() > 0) text += fmt::format(", less {} that failed", with_separators(summary.failed()));
  if (panels_left_out_ > 0)
    text += fmt::format("; {} left out, which --keep can choose", count_of(panels_left_out_, "graph"));
  return text;
}

std::string Plot::svg(const Summary& summary) const {
  if (const std::optional<std::string> cause = nothing_to_draw()) throw Error("no plot: " + *cause);
  const std::size_t across = std::min<std::size_t>(panels_.size(), 2);
  const std::size_t down = (panels_.size() + 1) / 2;
  const double width = across == 1 ? 720 : 900;
  const double panel_height = across == 1 ? (has_heat_maps_ ? 540 : 400) : (has_heat_maps_ ? 340 : 270);
  constexpr double heading = 56;
  Canvas canvas(width, heading + static_cast<double>(down) * panel_height, model_);
  canvas.text(16, 26, Canvas::Anchor::start, model_, R"(font-size="16" font-weight="bold")");
  canvas.text(16, 44, Canvas::Anchor::start, subtitle(summary), R"(fill="#555")");
  for (std::size_t i = 0; i < panels_.size(); ++i) {
    const std::size_t row = i / across;
    const double panel_width = width / static_cast<double>(across);
    const Frame frame{static_cast<double>(i % across) * panel_width + 80,
                      heading + static_cast<double>(row) * panel_height + 34, panel_width - 104,
                      panel_height - 82};
    panels_[i]->draw(canvas, frame, summary);
    const std::string caption = panels_[i]->caption(summary);
    if (!caption.empty())
      canvas.text(frame.left, frame.top - 19, Canvas::Anchor::start, caption,
                  R"(font-size="11" fill="#555")");
  }
  return std::move(canvas).finish();
}

Times common_times(const Array& times) {
  const std::vector<double> all =
      times.visit_real([](auto values) { return std::vector<double>(values.begin(), values.end()); });
  const std::int64_t count = times.shape()[1];
  if (!all.empty() && std::equal(all.begin() + count, all.end(), all.begin()))
    return {"t", {all.begin(), all.begin() + count}};
  Times counted{"index of the time, which differs between samples", std::vector<double>(count)};
  std::iota(counted.values.begin(), counted.values.end(), 0);
  return counted;
}

}  // namespace kernelc::study
