#include "compiler/gradient/pullback.hpp"

#include <cmath>

#include "compiler/ir/slopes.hpp"

namespace kernelc::gradient {

using namespace ir;

namespace {

bool is_product(Op op) { return op == Op::multiply || op == Op::fma || op == Op::multiply_add; }

/// Its slope is 1 or -1.
bool is_term(const Node& node, std::size_t operand) {
  return is_mark(node.op) || node.op == Op::add || node.op == Op::subtract || node.op == Op::negate ||
         node.op == Op::convert || node.op == Op::isolate || (is_product(node.op) && operand == 2);
}

// A gradient has no say in how the values are rounded, nor does its own rounding matter.
Term scaled(Builder& build, Adjoint adjoint, Term slope) {
  if (const std::optional<Scalar> known = build.known(slope); known && std::isnormal(known->real()))
    return adjoint.value * slope;
  const auto unless_zero = [](Term factor, Term other) {
    return select(!other.with(Op::isolate).is(0), factor, 0);
  };
  return (adjoint.may_be_infinite ? unless_zero(adjoint.value, slope) : adjoint.value) *
         unless_zero(slope, adjoint.value);
}

}  // namespace

Values read_by_pullback(const Function& function, Value node, std::size_t operand) {
  const Node& parts = function[node];
  if (is_term(parts, operand)) return {};
  if (parts.op == Op::select) return {parts[0]};
  if (is_product(parts.op)) return {parts[1 - operand]};
  Values all(parts.operands().begin(), parts.operands().end());
  all.push_back(node);
  return all;
}

Term pull_back(Builder& build, const Function& function, Value node, std::size_t operand, Adjoint adjoint,
               const std::function<Value(Value)>& primal) {
  Node parts = function[node];
  const Term own = adjoint.value;
  if (parts.op == Op::negate || (parts.op == Op::subtract && operand == 1)) return -own;
  if (is_term(parts, operand)) return own.to(function[parts[operand]].type);
  if (parts.op == Op::select) {
    const Term condition(build, primal(parts[0]));
    return select(operand == 1 ? condition : !condition, own, 0);
  }
  const auto isolated = [&](Value old) {
    const Value value = primal(old);
    return build.known(value) ? value : build(Op::isolate, value);
  };
  if (is_product(parts.op)) return scaled(build, adjoint, {build, isolated(parts[1 - operand])});

  for (Value& slot : parts.slots) slot = slot == Value::none ? slot : isolated(slot);
  Tangents unit;
  unit.at(operand) = own.like(1);
  return scaled(
      build, adjoint,
      *chain_rule(build, parts, isolated(node), unit, {.takes_limits = true, .is_for_gradient = true}));
}

}  // namespace kernelc::gradient
