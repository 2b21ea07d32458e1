#include <fmt/format.h>

#include <cmath>

#include "study/plot/canvas.hpp"
#include "study/report/text_table.hpp"
#include "study/sensitivity/indices.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

constexpr double picture_width = 720;

struct IndexKind {
  const char* name;
  Estimate SobolIndices::* index;
  const char* colour;
};

constexpr std::array<IndexKind, 2> index_kinds = {
    {{"first order", &SobolIndices::first, "#8fb4de"}, {"total", &SobolIndices::total, "#f0b878"}}};

/// From 0 to 1, or as far as an estimate strays.
Axis axis_of_shares(std::string name, const OutputIndices& output) {
  double least = 0;
  double most = 1;
  for (const std::vector<SobolIndices>& elements : output.by_input) {
    for (const auto& [first, total] : elements) {
      least = std::fmin(least, std::fmin(first.value, first.low));
      most = std::fmax(most, std::fmax(total.value, total.high));
    }
  }
  return {std::move(name), least, most};
}

/// The inputs that matter most, in their own order.
std::vector<std::size_t> leading_inputs(const OutputIndices& output, std::size_t room) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const std::vector<SobolIndices>& elements : output.by_input) {
    double most = 0;
    for (const SobolIndices& element : elements) most = std::fmax(most, element.total.value);
    ranked.emplace_back(-most, ranked.size());
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> leading;
  for (std::size_t i = 0; i < std::min(room, ranked.size()); ++i) leading.push_back(ranked[i].second);
  std::ranges::sort(leading);
  return leading;
}

void note_left_out(Canvas& canvas, const Frame& frame, std::size_t shown, std::size_t all) {
  if (shown < all) canvas.note(frame, fmt::format("the {} of {} inputs that matter most", shown, all));
}

/// Two bars for each input. Gives the height.
double draw_bars(Canvas& canvas, double top, const OutputIndices& output, std::span<const std::string> inputs) {
  constexpr double bar = 12;
  const std::vector<std::size_t> shown = leading_inputs(output, 30);
  std::vector<LegendEntry> legend;
  std::size_t longest = 0;
  for (const IndexKind& kind : index_kinds) legend.push_back({kind.name, kind.colour});
  for (const std::size_t input : shown) longest = std::max(longest, character_count(inputs[input]));
  const double left = std::clamp(40 + 7.0 * static_cast<double>(longest), 80.0, 300.0);
  const auto rows = static_cast<double>(shown.size());
  const Frame frame{left, top + canvas.legend(top, legend) + 20, picture_width - left - 24, 3 * bar * rows};
  const Axis across = axis_of_shares("share of the variance of " + output.column.name, output);
  Axis up("", rows - 0.5, -0.5);
  const auto x = [&](double share) { return frame.x(across.share(share)); };
  for (std::size_t row = 0; row < shown.size(); ++row) {
    up.mark(static_cast<double>(row), inputs[shown[row]]);
    double y = frame.y(up.share(static_cast<double>(row))) - bar;
    for (const IndexKind& kind : index_kinds) {
      const auto [value, low, high] = output.by_input[shown[row]].front().*kind.index;
      if (!std::isnan(value)) {
        canvas.path(fmt::format("M{:.1f} {:.1f}H{:.1f}v{}H{:.1f}z", x(0), y, x(value), bar, x(0)),
                    fmt::format(R"(fill="{}")", kind.colour));
      }
      if (!std::isnan(low)) {
        canvas.path(fmt::format("M{:.1f} {:.1f}v6m0 -3H{:.1f}m0 -3v6", x(low), y + bar / 2 - 3, x(high)),
                    R"(fill="none" stroke="#222")");
      }
      y += bar;
    }
  }
  note_left_out(canvas, frame, shown.size(), inputs.size());
  canvas.axes(frame, across, up);
  return frame.top + frame.height + 56 - top;
}

/// A line along the elements for each input, first of one index and then of the other. Gives the height.
double draw_lines(Canvas& canvas, double top, const OutputIndices& output, std::span<const std::string> inputs) {
  const std::vector<std::size_t> shown = leading_inputs(output, distinct_colours.size());
  std::vector<LegendEntry> legend;
  for (const std::size_t input : shown)
    legend.push_back({inputs[input], std::string(distinct_colours.at(legend.size()))});
  const std::int64_t size = element_count(output.column.shape);
  const std::int64_t stride = 1 + size / 500;
  Frame frame{80, top + canvas.legend(top, legend) + 20, picture_width / 2 - 104, 220};
  const Axis across = Axis::around("element of " + output.column.name, 0, static_cast<double>(size - 1));
  for (const IndexKind& kind : index_kinds) {
    const Axis up = axis_of_shares(kind.name, output);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      std::string line;
      std::string intervals;
      char move = 'M';
      for (std::int64_t element = 0; element < size; element += stride) {
        const auto [value, low, high] = output.by_input[shown[i]][element].*kind.index;
        const double x = frame.x(across.share(static_cast<double>(element)));
        if (!std::isnan(value)) line += fmt::format("{}{:.1f} {:.1f}h0", move, x, frame.y(up.share(value)));
        if (!std::isnan(low))
          intervals += fmt::format("M{:.1f} {:.1f}V{:.1f}", x, frame.y(up.share(low)), frame.y(up.share(high)));
        move = std::isnan(value) ? 'M' : 'L';
      }
      const std::string stroke = fmt::format(R"(fill="none" stroke="{}")", legend[i].colour);
      canvas.path(intervals, stroke + R"( opacity="0.4")");
      canvas.path(line, stroke + R"( stroke-width="2" stroke-linecap="round")");
    }
    note_left_out(canvas, frame, shown.size(), inputs.size());
    canvas.axes(frame, across, up);
    frame.left += picture_width / 2;
  }
  return frame.top + frame.height + 56 - top;
}

}  // namespace

std::string render_sensitivity_svg(const Sensitivity& found) {
  constexpr std::size_t most_outputs = 8;
  std::string subtitle = fmt::format("Sobol's indices with {:.0f}% intervals, from {}", 100 * confidence_level,
                                     count_of(found.samples, "sample"));
  if (found.outputs.size() > most_outputs) {
    subtitle += fmt::format("; {} left out (name results to choose)",
                            count_of(static_cast<std::int64_t>(found.outputs.size() - most_outputs), "result"));
  }
  Canvas canvas(picture_width, found.model);
  canvas.text(16, 26, Canvas::Anchor::start, found.model, R"(font-size="16" font-weight="bold")");
  canvas.text(16, 44, Canvas::Anchor::start, subtitle, R"(fill="#555")");
  double height = 56;
  for (const OutputIndices& output : std::span(found.outputs).first(std::min(found.outputs.size(), most_outputs))) {
    const std::int64_t size = element_count(output.column.shape);
    if (size > 0) height += (size == 1 ? draw_bars : draw_lines)(canvas, height, output, found.inputs);
  }
  return std::move(canvas).finish(height);
}

}  // namespace kernelc::study
