#include "study/plot/plan.hpp"

#include <fmt/format.h>

#include "study/inputs/input_names.hpp"
#include "study/plot/result_lookup.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// Results of a lower rank are drawn first.
enum class Rank { saved, output, saved_in_a_sweep, state, input, count, never };

Rank rank_of(const Column& column, const PlottedRun& run) {
  const auto is_axis = [&](const VaryingInput& input) {
    return input.swept() != nullptr && result_name(*input.info) == column.name;
  };
  const auto is_label = [&](const Label& label) { return label.column.name == column.name; };
  const auto is_label_of_entries = [&](const RaggedColumn& label) {
    return label.info == nullptr && label.column.name == column.name;
  };
  if (column.type == DType::u8 || std::ranges::any_of(run.ensemble.varying, is_axis) ||
      std::ranges::any_of(run.ensemble.labels, is_label) ||
      std::ranges::any_of(run.ensemble.ragged, is_label_of_entries))
    return Rank::never;
  if (!run.model.is_kernel) {
    const bool holds_times = column.name == "t" || column.name.ends_with(times_of(""));
    if (holds_times && !column.shape.empty()) return Rank::never;
    if (column.name == "t" || column.name == "t.end" || column.name == "accepted" ||
        column.name == "rejected")
      return Rank::count;
  }
  // An output answers for every point of a sweep, where saved values show only a few.
  if (run.times.contains(column.name)) return run.sweeps.empty() ? Rank::saved : Rank::saved_in_a_sweep;
  const InputInfo* input = run.model.find_input(parse_selection(column.name).array);
  if (input != nullptr && input->kind == InputInfo::Kind::length) return Rank::count;
  if (input == nullptr || input->kind == InputInfo::Kind::solve_key)
    return column.size.empty() ? Rank::output : Rank::saved;
  return input->kind == InputInfo::Kind::initial_value ? Rank::state : Rank::input;
}

class Planner {
 public:
  explicit Planner(const PlottedRun& run)
      : run_(run), lookup_(run.model, run.columns, run.times), status_(status_column(run.columns)) {
    if (const VaryingInput* input = sole_input(run.ensemble))
      sole_input_ = lookup_.column_named(result_name(*input->info));
  }

  PanelPlan for_graphs(std::span<const Graph> graphs) && {
    for (const Graph& graph : graphs) {
      room_ = most_panels;
      add_pair(lookup_.find(graph));
    }
    plan_.room = std::ssize(plan_.panels);
    for (PlannedPanel& asked_for : plan_.panels) asked_for.blank.reset();
    return std::move(plan_);
  }

  PanelPlan for_results(const std::optional<std::vector<std::string>>& names) && {
    const std::vector<Series> results = names ? chosen_results(*names) : usual_results();
    const bool has_heat_maps = run_.sweeps.size() > 1 && std::ranges::any_of(results, [](const Series& each) {
                                 return !each.times && !each.is_record;
                               });
    plan_.room = room_ = has_heat_maps ? 4 : most_panels;
    spares_ = most_panels;
    skips_histograms_ = run_.sweeps.empty() && !sole_input_ && run_.ensemble.samples <= Groups::most &&
                        std::ranges::any_of(results, is_trajectory);
    heat_map_cells_ = results.size() == 1 && results[0].size() == 1 ? 128 : 64;
    for (const Series& result : results) add_result(result);
    return std::move(plan_);
  }

 private:
  static constexpr std::int64_t most_panels = 6;
  static constexpr std::int64_t longest_vector = 16;

  static bool is_trajectory(const Series& result) {
    return result.times && result.shape[0] > 1 && result.size() > 0;
  }

  [[nodiscard]] std::vector<Series> usual_results() const {
    std::multimap<Rank, std::size_t> ranked;
    for (std::size_t i = 0; i < run_.columns.size(); ++i) {
      const Rank rank = rank_of(run_.columns[i], run_);
      if (rank < (run_.sweeps.empty() && !sole_input_ ? Rank::count : Rank::input) && i != sole_input_)
        ranked.emplace(rank, i);
    }
    std::vector<Series> results;
    for (const auto& [rank, i] : ranked) results.push_back(lookup_.whole(i));
    // A histogram of one number adds nothing to the lines beside it.
    const bool has_lines = std::ranges::any_of(results, [](const Series& each) { return each.size() > 1; });
    if (run_.ensemble.samples == 1 && has_lines)
      std::erase_if(results, [](const Series& each) { return each.shape.empty(); });
    return results;
  }

  [[nodiscard]] std::vector<Series> chosen_results(std::span<const std::string> names) const {
    std::vector<Series> results;
    std::int64_t inputs = 0;  // they stand at the end
    for (const std::string& name : names) {
      const std::optional<std::size_t> column = lookup_.column_named(name);
      if (column ? rank_of(run_.columns[*column], run_) == Rank::never : name == "t" && !run_.times.empty())
        continue;
      Series series = lookup_.find(name);
      if (series.part != Part::whole)
        throw Error(fmt::format("{} can be drawn only against another result, in a graph", cite(name)));
      if (std::ranges::count(results, series.name, &Series::name) > 0) continue;
      const bool is_input = rank_of(run_.columns[*series.column], run_) == Rank::input;
      results.insert(results.end() - (is_input ? 0 : inputs), std::move(series));
      inputs += static_cast<int>(is_input);
    }
    const auto is_the_axis = [&](const Series& each) { return each.column == sole_input_; };
    if (!std::ranges::all_of(results, is_the_axis)) std::erase_if(results, is_the_axis);
    return results;
  }

  using MakePanel = std::function<PlannedPanel(std::int64_t)>;

  /// Adds as many as there is room for.
  void add(std::int64_t count, const MakePanel& panel) { add_within(room_, count, panel); }

  void add_within(std::int64_t& room, std::int64_t count, const MakePanel& panel) {
    const std::int64_t taken = std::min(count, room);
    for (std::int64_t i = 0; i < taken; ++i) plan_.panels.push_back(panel(i));
    room -= taken;
    plan_.graphs += count;
  }

  /// Only these graphs cost little enough to stand by.
  void add_elements(const Series& result) {
    if (skips_histograms_) {
      plan_.graphs += result.size();
      return;
    }
    const std::int64_t fitting = std::min(result.size(), room_);
    add(fitting, [&](std::int64_t i) { return of_element(result.element(i)); });
    add_within(spares_, result.size() - fitting,
               [&](std::int64_t i) { return of_element(result.element(fitting + i)); });
  }

  [[nodiscard]] bool passes_over(const Series& series) {
    if (series.size() > 0 && (!series.times || !in_order_of_time(*series.times).empty())) return false;
    plan_.empty_results.push_back(series.name);
    return true;
  }

  void add_result(const Series& result) {
    if (passes_over(result)) return;
    if (has_own_axis(result)) return add_entries(result);
    if (is_trajectory(result)) return add_over_time(result);
    if (result.is_record) return add_record(result);
    if (!is_profile(result)) return add_elements(result);
    const std::size_t axis = std::ranges::max_element(result.shape) - result.shape.begin();
    add(result.size() / result.shape[axis], [&](std::int64_t i) {
      return of_lines(Series::of_indices("index", result.shape[axis]), result.line_along(axis, i));
    });
  }

  /// Entries that all samples have at the same times are drawn as any other saved values are.
  [[nodiscard]] bool has_own_axis(const Series& result) const {
    if (run_.columns[*result.column].lengths && !result.has_entries)
      throw Error(fmt::format("not every sample need have {}; draw all its entries", cite(result.name)));
    return result.has_entries && !(result.times && result.times->name == "t");
  }

  /// Against the first param of their size that the run keeps, which is mostly their times.
  void add_entries(const Series& result) {
    const Column& own = run_.columns[*result.column];
    const auto param = std::ranges::find_if(run_.columns, [&](const Column& column) {
      return column.size == own.size && column.shape == Shape{result.shape[0]} &&
             run_.model.find_input(column.name);
    });
    if (param != run_.columns.end() && &*param == &own) return;
    const Series x = param != run_.columns.end() ? lookup_.whole(param - run_.columns.begin())
                                                 : Series::of_indices("index", result.shape[0]);
    add(result.size() / result.shape[0],
        [&](std::int64_t i) { return of_points({x, result.line_along(0, i)}, Joining::if_smooth); });
  }

  /// Whether an array is better drawn along its index than an element at a time.
  [[nodiscard]] bool is_profile(const Series& array) const {
    if (array.size() == 1) return false;
    return std::ranges::max(array.shape) > longest_vector || run_.ensemble.samples == 1;
  }

  void add_over_time(const Series& saved) {
    const Series sorted = saved.taken_along(0, in_order_of_time(*saved.times));
    const std::int64_t count = sorted.size() / sorted.shape[0];
    // The first elements of a long array, such as the cells of a rod, would say little about the rest.
    const std::vector<std::int64_t> lines = spread_indices(count, count > longest_vector ? room_ : count);
    add(count, [&](std::int64_t i) {
      return of_lines(run_.groups.are_samples()
                          ? lookup_.time_axis(sorted)
                          : Series::of_numbers(sorted.times->name, sorted.times->values),
                      sorted.line_along(0, lines[i]));
    });
  }

  void add_record(const Series& record) {
    const std::int64_t firings = record.shape[0];
    const bool is_swept = !run_.sweeps.empty() && !run_.groups.are_samples();
    if (!is_swept && record.shape == Shape{firings, 2})
      return add_pair({record.line_along(0, 0), record.line_along(0, 1)});
    const std::optional<std::size_t> swept =
        is_swept ? lookup_.column_named(run_.sweeps[0].name()) : std::nullopt;
    const Series x = swept ? first_of(lookup_.whole(*swept)) : Series::of_indices("firing", firings);
    add(record.size() / firings, [&](std::int64_t i) { return of_points({x, record.line_along(0, i)}); });
  }

  /// Every element of a swept array has the same value.
  static Series first_of(const Series& swept) {
    Series first = swept.element(0);
    first.name = swept.name;
    return first;
  }

  void add_pair(SeriesPair pair) {
    auto& [x, y] = pair;
    if (passes_over(y) || passes_over(x)) return;
    if (!(x.times || y.times) || x.shape.empty() || y.shape.empty())
      return add(1, [&](std::int64_t) { return of_points(pair); });
    const std::vector<std::int64_t> order = in_order_of_time(y.times ? *y.times : *x.times);
    x = x.taken_along(0, order);
    y = y.taken_along(0, order);
    add(std::max(x.size(), y.size()) / std::ssize(order), [&](std::int64_t i) {
      const bool is_over_time = !pair.x.column || pair.x.name == "t";
      return of_points({pair.x.line_along(0, i), pair.y.line_along(0, i)},
                       is_over_time ? Joining::always : Joining::if_smooth);
    });
  }

  [[nodiscard]] Side side_of(Series series) const {
    bool is_logarithmic = !series.column && series.size() > 3 && suits_logarithms(series.numbers) &&
                          is_evenly_spaced(series.numbers, true);
    for (const SweepAxis& sweep : run_.sweeps) {
      if (series.column && run_.columns[*series.column].name == sweep.name() && series.part != Part::im)
        is_logarithmic = sweep.is_logarithmic() && sweep.value(0) > 0;
    }
    return {std::move(series), is_logarithmic};
  }

  [[nodiscard]] PlannedPanel of_element(const Series& element) const {
    if (sole_input_) return of_points({lookup_.whole(*sole_input_), element});
    Subject subject{element.title(), {*element.column, element.positions[0]}, status_};
    if (run_.sweeps.empty()) return {histogram(std::move(subject)), element};
    if (run_.sweeps.size() == 1) return {line(std::move(subject), run_.sweeps[0]), element};
    return {heat_map(std::move(subject), run_.sweeps[0], run_.sweeps[1], heat_map_cells_), element};
  }

  [[nodiscard]] PlannedPanel of_lines(Series x, const Series& y) const {
    if (run_.groups.count() == 0) return {band(side_of(std::move(x)), y, run_.ensemble.samples, status_), y};
    return {traces(side_of(std::move(x)), {y}, Joining::always, run_.groups, status_), y};
  }

  [[nodiscard]] PlannedPanel of_points(SeriesPair pair, Joining joining = Joining::never) const {
    PlannedPanel planned{.blank = pair.y, .remarks = remarks_on(pair)};
    auto& [x, y] = pair;
    const std::int64_t size = std::max(x.size(), y.size());
    for (Series* side : {&x, &y}) side->positions.resize(size, side->positions.front());
    planned.panel = run_.groups.are_samples()
                        ? traces(side_of(std::move(x)), side_of(std::move(y)), joining, run_.groups, status_)
                        : scatter(side_of(std::move(x)), side_of(std::move(y)), status_);
    return planned;
  }

  [[nodiscard]] std::vector<std::unique_ptr<Remark>> remarks_on(const SeriesPair& pair) const {
    std::vector<std::unique_ptr<Remark>> remarks;
    std::vector<RecordEnd> records;
    for (const Series* side : {&pair.y, &pair.x}) {
      if (side->is_record) records.push_back(end_of_record(*side->column));
    }
    if (!records.empty()) remarks.push_back(full_records(std::move(records)));
    if (!run_.model.is_kernel && pair.x.column && pair.x.column == lookup_.column_named("t") &&
        pair.x.shape.empty())
      remarks.push_back(one_end_time(pair.x));
    return remarks;
  }

  [[nodiscard]] RecordEnd end_of_record(std::size_t column) const {
    const Series record = lookup_.whole(column);
    const std::optional<std::size_t> count = lookup_.column_named(record.name + ".count");
    return {.places = record.shape[0],
            .last_place = record.taken_along(0, std::array{record.shape[0] - 1}),
            .count = count ? std::optional(lookup_.whole(*count)) : std::nullopt,
            .is_boolean = run_.columns[column].type == DType::boolean};
  }

  const PlottedRun& run_;
  ResultLookup lookup_;
  std::size_t status_;
  std::optional<std::size_t> sole_input_;  ///< its column
  std::int64_t room_ = 0;
  std::int64_t spares_ = 0;
  /// Those of a few samples add nothing to their trajectories.
  bool skips_histograms_ = false;
  std::int64_t heat_map_cells_ = 0;
  PanelPlan plan_;
};

}  // namespace

const VaryingInput* sole_input(const Ensemble& ensemble) {
  const VaryingInput* sole = nullptr;
  for (const VaryingInput& input : ensemble.varying) {
    if (input.swept() != nullptr && input.swept()->sweep.count == 1) continue;
    if (input.info->kind == InputInfo::Kind::length) return nullptr;
    if (sole != nullptr || input.swept() != nullptr || !input.info->shape.empty() ||
        is_complex(input.info->type))
      return nullptr;
    sole = &input;
  }
  return ensemble.samples > ensemble.repeat ? sole : nullptr;
}

PanelPlan plan_panels(const PlottedRun& run, const PlotChoice& choice) {
  return choice.graphs.empty() ? Planner(run).for_results(choice.results)
                               : Planner(run).for_graphs(choice.graphs);
}

}  // namespace kernelc::study
