#include "import/sbml/piecewise.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <set>

namespace kernelc::sbml {
namespace {

using Form = Formula::Form;

/// A long chain is halved, since the language limits nesting.
Formula as_chain(std::span<const Formula> pieces, const Formula& otherwise) {
  constexpr std::size_t longest_chain = 50;
  if (pieces.empty()) return otherwise;
  if (pieces.size() <= 2 * longest_chain)
    return choose(pieces[1], pieces[0], as_chain(pieces.subspan(2), otherwise));
  const std::size_t half = pieces.size() / 4 * 2;
  Formula is_early = pieces[1];
  for (std::size_t i = 3; i < half; i += 2) is_early = is_early || pieces[i];
  return choose(is_early, as_chain(pieces.first(half - 2), pieces[half - 2]),
                as_chain(pieces.subspan(half), otherwise));
}

std::optional<double> written_number(const Formula& formula) {
  if (formula->form == Form::prefix && formula->text == "-") {
    const std::optional<double> size = written_number(formula->operands[0]);
    return size ? std::optional(-*size) : std::nullopt;
  }
  const std::string& text = formula->text;
  double value = 0;
  // A function's parameter may be called `inf`.
  if (formula->form != Form::literal || text[0] < '0' || text[0] > '9') return std::nullopt;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

bool is_logic(const Formula& condition) {
  const Binding binding = condition->binding;
  return binding == Binding::disjunction || binding == Binding::conjunction || binding == Binding::negation;
}

/// The number that a comparison sets against the time.
std::optional<double> knot_of(const Formula& comparison) {
  const std::vector<Formula>& sides = comparison->operands;
  if (comparison->binding != Binding::comparison ||
      !(comparison->text[0] == '<' || comparison->text[0] == '>'))
    return std::nullopt;
  if (sides[0]->form == Form::time) return written_number(sides[1]);
  return sides[1]->form == Form::time ? written_number(sides[0]) : std::nullopt;
}

/// Says whether they are all that the condition depends on.
bool gather_knots(const Formula& condition, std::set<double>& knots) {
  if (is_logic(condition))
    return std::ranges::all_of(condition->operands,
                               [&](const Formula& part) { return gather_knots(part, knots); });
  const std::optional<double> knot = knot_of(condition);
  if (knot) knots.insert(*knot);
  return knot.has_value();
}

/// A table works out all its values, so none may fail or switch outside its own piece.
bool is_plain_arithmetic(const Formula& value) {
  bool holds = true;
  value.for_each_part([&](const Formula& part) {
    const bool is_operation = part->binding == Binding::sum || part->binding == Binding::sign ||
                              part->text == "*" || (part->text == "/" && written_number(part->operands[1]));
    holds &=
        is_operation || part->form == Form::literal || part->form == Form::name || part->form == Form::time;
  });
  return holds;
}

/// A table's knots must be finite and increase, in either precision.
bool are_distinct_in_f32(const std::set<double>& knots) {
  const auto is_huge = [](double knot) { return std::abs(knot) > std::numeric_limits<float>::max(); };
  const auto merge = [](double a, double b) { return static_cast<float>(a) == static_cast<float>(b); };
  return std::ranges::none_of(knots, is_huge) && std::ranges::adjacent_find(knots, merge) == knots.end();
}

/// Divides time into **cells**, which are in turn the open intervals and the knots between them.
class Timetable {
 public:
  explicit Timetable(const std::set<double>& knots)
      : knots_(knots.begin(), knots.end()), values_(2 * knots.size() + 1) {
    for (std::size_t cell = 0; cell < values_.size(); ++cell) free_cells_.insert(cell);
  }

  /// Gives the value to the cells in which its condition is the first to hold.
  void add(const Formula& value, const Formula& condition) {
    std::set<double> own;
    gather_knots(condition, own);
    // Between two of these, the condition is the same in all cells.
    std::vector<std::size_t> bounds = {0};
    for (const double knot : own) bounds.insert(bounds.end(), {cell_of(knot), cell_of(knot) + 1});
    bounds.push_back(values_.size());
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      if (!holds(condition, bounds[i])) continue;
      for (auto cell = free_cells_.lower_bound(bounds[i]); cell != free_cells_.end() && *cell < bounds[i + 1];
           cell = free_cells_.erase(cell))
        values_[*cell] = value;
    }
  }

  /// The value changes at some knots, and just after others. The number of changes so far is an index.
  [[nodiscard]] Formula as_look_up(const Formula& otherwise) const {
    std::vector<Formula> values = {values_[0].value_or(otherwise)};
    std::vector<Formula> at;
    std::vector<Formula> minus_after;
    for (std::size_t cell = 1; cell < values_.size(); ++cell) {
      if (values_[cell] == values_[cell - 1]) continue;
      values.push_back(values_[cell].value_or(otherwise));
      const double knot = knots_[(cell - 1) / 2];
      cell % 2 == 1 ? at.push_back(Formula::number(knot)) : minus_after.push_back(Formula::number(-knot));
    }
    Formula changes = at.empty() ? Formula::number(0) : call("digitize", {Formula::time(), list(at)});
    if (!minus_after.empty()) {
      // `t > knot` is the opposite of `-t >= -knot`.
      std::ranges::reverse(minus_after);
      changes = accumulate(changes, Formula::literal(std::to_string(minus_after.size()))) -
                call("digitize", {-Formula::time(), list(minus_after)});
    }
    return element(list(std::move(values)), changes);
  }

 private:
  [[nodiscard]] std::size_t cell_of(double knot) const {
    return 2 * (std::ranges::lower_bound(knots_, knot) - knots_.begin()) + 1;
  }

  [[nodiscard]] bool holds(const Formula& condition, std::size_t cell) const {
    const std::vector<Formula>& parts = condition->operands;
    if (condition->binding == Binding::negation) return !holds(parts[0], cell);
    if (condition->binding == Binding::conjunction) return holds(parts[0], cell) && holds(parts[1], cell);
    if (condition->binding == Binding::disjunction) return holds(parts[0], cell) || holds(parts[1], cell);
    const std::size_t knot = cell_of(*knot_of(condition));
    if (cell == knot) return condition->text.ends_with('=');
    return (cell < knot) == (condition->text.starts_with('<') == (parts[0]->form == Form::time));
  }

  std::vector<double> knots_;
  std::vector<std::optional<Formula>> values_;
  std::set<std::size_t> free_cells_;
};

}  // namespace

// Each comparison of a chain is a switch with code of its own, where a table of any length has a few.
Formula piecewise(std::span<const Formula> pieces, const Formula& otherwise) {
  constexpr std::size_t fewest_knots = 24;
  std::set<double> knots;
  bool is_timetable = is_plain_arithmetic(otherwise);
  for (std::size_t i = 0; i < pieces.size(); i += 2)
    is_timetable = is_timetable && is_plain_arithmetic(pieces[i]) && gather_knots(pieces[i + 1], knots);
  if (!is_timetable || knots.size() < fewest_knots || !are_distinct_in_f32(knots))
    return as_chain(pieces, otherwise);
  Timetable timetable(knots);
  for (std::size_t i = 0; i < pieces.size(); i += 2) timetable.add(pieces[i], pieces[i + 1]);
  return timetable.as_look_up(otherwise);
}

}  // namespace kernelc::sbml
