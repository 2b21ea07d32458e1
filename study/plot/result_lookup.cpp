#include "study/plot/result_lookup.hpp"

#include <fmt/format.h>

#include "study/inputs/input_names.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

bool is_line_beside(const Series& line, const Series& lines) {
  return line.times && lines.times && line.shape.size() == 1 && line.shape[0] == lines.shape[0];
}

void check_pairing(const Series& x, const Series& y) {
  if (x.shape == y.shape || x.shape.empty() || y.shape.empty()) return;
  if (is_line_beside(x, y) || is_line_beside(y, x)) return;
  const Series& larger = x.size() > y.size() ? x : y;
  throw Error(fmt::format(
      "{} has the shape {} in each sample and {} has {}, which do not pair; give them one shape, with a part "
      "such as {}, or make one a scalar",
      cite(y.name), to_string(y.shape), cite(x.name), to_string(x.shape),
      cite(larger.name +
           (larger.shape.size() > 1 ? "[:,0]" : fmt::format("[:{}]", std::min(x.shape[0], y.shape[0]))))));
}

}  // namespace

std::optional<std::size_t> ResultLookup::column_named(const std::string& name) const {
  auto found = std::ranges::find(columns_, name, &Column::name);
  if (const InputInfo* input = model_.find_input(name); input != nullptr && found == columns_.end())
    found = std::ranges::find(columns_, result_name(*input), &Column::name);
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

Series ResultLookup::whole(std::size_t column) const {
  Series series = Series::of_column(columns_, column);
  if (series.shape.empty()) return series;
  const auto saved = times_.find(series.name);
  if (saved != times_.end() && std::ssize(saved->second.values) == series.shape[0])
    series.times = saved->second;
  const std::string count = series.name + ".count";
  series.is_record = column_named(count) || model_.find_result(count) != nullptr;
  return series;
}

Series ResultLookup::find(const std::string& text) const {
  Selection selection = column_named(text) ? Selection{text, {}} : parse_selection(text);
  const std::optional<std::size_t> column = column_named(selection.array);
  const bool could_be_kept =
      model_.find_result(selection.array) != nullptr || std::ranges::count(model_.lets, selection.array) > 0;
  if (!column && could_be_kept)
    throw Error(fmt::format("the run does not keep {}; name it in `--keep`", cite(selection.array)));
  if (!column) {
    std::vector<std::string> known;
    for (const Column& each : columns_) {
      if (each.type != DType::u8) known.push_back(each.name);
    }
    throw Error(fmt::format("the run keeps no result {}; {}", cite(selection.array),
                            suggestion(selection.array, known)));
  }
  if (columns_[*column].type == DType::u8) throw Error(cite(selection.array) + " is text, not numbers");
  Series series = whole(*column);
  if (selection.part != Part::whole && !series.is_complex) throw Error(cite(series.name) + " is not complex");

  // `r[0]` of a saved vector is its first element at every time, as it is in the model.
  std::vector<Subscript>& subscripts = selection.subscripts;
  if (series.times && subscripts.size() + 1 == series.shape.size() &&
      std::ranges::all_of(subscripts, [](const Subscript& each) { return each.index.has_value(); }))
    subscripts.emplace(subscripts.begin());
  series = series.subscripted(subscripts);
  if (!column_named(text)) series.name = text.substr(0, text.size() - suffix_of(selection.part).size());
  series.part = selection.part;
  return series;
}

Series ResultLookup::time_axis(const Series& saved) const {
  const Column& column = columns_[*saved.column];
  Series axis = Series::of_numbers(saved.times->name, saved.times->values);
  const std::optional<std::size_t> own = column_named(times_of(column.name));
  if (own && saved.size() > 0) {
    axis = {.name = "t", .column = own, .shape = axis.shape};
    for (const std::int64_t position : saved.line_along(0, 0).positions)
      axis.positions.push_back(position / element_count(without_sample_axis(column.shape)));
  }
  axis.times = saved.times;
  return axis;
}

std::optional<Series> ResultLookup::as_time_axis(const std::string& text, const std::string& other) const {
  const Selection selection = parse_selection(text);
  if (selection.array != "t" || selection.part != Part::whole || parse_selection(other).array == "t")
    return std::nullopt;
  const Series saved = find(other);
  if (!saved.times) return std::nullopt;
  if (selection.subscripts.empty()) return time_axis(saved);
  return time_axis(whole(*saved.column)).subscripted(selection.subscripts);
}

SeriesPair ResultLookup::find(const Graph& graph) const {
  try {
    const auto side = [&](const std::string& text, const std::string& other) {
      std::optional<Series> axis = as_time_axis(text, other);
      return axis ? std::move(*axis) : find(text);
    };
    Series y = side(graph.y, graph.x);
    Series x = side(graph.x, graph.y);
    check_pairing(x, y);
    return {std::move(x), std::move(y)};
  } catch (const Error& error) {
    throw Error(fmt::format("the graph {}: {}", cite(graph.y + ':' + graph.x), error.what()));
  }
}

}  // namespace kernelc::study
