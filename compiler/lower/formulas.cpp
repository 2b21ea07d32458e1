#include "compiler/lower/formulas.hpp"

#include <algorithm>

namespace kernelc::lower {

using ir::Op;
using ir::Value;

Formulas::Formulas(const ir::Builder& build, ir::Type real) : build_(build), real_(real), one_(constant(1)) {
  for (std::size_t i = 0; i < build.function().nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    if (build[value].op == Op::store) last_stores_[build[value].immediate] = value;
  }
}

Formula::Id Formulas::add(Formula formula) {
  const auto [found, is_new] = ids_.try_emplace(formula, size());
  if (!is_new) return found->second;
  std::uint64_t outline = static_cast<std::uint64_t>(formula.kind) + 1;
  const auto mix = [&](std::uint64_t part) { outline = std::rotl(outline * 0x9E3779B97F4A7C15, 29) + part; };
  mix(static_cast<std::uint64_t>(formula.op));
  if (formula.kind == Formula::Kind::operation) mix(formula.number);
  for (const Id operand : formula.operands) mix(outlines_[operand]);
  outlines_.push_back(outline);
  all_.push_back(std::move(formula));
  const Id id = found->second;
  additions_.push_back(is_addition(id) ? 1 + additions_[all_[id].operands[earlier_terms(id).value_or(0)]]
                                       : 0);
  return id;
}

Formula::Id Formulas::constant(double number) {
  return add({.type = real_, .number = ir::Scalar::of(number).bits});
}

// Only reals are kept in buffers, so a condition must be worked out from reals where it is used.
bool Formulas::is_arithmetic(Value value) {
  if (const auto known = is_arithmetic_.find(value); known != is_arithmetic_.end()) return known->second;
  const ir::Node node = build_[value];
  const bool is_known_op = (node.op >= Op::negate && node.op <= Op::maths) ||
                           (node.op >= Op::less && node.op <= Op::bit_xor) || node.op == Op::select ||
                           node.op == Op::isolate || node.op == Op::hold || node.op == Op::slope_from;
  const bool holds = is_known_op && (node.type == real_ || node.type == ir::Type::boolean) &&
                     build_.depth_of({&value, 1}) == build_.position().depth &&
                     std::ranges::all_of(node.operands(), [&](Value operand) {
                       return build_.type(operand) == real_ || is_arithmetic(operand);
                     });
  return is_arithmetic_[value] = holds;
}

bool Formulas::is_varied(Value value) {
  if (const auto known = is_varied_.find(value); known != is_varied_.end()) return known->second;
  const ir::Node node = build_[value];
  const bool holds = node.op == Op::vary ||
                     std::ranges::any_of(node.operands(), [&](Value from) { return is_varied(from); });
  return is_varied_[value] = holds;
}

Formula Formulas::leaf(Value value) {
  using enum Formula::Kind;
  const ir::Node node = build_[value];
  if (node.op == Op::constant) return {.type = real_, .number = node.immediate};
  if (node.op == Op::load && build_.known(node[0])) {
    const auto stored = last_stores_.find(node.immediate);
    if (stored == last_stores_.end() || stored->second < value)
      return {
          .kind = element, .type = real_, .number = build_.known(node[0])->bits, .buffer = node.immediate};
  }
  const Formula::Kind outside = build_.depth_of({&value, 1}) > 0 ? local : is_varied(value) ? varied : steady;
  return {.kind = outside, .type = real_, .number = static_cast<std::int64_t>(value)};
}

Formula::Id Formulas::of(Value value) {
  if (const auto known = of_values_.find(value); known != of_values_.end()) return known->second;
  if (!is_arithmetic(value)) return of_values_[value] = add(leaf(value));
  const ir::Node node = build_[value];
  Formula formula{Formula::Kind::operation, node.op, node.type, node.immediate};
  std::vector<Id>& operands = formula.operands;
  for (const Value operand : node.operands()) operands.push_back(of(operand));
  if (node.op == Op::multiply && (operands[0] == one_ || operands[1] == one_))
    return of_values_[value] = operands[operands[0] == one_ ? 1 : 0];
  if (info(node.op).commutes && outlines_[operands[1]] < outlines_[operands[0]])
    std::swap(operands[0], operands[1]);
  return of_values_[value] = add(std::move(formula));
}

bool Formulas::is_addition(Id id) const { return all_[id].op == Op::add || all_[id].op == Op::subtract; }

Formula::Id Formulas::without_steady_factors(Id id) const {
  const Formula& formula = all_[id];
  const auto is_steady = [&](std::size_t operand) {
    const Formula::Kind kind = all_[formula.operands[operand]].kind;
    return kind == Formula::Kind::constant || kind == Formula::Kind::steady || kind == Formula::Kind::varied;
  };
  if (formula.op == Op::negate || ((formula.op == Op::multiply || formula.op == Op::divide) && is_steady(1)))
    return without_steady_factors(formula.operands[0]);
  return formula.op == Op::multiply && is_steady(0) ? without_steady_factors(formula.operands[1]) : id;
}

// Which operand goes on with the chain. The other may be a short one of its own, as a net rate is.
std::optional<std::size_t> Formulas::earlier_terms(Id addition) const {
  const Formula& formula = all_[addition];
  const bool is_second =
      formula.op == Op::add && additions_[formula.operands[1]] > additions_[formula.operands[0]];
  return is_addition(formula.operands[is_second ? 1 : 0]) ? std::optional(is_second ? 1 : 0) : std::nullopt;
}

// Signs and one constant factor go into the coefficient, which changes no bit.
Formula Formulas::as_sum(Id addition, const std::vector<bool>& ends_chain) const {
  Formula sum{.kind = Formula::Kind::sum, .type = real_};
  const auto is_constant = [&](Id id) { return all_[id].kind == Formula::Kind::constant; };
  const auto take = [&](Id term, double coefficient) {
    for (; all_[term].op == Op::negate; term = all_[term].operands[0]) coefficient = -coefficient;
    std::vector<Id> factors = all_[term].op == Op::multiply ? all_[term].operands : std::vector{term, one_};
    if (!is_constant(factors[0])) std::swap(factors[0], factors[1]);
    if (is_constant(factors[0])) {
      coefficient *= ir::Scalar{all_[factors[0]].number}.real();
      term = factors[1];
    }
    if (term == one_ && coefficient == 0) return;
    sum.operands.push_back(term);
    sum.coefficients.push_back(coefficient);
  };
  for (bool goes_on = true; goes_on;) {
    const std::optional<std::size_t> earlier = earlier_terms(addition);
    const Formula& link = all_[addition];
    take(link.operands[1 - earlier.value_or(0)], link.op == Op::subtract ? -1 : 1);
    addition = link.operands[earlier.value_or(0)];
    goes_on = earlier && !ends_chain[addition];
  }
  take(addition, 1);
  std::ranges::reverse(sum.operands);
  std::ranges::reverse(sum.coefficients);
  return sum;
}

void Formulas::find_sums(const std::vector<Id>& results) {
  constexpr std::size_t longest_repeated = 3;
  constexpr std::size_t longest_inner = 8;
  constexpr std::size_t longest_of_any = 16;
  constexpr std::size_t most_outlines = 8;
  std::vector<int> uses(size());
  std::vector<std::size_t> terms(size(), 1);
  for (const Id result : results) ++uses[result];
  for (Id id = 0; id < size(); ++id) {
    for (const Id operand : all_[id].operands) ++uses[operand];
  }
  std::vector<bool> ends_chain(size());
  for (Id id = 0; id < size(); ++id) {
    if (is_addition(id)) ends_chain[all_[id].operands[1 - earlier_terms(id).value_or(0)]] = true;
  }
  std::vector<int> uses_in_chains(size());
  for (Id id = 0; id < size(); ++id) {
    if (!is_addition(id)) continue;
    const Id before = all_[id].operands[earlier_terms(id).value_or(0)];
    const bool goes_on = is_addition(before) && !ends_chain[before];
    uses_in_chains[before] += goes_on ? 1 : 0;
    terms[id] = 1 + (goes_on ? terms[before] : 1);
    if (uses[id] > 1 && terms[id] > longest_repeated) ends_chain[id] = true;
  }

  std::vector<bool> is_on_top(size());
  for (const Id result : results) is_on_top[without_steady_factors(result)] = true;
  std::vector<Id> chains;
  std::unordered_map<std::uint64_t, std::size_t> alike;
  for (Id id = 0; id < size(); ++id) {
    if (!is_addition(id) || uses[id] == uses_in_chains[id] || (!is_on_top[id] && terms[id] <= longest_inner))
      continue;
    chains.push_back(id);
    ++alike[outlines_[id]];
  }
  std::vector<std::pair<Id, Formula>> sums;
  for (const Id id : chains) {
    const std::size_t count = alike[outlines_[id]];
    if (terms[id] > longest_of_any || count < 4 || count * most_outlines < chains.size())
      sums.emplace_back(id, as_sum(id, ends_chain));
  }
  for (auto& [id, sum] : sums) all_[id] = std::move(sum);
}

}  // namespace kernelc::lower
