#include "compiler/ir/slopes.hpp"

#include <limits>
#include <numbers>
#include <stdexcept>

#include "compiler/ir/digamma.hpp"

namespace kernelc::ir {
namespace {

using dsl::Maths;

/// The partial derivative of `r`, which is `function(a, b)`, by `a` or else by `b`.
Term slope_of(Builder& build, Maths function, Term a, Term b, Term r, bool by_first) {
  const auto call = [&](Maths other, Term x, Value y = Value::none) {
    return Term(build, build.maths(other, x, y));
  };
  const Term one = a.like(1);
  switch (function) {
    case Maths::cbrt: return one / (r * r * 3);
    case Maths::exp: return r;
    case Maths::expm1: return call(Maths::exp, a);
    case Maths::log: return one / a;
    case Maths::log1p: return one / (a + 1);
    case Maths::log2: return a.like(std::numbers::log2e) / a;
    case Maths::log10: return a.like(std::numbers::log10e) / a;
    case Maths::sin: return call(Maths::cos, a);
    case Maths::cos: return -call(Maths::sin, a);
    case Maths::tan: return r * r + 1;
    case Maths::asin:
    case Maths::acos: {
      const Term below = one - a;
      return a.like(function == Maths::asin ? 1 : -1) / sqrt(below * (a + 1));
    }
    case Maths::atan: return one / (a * a + 1);
    case Maths::sinh: return call(Maths::cosh, a);
    case Maths::cosh: return call(Maths::sinh, a);
    case Maths::tanh: {
      // 1 - r^2 would cancel.
      const Term inverse = one / call(Maths::cosh, a);
      return inverse * inverse;
    }
    case Maths::asinh: return one / call(Maths::hypot, a, one);
    case Maths::acosh: return one / sqrt((a - 1) * (a + 1));
    case Maths::atanh: return one / ((one - a) * (a + 1));
    case Maths::erf:
    case Maths::erfc:
      return call(Maths::exp, -(a * a)) * ((function == Maths::erf ? 2 : -2) * std::numbers::inv_sqrtpi);
    case Maths::lgamma: return digamma(build, a);
    case Maths::tgamma: return r * digamma(build, a);
    case Maths::atan2: {
      const Term radius = call(Maths::hypot, a, b);
      return (by_first ? b : -a) / radius / radius;
    }
    case Maths::hypot: return (by_first ? a : b) / r;
    case Maths::pow: {
      // a^0 is 1 and 0^b is 0, even where the general formulas give 0 * inf.
      const Term general = by_first ? b * call(Maths::pow, a, b - 1) : r * call(Maths::log, a);
      const Term is_flat = by_first ? b.is(0) : b > 0;
      return select(is_flat && a.is(0), a.like(0), general);
    }
    case Maths::fmod: return by_first ? one : ((r - a) / b).with(Op::round);
  }
  throw std::logic_error("unknown function");
}

/// A network takes this for each of its units, and a `cosh` costs twice what its `tanh` does. Up to the
/// limit, cancellation costs under 11 of an f64's bits, or 5 of an f32's.
Term quick_slope_of_tanh(Builder& build, Term a, Term r) {
  const auto far_out = [&] {
    const Term small(build, build.maths(Maths::exp, abs(a) * -2));
    return Values{small * 4 / ((small + 1) * (small + 1))};
  };
  const Term near = (a.like(1) - r) * (r + 1);
  return {build, build.branch(near < (r.type() == Type::f32 ? 0x1p-4 : 0x1p-10), far_out,
                              [&] { return Values{near}; })[0]};
}

bool can_be_singular(Maths function) {
  return function == Maths::cbrt || function == Maths::asin || function == Maths::acos ||
         function == Maths::acosh || function == Maths::atan2 || function == Maths::hypot ||
         function == Maths::pow;
}

Term zero_with_no_derivative(Term value) {
  return value.like(0).with(Op::slope_from, value * std::numeric_limits<double>::quiet_NaN());
}

Term unless_still(Term slope, Term tangent, Term value, const TangentUse& use) {
  const Term is_singular = !is_finite(slope);
  const Term is_still = tangent.is(0);
  const Term zero = use.is_nested ? zero_with_no_derivative(value) : slope.like(0);
  return select(is_singular && is_still && is_finite(value), zero, slope);
}

/// The slope on the way out of the origin, where `hypot` is a cone. Only that same way has a second
/// derivative.
Term cone_slope(Builder& build, Term r, const Tangents& tangents, const TangentUse& use) {
  const Term across = tangents[0].value_or(r.like(0));
  const Term up = tangents[1].value_or(r.like(0));
  const Term slope = sqrt(across * across + up * up);
  if (!use.is_nested) return slope;
  const Term unknown = zero_with_no_derivative(r);
  const Term known_one_way(build, build.access(Op::vary, r.type(), use.direction, unknown, r.like(0)));
  return slope + select(slope.is(0), unknown, known_one_way);
}

/// Whether `r` has stopped changing with an operand that is infinite, or so large that its tangent overflows.
std::optional<Term> has_levelled_off(Builder& build, const Node& node, Term a, Term b, Term r) {
  if (node.op == Op::divide && !build.known(b))
    return abs(b) > (r.type() == Type::f32 ? 0x1p112 : 0x1p984) && abs(r) < r.epsilon();
  if (node.op != Op::maths) return std::nullopt;
  switch (const auto function = static_cast<Maths>(node.immediate)) {
    case Maths::exp:
    case Maths::expm1:
    case Maths::atan:
    case Maths::tanh:
    case Maths::erf:
    case Maths::erfc: return slope_of(build, function, a, b, r, true).is(0);
    case Maths::atan2: return is_finite(r) && is_finite(a).with(Op::not_equal, is_finite(b));
    case Maths::pow:
      if (build.known(b) && build.known(b)->real() > 0) return std::nullopt;
      return r.is(0) && !(a.is(0) && is_finite(b));
    default: return std::nullopt;
  }
}

}  // namespace

bool can_be_singular(const Function& function, const Node& node) {
  if (node.op != Op::maths) return node.op == Op::sqrt;
  const auto called = static_cast<Maths>(node.immediate);
  const bool is_smooth_power =
      called == Maths::pow && function.constant(node[1]).value_or(Scalar{}).real() >= 1;
  return can_be_singular(called) && !is_smooth_power;
}

std::optional<Term> chain_rule(Builder& build, const Node& node, Value value, const Tangents& tangents,
                               const TangentUse& use) {
  const Term r(build, value);
  const Term a(build, node[0]);
  const Term b(build, node.operands().size() > 1 ? node[1] : node[0]);
  const auto either = [&](Term condition, std::size_t first) {
    const Term zero = r.like(0);
    return select(condition, tangents.at(first).value_or(zero), tangents.at(first + 1).value_or(zero));
  };
  std::optional<Term> sum;
  const auto add = [&](std::size_t operand, const auto& scale) {
    if (!tangents.at(operand)) return;
    const Term term = scale(*tangents.at(operand));
    sum = sum ? *sum + term : term;
  };
  const auto same = [](Term tangent) { return tangent; };
  const auto sign = [](Term x) { return x.like(1).with(Op::copysign, x); };

  const bool is_quick_tanh =
      use.is_for_gradient && node.op == Op::maths && static_cast<Maths>(node.immediate) == Maths::tanh;

  switch (node.op) {
    case Op::select: return either(a, 1);
    case Op::min: return either(a < b, 0);
    case Op::max: return either(a > b, 0);
    case Op::convert: add(0, [&](Term d) { return d.to(node.type); }); break;
    case Op::isolate: add(0, [](Term d) { return d.with(Op::isolate); }); break;
    case Op::negate: add(0, [](Term d) { return -d; }); break;
    case Op::abs: add(0, [&](Term d) { return d * sign(a); }); break;
    case Op::copysign: add(0, [&](Term d) { return d * sign(a) * sign(b); }); break;
    case Op::add:
    case Op::subtract:
      add(0, same);
      add(1, [&](Term d) { return node.op == Op::add ? d : -d; });
      break;
    case Op::fma:
      // The tangent of a solver's sum is one too.
      if (tangents[2] && tangents[0].has_value() != tangents[1].has_value())
        return fma(tangents[0].value_or(a), tangents[1].value_or(b), *tangents[2]);
      [[fallthrough]];
    case Op::multiply:
    case Op::multiply_add:
      add(0, [&](Term d) { return d * b; });
      add(1, [&](Term d) { return a * d; });
      add(2, same);
      break;
    case Op::divide:
      add(0, same);
      add(1, [&](Term d) { return -(r * d); });
      if (sum) sum = *sum / b;
      break;
    case Op::sqrt: add(0, [&](Term d) { return d * unless_still(r.like(0.5) / r, d, r, use); }); break;
    case Op::maths:
      for (const std::size_t operand : {0, 1}) {
        add(operand, [&](Term d) {
          const auto function = static_cast<Maths>(node.immediate);
          const Term slope = is_quick_tanh ? quick_slope_of_tanh(build, a, r)
                                           : slope_of(build, function, a, b, r, operand == 0);
          return d * (can_be_singular(function) ? unless_still(slope, d, r, use) : slope);
        });
      }
      if (sum && static_cast<Maths>(node.immediate) == Maths::hypot)
        return select(r.is(0), cone_slope(build, r, tangents, use), *sum);
      break;
    case Op::past:
      add(0, [&](Term d) {
        return d * Term(build, build.add({Op::past, node.type, node.slots, node.immediate + 1}));
      });
      break;
    case Op::derivative: break;
    default: throw std::logic_error("this operation has no rule for its derivative");
  }
  if (!sum || !use.takes_limits) return sum;
  // A param that divides has no tangent to overflow, and a test of it would keep the entries out of loops.
  const bool has_steady_divisor = node.op == Op::divide && !tangents[1] &&
                                  build.depth_of(node.operands().last(1)) == 0 &&
                                  build.depth_of(node.operands()) > 0;
  if (use.is_jacobian && has_steady_divisor) return sum;
  const std::optional<Term> is_level = is_quick_tanh ? abs(r).is(1) : has_levelled_off(build, node, a, b, r);
  return is_level ? select(*is_level && !is_finite(*sum), r.like(0), *sum) : sum;
}

}  // namespace kernelc::ir
