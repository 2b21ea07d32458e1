#include "study/plot/groups.hpp"

#include <fmt/format.h>

#include <utility>

#include "study/inputs/input_names.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

constexpr std::size_t most_names = 3;

}  // namespace

Groups::Groups(const Ensemble& ensemble, std::span<const Column> columns, std::span<const SweepAxis> sweeps)
    : sweeps_(sweeps) {
  if (ensemble.samples == 0) return;
  const std::int64_t rows = ensemble.samples / ensemble.repeat;
  if (ensemble.samples > most && (rows > most || rows == 1)) {
    if (!sweeps.empty()) group_points(ensemble.samples);
    return;
  }
  for (const Label& label : ensemble.labels) {
    const auto column = std::ranges::find(columns, label.column.name, &Column::name);
    if (column != columns.end() && labels_.size() < most_names)
      labels_.emplace_back(column - columns.begin(), *column);
  }
  group_runs(ensemble);
  if (sweeps.size() == 1 && labels_.empty()) ramp_steps_ = sweeps[0].points();
  if (sweeps.empty() && labels_.empty()) name_runs_by_inputs(ensemble);
}

void Groups::group_runs(const Ensemble& ensemble) {
  run_length_ = ensemble.samples <= most ? 1 : ensemble.repeat;
  groups_.resize(ensemble.samples / run_length_);
  if (run_length_ > 1) caption_ = "mean \u00b1 sd of each row's " + count_of(run_length_, "sample");
  for (const SweepAxis& sweep : sweeps_) {
    const std::vector<std::string> texts = sweep.texts(spread_indices(sweep.points(), most));
    for (std::int64_t i = 0; i < count(); ++i) {
      groups_[i].rank = sweep.rank_of(i * run_length_);
      groups_[i].names.push_back(sweep.name() + " = " + texts.at(groups_[i].rank));
    }
  }
}

void Groups::name_runs_by_inputs(const Ensemble& ensemble) {
  std::vector<const VaryingInput*> scalars;
  for (const VaryingInput& input : ensemble.varying) {
    if (input.swept() == nullptr && input.info->shape.empty()) scalars.push_back(&input);
  }
  for (std::int64_t i = 0; i < count(); ++i) {
    if (scalars.size() <= most_names) {
      for (const VaryingInput* input : scalars) {
        const Column column{result_name(*input->info), input->info->type, {}};
        groups_[i].names.push_back(column.name + " = " +
                                   naming_text(column, input->rows(i * run_length_, 1), 0));
      }
    }
    if (groups_[i].names.empty() && !ensemble.varying.empty())
      groups_[i].names.push_back(fmt::format("row {}", i * run_length_ / ensemble.repeat));
  }
}

void Groups::group_points(std::int64_t samples) {
  const std::int64_t first_points = sweeps_[0].points();
  const std::int64_t room =
      sweeps_.size() == 1 ? most : std::max<std::int64_t>(3, most / sweeps_[1].points());
  // An odd number takes in the middle, and round points of most ranges.
  picks_.push_back(spread_indices(first_points, first_points > room && room == most ? most - 1 : room));
  if (sweeps_.size() > 1) picks_.push_back(spread_indices(sweeps_[1].points(), most / std::ssize(picks_[0])));

  groups_.emplace_back();
  std::int64_t points = 1;
  for (std::size_t i = 0; i < picks_.size(); ++i) {
    points *= sweeps_[i].points();
    const std::vector<std::string> texts = sweeps_[i].texts(picks_[i]);
    for (const Group& outer : std::exchange(groups_, {})) {
      for (const std::string& text : texts) {
        groups_.push_back({outer.names, count()});
        groups_.back().names.push_back(sweeps_[i].name() + " = " + text);
      }
    }
  }
  if (picks_.size() == 1) ramp_steps_ = count();
  caption_ = count() < points ? fmt::format("{} of the {} swept points", count(), with_separators(points))
                              : "each swept point";
  if (samples > points) caption_ = "the mean at " + caption_;
  if (samples == points && count() == points) caption_.clear();
}

std::optional<std::int64_t> Groups::group_of(std::int64_t row) const {
  if (run_length_ > 0) return row / run_length_;
  std::int64_t group = 0;
  for (std::size_t i = 0; i < picks_.size(); ++i) {
    const auto pick = std::ranges::find(picks_[i], sweeps_[i].rank_of(row));
    if (pick == picks_[i].end()) return std::nullopt;
    group = group * std::ssize(picks_[i]) + (pick - picks_[i].begin());
  }
  return group;
}

void Groups::take(const Batch& batch) {
  for (std::int64_t i = 0; i < count(); ++i) {
    const std::int64_t row = i * run_length_ - batch.first;
    if (row < 0 || row >= batch.rows) continue;
    for (const auto& [index, column] : labels_)
      groups_[i].names.push_back(column.name + " = " + naming_text(column, *batch.arrays[index], row));
  }
}

std::vector<std::int64_t> Groups::distinct() const {
  std::vector<std::int64_t> firsts;
  for (std::int64_t i = 0; i < count(); ++i) {
    if (std::ranges::find(groups_, groups_[i].names, &Group::names) - groups_.begin() == i)
      firsts.push_back(i);
  }
  if (ramp_steps_ > 0) std::ranges::sort(firsts, {}, [&](std::int64_t i) { return groups_[i].rank; });
  return firsts;
}

std::string Groups::colour(std::int64_t group) const {
  if (ramp_steps_ > 1) {
    constexpr std::int64_t rainbow = 8;
    const std::vector<std::int64_t> steps = spread_indices(std::max(ramp_steps_, rainbow), ramp_steps_);
    return std::string(ordered_colours.at(steps.at(groups_[group].rank)));
  }
  const std::vector<std::int64_t> firsts = distinct();
  const auto same =
      std::ranges::find(firsts, groups_[group].names, [&](std::int64_t i) { return groups_[i].names; });
  return std::string(distinct_colours.at(firsts.size() == 1 ? group : same - firsts.begin()));
}

std::vector<LegendEntry> Groups::legend() const {
  std::vector<LegendEntry> entries;
  for (const std::int64_t i : distinct())
    entries.push_back({fmt::to_string(fmt::join(groups_[i].names, ", ")), colour(i)});
  if (entries.size() == 1) entries.clear();
  return entries;
}

}  // namespace kernelc::study
