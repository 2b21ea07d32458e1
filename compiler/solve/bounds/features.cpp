#include "compiler/solve/bounds/features.hpp"

#include <algorithm>
#include <unordered_set>

namespace kernelc::solve {
namespace {

using dsl::Maths;
using ir::Node;
using ir::Op;
using ir::Value;
using ir::ValueMap;
using ir::Values;

// A search for roots follows a cubic, and a step's stages see all of a polynomial of this degree.
constexpr int highest_searched_degree = 3;
constexpr int highest_degree = 16;

bool is_call_of(const Node& node, std::initializer_list<Maths> functions) {
  return node.op == Op::maths && std::ranges::count(functions, static_cast<Maths>(node.immediate)) > 0;
}

}  // namespace

Features::Features(const lower::Routine& routine, bool seeks_maxima) : function_(routine.function()) {
  const ir::Dataflow flow(function_);
  Values searched = seeks_maxima ? function_.body.yields : Values{};
  function_.walk(function_.body, [&](Value value) {
    if (function_[value].op != Op::event_function) return;
    searched.push_back(function_[value][1]);
    is_empty_ &= function_[value].immediate == 0;
  });
  Values results = function_.body.yields;
  results.insert(results.end(), searched.begin(), searched.end());
  moves_ = flow.sources_of(results, flow.smooth_dependents([&](Value value) {
    return routine.reads_argument(value, 0) || routine.reads_argument(value, 1);
  }));
  if (const std::optional<lower::Stretch>& state = routine.argument(1).stored)
    moves_[flow.value_of(state->buffer)] = true;

  is_feature_ = ValueMap<bool>(flow.size(), false);
  steadiness_ = ValueMap<Steadiness>(flow.size(), Steadiness::none);
  find_steady(function_.body);
  function_.walk(function_.body, [&](Value value) {
    is_feature_[value] = moves_[value] && is_function(value);
    if (!is_feature_[value] || is_implied(value)) return;
    const std::span<const Value> operands = function_[value].operands();
    searched.insert(searched.end(), operands.begin() + (function_[value].op == Op::divide ? 1 : 0),
                    operands.end());
  });
  find_high_degrees(flow, flow.sources_of(searched, moves_));
  function_.walk(function_.body, [&](Value value) { is_empty_ &= !is_feature_[value]; });
  follows_feature_ = flow.smooth_dependents([&](Value value) -> bool { return is_feature_[value]; });
  are_all_poles_ = finds_only_poles(flow);
}

// Of a product of roots and their radicands, as norm(r)^3 is.
int Features::power_of_root(Value steady) const {
  const Node& node = function_[steady];
  if (!moves_[steady]) return 0;
  if (node.op == Op::multiply)
    return node[0] == node[1] ? 2 * power_of_root(node[0]) : power_of_root(node[0]) + power_of_root(node[1]);
  // A steady result of a branch is a `norm`, which one arm rescales.
  return node.op == Op::sqrt || node.op == Op::result ? 1 : 2;
}

// Such a pole is unbounded, since no later function can level it off, and so matters whenever it is near.
// Its divisor is a distance, or else changes sign there.
bool Features::finds_only_poles(const ir::Dataflow& flow) const {
  const auto is_quotient = [&](Value value) {
    return is_feature_[value] && function_[value].op == Op::divide;
  };
  const ValueMap<bool> follows_quotient = flow.smooth_dependents(is_quotient);
  Values divisors;
  function_.walk(function_.body, [&](Value value) {
    const Node& node = function_[value];
    // In v / norm(v), the dividend vanishes as fast.
    if (is_quotient(value) && steadiness_[node[1]] != Steadiness::none && !follows_feature_[node[0]] &&
        power_of_root(node[1]) > 1)
      divisors.push_back(node[1]);
  });
  const ValueMap<bool> divides = flow.sources_of(divisors, moves_);
  bool holds = true;
  function_.walk(function_.body, [&](Value value) {
    const Node& node = function_[value];
    if (node.op == Op::event_function) holds &= node.immediate == 0 && !follows_feature_[node[1]];
    if (!is_feature_[value]) return;
    if (node.op == Op::sqrt)
      holds &= divides[value] && !follows_quotient[node[0]];
    else
      holds &= is_quotient(value) && pole_of(value) == Pole::real && !follows_quotient[node[1]] &&
               (degrees_[node[1]] == 1 || divides[node[1]]);
  });
  return holds;
}

bool Features::is_function(Value value) const {
  const Node& node = function_[value];
  switch (node.op) {
    case Op::divide: return moves_[node[1]];
    case Op::maths: return !is_call_of(node, {Maths::fmod});
    case Op::sqrt:
    case Op::abs:
    case Op::copysign:
    case Op::min:
    case Op::max: return true;
    default: return false;
  }
}

Features::Steadiness Features::steadiness_of(const Node& node) const {
  const auto of = [&](std::size_t operand) {
    if (moves_[node[operand]]) return steadiness_[node[operand]];
    const std::optional<ir::Scalar> constant = function_.constant(node[operand]);
    return constant && constant->real() > 0 ? Steadiness::positive : Steadiness::either_sign;
  };
  switch (node.op) {
    case Op::sqrt: return Steadiness::positive;
    case Op::maths:
      return is_call_of(node, {Maths::exp, Maths::cosh}) ? Steadiness::positive : Steadiness::none;
    case Op::multiply: return std::min(of(0), of(1));
    case Op::divide: return std::min(of(0), std::max(of(1), Steadiness::either_sign));
    case Op::add: return std::min(of(0), of(1)) == Steadiness::positive ? of(0) : Steadiness::none;
    default: return Steadiness::none;
  }
}

void Features::find_steady(const ir::Region& region) {
  const std::unordered_set<Value> own(region.nodes.begin(), region.nodes.end());
  for (const Value value : region.nodes) {
    const Node& node = function_[value];
    if (is_control(node.op)) {
      const ir::Control& control = function_.control(value);
      find_steady(control.body);
      find_steady(control.otherwise);
      for (std::size_t i = 0; node.op == Op::branch && i < control.results.size(); ++i)
        steadiness_[control.results[i]] =
            std::min(steadiness_[control.body.yields[i]], steadiness_[control.otherwise.yields[i]]);
    }
    if (!moves_[value] || !is_real(node.type)) continue;
    steadiness_[value] = steadiness_of(node);
    // The root's own test vouches for its argument, if it is sure to run.
    if (node.op == Op::sqrt && own.contains(node[0])) steadiness_[node[0]] = Steadiness::positive;
  }
}

// A feature that is resolved counts as a state does, with the degree 1.
void Features::find_high_degrees(const ir::Dataflow& flow, const ValueMap<bool>& is_searched) {
  degrees_ = ValueMap<int>(flow.size(), 0);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t i = 0; i < flow.size(); ++i) {
      const auto value = static_cast<Value>(i);
      if (!moves_[value]) continue;
      int degree = 1;
      for (const ir::Edge& edge : flow.inputs_of(value)) degree = std::max(degree, degrees_[edge.from]);
      if (i < function_.nodes.size() && function_[value].op == Op::multiply) {
        const Node& product = function_[value];
        if (moves_[product[0]] && moves_[product[1]]) {
          degree = degrees_[product[0]] + degrees_[product[1]];
          if (degree > (is_searched[value] ? highest_searched_degree : highest_degree))
            is_feature_[value] = true;
        }
      }
      // Once it is a feature, so is each further product: the degree stays.
      if (is_feature_[value] && is_function(value)) degree = 1;
      degree = std::min(degree, highest_degree + 1);
      has_changed |= std::exchange(degrees_[value], degree) != degree;
    }
  }
}

bool Features::is_implied(Value feature) const {
  const Node& node = function_[feature];
  if (node.op != Op::divide) return false;
  return steadiness_[node[1]] != Steadiness::none || vanishes_with(node[0], with_same_zeros(node[1]));
}

// A straight line, or a product of them, shares a root with the divisor only by having it as a factor.
Pole Features::pole_of(Value quotient) const {
  const Node& node = function_[quotient];
  if (node.op != Op::divide || !moves_[node[0]] || steadiness_[node[1]] != Steadiness::none)
    return Pole::real;
  if (vanishes_with(node[0], with_same_zeros(node[1]))) return Pole::removable;
  const Node& dividend = function_[with_same_zeros(node[0])];
  const bool is_curved_sum =
      (dividend.op == Op::add || dividend.op == Op::subtract) &&
      std::ranges::any_of(dividend.operands(), [&](Value term) {
        return function_[term].op == Op::multiply && moves_[function_[term][0]] && moves_[function_[term][1]];
      });
  return is_curved_sum || follows_feature_[node[0]] || follows_feature_[node[1]] ? Pole::unknown : Pole::real;
}

Value Features::with_same_zeros(Value value) const {
  const Node& node = function_[value];
  if (node.op == Op::negate || is_call_of(node, {Maths::expm1, Maths::sinh, Maths::tanh}) ||
      (node.op == Op::divide && !moves_[node[1]]))
    return with_same_zeros(node[0]);
  for (std::size_t side = 0; side < 2 && (node.op == Op::multiply || node.op == Op::subtract); ++side) {
    const Value other = node[1 - side];
    if (node.op == Op::multiply && !moves_[other] && moves_[node[side]]) return with_same_zeros(node[side]);
    const bool is_one = function_.constant(other) && function_.constant(other)->real() == 1;
    if (node.op == Op::subtract && is_one && is_call_of(function_[node[side]], {Maths::exp}))
      return with_same_zeros(function_[node[side]][0]);
  }
  return value;
}

bool Features::vanishes_with(Value value, Value other) const {
  std::unordered_set<Value> seen;
  for (Values factors = {value}; !factors.empty();) {
    const Value factor = with_same_zeros(factors.back());
    factors.pop_back();
    if (factor == other) return true;
    const Node& node = function_[factor];
    if (!moves_[factor] || !seen.insert(factor).second) continue;
    if (node.op == Op::multiply || is_call_of(node, {Maths::sin, Maths::atan, Maths::erf, Maths::log1p}))
      factors.insert(factors.end(), node.operands().begin(), node.operands().end());
  }
  return false;
}

}  // namespace kernelc::solve
