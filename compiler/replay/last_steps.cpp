#include "compiler/replay/last_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace kernelc::replay {

double length_of(const Notes& step) { return std::abs(step(Note::next_time) - step(Note::time)); }

bool is_attempt(const Notes& step) { return step.holds(Note::is_counted) || step.holds(Note::is_blocked); }

std::optional<Spoiled> find_spoiled(const Notes& notes, std::initializer_list<Note> headings) {
  const auto serial = [](const Notes::Entry& entry) {
    return entry.cause ? entry.cause->serial : std::numeric_limits<std::int64_t>::max();
  };
  std::optional<Spoiled> first;
  for (const Note note : headings) {
    for (std::size_t i = 0; i < notes.all(note).size(); ++i) {
      const Notes::Entry& entry = notes.all(note)[i];
      if (!std::isfinite(entry.value) && (!first || serial(entry) < serial(first->entry)))
        first = {note, i, entry};
    }
  }
  return first;
}

std::optional<Spoiled> find_spoiled(const Notes& step) {
  return find_spoiled(step, {Note::slope, Note::solution, Note::errors});
}

ElementError largest_error(const Notes& step) {
  const bool shares_atol = step.all(Note::absolute_tolerances).size() == 1;
  ElementError largest;
  double largest_ratio = -1;
  for (std::size_t i = 0; i < step.all(Note::errors).size(); ++i) {
    const double size = std::max(std::abs(step(Note::state, i)), std::abs(step(Note::solution, i)));
    const double tolerance = step(Note::absolute_tolerances, shares_atol ? 0 : i) + step(Note::rtol) * size;
    const double error = std::abs(step(Note::errors, i));
    const double ratio = error == 0 ? 0 : error / tolerance;
    if (!(ratio > largest_ratio)) continue;
    largest = {i, error, tolerance};
    largest_ratio = ratio;
  }
  return largest;
}

std::optional<std::size_t> find_racing_element(const Notes& step) {
  std::optional<std::size_t> fastest;
  double largest_part = 1e-6;
  for (std::size_t i = 0; i < step.all(Note::slope).size(); ++i) {
    const double part = std::abs(step(Note::slope, i) / step(Note::state, i)) * length_of(step);
    if (!(part > largest_part) || std::isinf(part)) continue;
    fastest = i;
    largest_part = part;
  }
  return fastest;
}

Swing find_widest_swing(const std::vector<Notes>& steps) {
  std::vector<Swing> swings;
  for (std::size_t i = 0; i < steps.back().all(Note::state).size(); ++i) {
    const auto range_of = [&](Note note) {
      return std::ranges::minmax(steps |
                                 std::views::transform([&](const Notes& step) { return step(note, i); }));
    };
    const auto [least, most] = range_of(Note::state);
    const auto [falling, rising] = range_of(Note::slope);
    const bool moves = most - least > 1e-12 * std::abs(most);
    swings.push_back({i, least, most, moves && falling < 0 && rising > 0});
  }
  return std::ranges::max(swings, {}, [](const Swing& swing) {
    const double range = swing.most - swing.least;
    return std::pair(swing.turns, range > 0 ? range / std::max(swing.most, -swing.least) : 0);
  });
}

std::optional<Singularity> find_singularity(const std::vector<Notes>& steps, Precision precision) {
  constexpr std::size_t fewest_points = 4;
  constexpr std::size_t most_points = 12;
  // The smallest step of f32 is so long that mere exponential growth would pass a looser test.
  const double most_steps_to_multiply = precision == Precision::f32 ? 500 : 1e5;
  // The logarithm of the value grows by 1 / p of that of the rate, where x' = x^p.
  constexpr double least_share_of_value = 0.07;

  std::vector<const Notes*> points;  // latest first
  for (const Notes& step : steps | std::views::reverse) {
    if (points.size() < most_points && (points.empty() || step(Note::time) != (*points.back())(Note::time)))
      points.push_back(&step);
  }
  if (points.size() < fewest_points) return std::nullopt;
  const Notes& last = *points.front();
  const Notes& first = *points.back();
  const double duration = std::abs(last(Note::time) - first(Note::time));

  std::optional<Singularity> found;
  std::pair<bool, double> strongest;
  for (std::size_t i = 0; i < last.all(Note::slope).size(); ++i) {
    const auto growth_of = [&](Note note) {
      const auto does_not_grow = [&](const Notes* later, const Notes* earlier) {
        return !(std::abs((*later)(note, i)) > std::abs((*earlier)(note, i)));
      };
      const bool grows = std::ranges::adjacent_find(points, does_not_grow) == points.end();
      return grows ? std::log(std::abs(last(note, i) / first(note, i))) : 0;
    };
    const double of_rate = growth_of(Note::slope);
    if (!(duration < of_rate * most_steps_to_multiply * length_of(last))) continue;
    const double of_value = growth_of(Note::state);
    const bool is_of_value = of_value > least_share_of_value * of_rate;
    const std::pair strength(is_of_value, is_of_value ? of_value : of_rate);
    if (found && strength <= strongest) continue;
    found = {i, is_of_value};
    strongest = strength;
  }
  return found;
}

}  // namespace kernelc::replay
