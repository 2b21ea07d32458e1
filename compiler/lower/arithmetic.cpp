#include "compiler/lower/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "compiler/ir/term.hpp"

namespace kernelc::lower {

using dsl::Maths;
using dsl::Operation;

constexpr double infinity = std::numeric_limits<double>::infinity();

Value Arithmetic::apply(Operation operation, const Values& operands, dsl::Span span, Maths function) {
  const Value a = operands.empty() ? Value::none : operands[0];
  const Value b = operands.size() < 2 ? Value::none : operands[1];
  const bool on_ints = a != Value::none && build_.type(a) == ir::Type::i64;
  if (operation != Operation::choose &&
      std::ranges::any_of(operands, [&](Value operand) { return is_complex(build_.type(operand)); })) {
    return apply_to_complex(operation, operands, span);
  }
  if (operation == Operation::abs || operation == Operation::min || operation == Operation::max) {
    const bool is_abs = operation == Operation::abs;
    const Value other = is_abs ? build_.like(a, 0) : b;
    if (discontinuities_.kinks_make_jumps && (discontinuities_.marks(a) || discontinuities_.marks(other))) {
      const Value is_less = discontinuities_.comparison(build_(Op::less, a, other), a, other, span);
      if (is_abs)
        return build_(Op::slope_from, build_(Op::abs, a), build_.select(is_less, build_(Op::negate, a), a));
      const bool is_min = operation == Operation::min;
      return build_(Op::slope_from, build_(is_min ? Op::min : Op::max, a, b),
                    build_.select(is_less, is_min ? a : b, is_min ? b : a));
    }
    discontinuities_.kink(a, other, span);
  }
  using Rounding = Discontinuities::Rounding;
  switch (operation) {
    case Operation::is_single: return build_.boolean(real_ == ir::Type::f32);
    case Operation::compose: return build_.pair(a, b);
    case Operation::real_part:
    case Operation::imaginary_part: break;
    case Operation::copysign: return build_(Op::copysign, a, b);
    case Operation::unless_squared: plain_forms_[a] = b; return a;
    case Operation::turns: return turns(a, b, span);
    case Operation::to_index: return to_index(a);
    case Operation::infinity: return build_.real(real_, infinity);
    case Operation::nan: return build_.real(real_, std::numeric_limits<double>::quiet_NaN());
    case Operation::to_real: return build_.convert(to_int(a, span), real_);
    case Operation::to_int: return to_int(a, span);
    case Operation::negate:
      return on_ints ? checked(Op::subtract, build_.integer(0), a, span) : build_(Op::negate, a);
    case Operation::add: return checked(Op::add, a, b, span);
    case Operation::subtract: return checked(Op::subtract, a, b, span);
    case Operation::multiply: return checked(Op::multiply, as_factor(a, b), as_factor(b, a), span);
    case Operation::multiply_add: return build_(Op::multiply_add, a, b, operands[2]);
    case Operation::divide: return build_(Op::divide, a, b);
    case Operation::floor_divide:
    case Operation::modulo:
      if (discontinuities_.marks(a) || discontinuities_.marks(b))
        return divide_with_jumps(operation, a, b, span);
      return on_ints ? divide_ints(operation, a, b, span) : divide_reals(operation, a, b);
    case Operation::power:
      return rough_powers ? build_(Op::rough_pow, a, b) : build_.maths(Maths::pow, as_base(a, b), b);
    case Operation::less: return compare(Op::less, a, b, span);
    case Operation::less_equal: return compare(Op::less_equal, a, b, span);
    case Operation::greater: return compare(Op::less, b, a, span);
    case Operation::greater_equal: return compare(Op::less_equal, b, a, span);
    case Operation::equal: return discontinuities_.equality(a, b, span);
    case Operation::not_equal:
      return discontinuities_.is_in_condition ? build_(Op::logical_not, discontinuities_.equality(a, b, span))
                                              : build_(Op::not_equal, a, b);
    case Operation::logical_not: return build_(Op::logical_not, a);
    case Operation::rarely: return build_(Op::rarely, a);
    case Operation::logical_and: return build_(Op::bit_and, a, b);
    case Operation::logical_or: return build_(Op::bit_or, a, b);
    case Operation::choose: return build_.select(a, b, operands[2]);
    case Operation::abs:
      return on_ints ? build_.select(is_negative(a), apply(Operation::negate, {a}, span), a)
                     : build_(Op::abs, a);
    case Operation::sign: {
      // Unlike 0 itself, this keeps a NaN; unlike `abs` alone, it has no slope.
      const Value zero = on_ints ? build_.integer(0) : build_(Op::floor, build_(Op::abs, a));
      const Value otherwise =
          build_.select(compare(Op::less, a, build_.like(a, 0), span), build_.like(a, -1), zero);
      return build_.select(compare(Op::less, build_.like(a, 0), a, span), build_.like(a, 1), otherwise);
    }
    case Operation::min: return on_ints ? build_.select(build_(Op::less, a, b), a, b) : build_(Op::min, a, b);
    case Operation::max: return on_ints ? build_.select(build_(Op::less, b, a), a, b) : build_(Op::max, a, b);
    case Operation::sqrt: return build_(Op::sqrt, a);
    case Operation::floor: return discontinuities_.whole(build_(Op::floor, a), a, Rounding::down, span);
    case Operation::ceil: return discontinuities_.whole(build_(Op::ceil, a), a, Rounding::up, span);
    case Operation::round: return discontinuities_.whole(build_(Op::round, a), a, Rounding::nearest, span);
    case Operation::isnan: return build_(Op::not_equal, a, a);
    case Operation::isfinite: {
      const Value size = build_(Op::abs, a);
      return build_(Op::less, size, build_.like(a, infinity));
    }
    case Operation::maths:
      if (function == Maths::atan2 && (discontinuities_.marks(a) || discontinuities_.marks(b)))
        return angle_with_cut(a, b, span);
      return call(function, a, b);
  }
  throw std::logic_error("unknown operation");
}

Value Arithmetic::plain_form(Value value) const {
  const auto plain = plain_forms_.find(value);
  return plain != plain_forms_.end() ? plain->second : value;
}

Value Arithmetic::as_base(Value base, Value exponent) const {
  const std::optional<ir::Scalar> power = build_.known(exponent);
  return power && std::abs(power->real()) >= 2 ? plain_form(base) : base;
}

Value Arithmetic::as_factor(Value factor, Value other) const {
  const Value plain = plain_form(factor);
  if (plain == factor) return factor;
  const ir::Node node = build_[other];
  const bool is_square = node.op == Op::multiply && node[0] == plain && node[1] == plain;
  const bool is_power = node.op == Op::maths && static_cast<Maths>(node.immediate) == Maths::pow &&
                        node[0] == plain && build_.known(node[1]) && build_.known(node[1])->real() >= 2;
  return plain_form(other) == plain || is_square || is_power ? plain : factor;
}

// The second operand of a quotient, and either of a product, may be real.
Value Arithmetic::apply_to_complex(Operation operation, const Values& operands, dsl::Span span) {
  const Values parts = build_.parts(operands);
  if (operation == Operation::real_part) return parts[0];
  if (operation == Operation::imaginary_part) return parts[1];
  if (operation == Operation::multiply && parts.size() == 4) {
    const auto part = [&](std::size_t i) { return ir::Term(build_, parts[i]); };
    const Values products = {part(0) * part(2), part(1) * part(3), part(0) * part(3), part(1) * part(2)};
    const Value re = build_(Op::subtract, products[0], products[1]);
    return build_.pair(re, build_(Op::add, products[2], products[3]));
  }
  Values results;
  for (const std::size_t part : {0, 1}) {
    Values each;
    for (const Value operand : operands)
      each.push_back(is_complex(build_.type(operand)) ? build_[operand][part] : operand);
    results.push_back(apply(operation, each, span));
  }
  if (operation == Operation::equal || operation == Operation::isfinite)
    return build_(Op::bit_and, results[0], results[1]);
  if (operation == Operation::not_equal || operation == Operation::isnan)
    return build_(Op::bit_or, results[0], results[1]);
  return build_.pair(results[0], results[1]);
}

// Adding 2^52 leaves a whole number in the low bits. Before AVX-512, no vector instruction converts to an
// int.
Value Arithmetic::to_index(Value whole) {
  const Value shifted = ir::Term(build_, whole).to(ir::Type::f64) + 0x1p52;
  return build_(Op::bit_and, build_.bitcast(shifted, ir::Type::i64),
                build_.integer((std::int64_t{1} << 48) - 1));
}

Value Arithmetic::checked(Op op, Value a, Value b, dsl::Span span) {
  const Value result = build_(op, a, b);
  if (build_.type(a) != ir::Type::i64 || exact_range(op, build_.range(a), build_.range(b))) return result;
  Value overflows = Value::none;
  if (op == Op::multiply) {
    // A wrapped product is off by a multiple of 2^64, which even the rounded product shows.
    const Values reals = {build_.convert(a, ir::Type::f64), build_.convert(b, ir::Type::f64),
                          build_.convert(result, ir::Type::f64)};
    const Value gap =
        build_(Op::abs, build_(Op::subtract, build_(Op::multiply, reals[0], reals[1]), reals[2]));
    overflows = build_(Op::less, build_.like(gap, 0x1p62), gap);
  } else {
    const Value sign_changed = build_(Op::bit_xor, a, result);
    overflows =
        is_negative(build_(Op::bit_and, sign_changed, build_(Op::bit_xor, b, op == Op::add ? result : a)));
  }
  overflow_tests_.insert(overflows);
  flow_.raise(overflows, Status::invalid, {span, "this overflows a 64-bit int"});
  // A wrapped product could be the end of a loop that never ends.
  return op == Op::multiply ? build_.select(overflows, build_.integer(0), result) : result;
}

Value Arithmetic::to_int(Value value, dsl::Span span) {
  if (build_.type(value) == ir::Type::i64) return value;
  if (build_.type(value) == ir::Type::boolean)
    return build_.select(value, build_.integer(1), build_.integer(0));
  if (discontinuities_.marks(value)) {
    const ir::Term x(build_, value);
    const ir::Term up = x.with(Op::ceil);
    value = discontinuities_.whole(select(x < 0, up, x.with(Op::floor)), x,
                                   Discontinuities::Rounding::towards_zero, span);
  }
  const Value not_too_low = build_(Op::less_equal, build_.like(value, -0x1p63), value);
  const Value fits = build_(Op::bit_and, not_too_low, build_(Op::less, value, build_.like(value, 0x1p63)));
  flow_.raise(build_(Op::logical_not, fits), Status::invalid,
              {span, "this real is not within the range of an int"});
  return build_.convert(build_.select(fits, value, build_.like(value, 0)), ir::Type::i64);
}

Value Arithmetic::divide_ints(Operation operation, Value a, Value b, dsl::Span span) {
  const auto is = [&](Value value, std::int64_t number) {
    return build_(Op::equal, value, build_.integer(number));
  };
  flow_.raise(is(b, 0), Status::invalid, {span, "this divides an int by 0"});
  const Value quotient = build_(Op::divide, a, b);
  const Value remainder = build_(Op::subtract, a, build_(Op::multiply, quotient, b));
  const Values signs = {is_negative(a), is_negative(b), build_(Op::logical_not, is(remainder, 0))};
  const Value rounded_up = build_(Op::bit_and, build_(Op::not_equal, signs[0], signs[1]), signs[2]);
  if (operation == Operation::modulo)
    return build_.select(rounded_up, build_(Op::add, remainder, b), remainder);
  const Value is_least = is(a, std::numeric_limits<std::int64_t>::min());
  flow_.raise(build_(Op::bit_and, is_least, is(b, -1)), Status::invalid,
              {span, "this overflows a 64-bit int"});
  return build_.select(rounded_up, build_(Op::subtract, quotient, build_.integer(1)), quotient);
}

// SLEEF's gives NaN where a / b overflows, so such a dividend is first reduced by huge multiples of b.
Value Arithmetic::remainder_of(Value a, Value b) {
  const ir::Term dividend(build_, a);
  const double leap = real_ == ir::Type::f32 ? 0x1p100 : 0x1p900;
  const ir::Term multiple = abs(ir::Term(build_, b)) * leap;
  const auto reduced = [&] {
    return build_.maths(Maths::fmod, build_.maths(Maths::fmod, a, multiple * leap), multiple);
  };
  return build_.maths(Maths::fmod, flow_.choose(abs(dividend) > multiple, reduced, [&] { return a; }), b);
}

// From the exact remainder, as in NumPy: `1.0 // 0.1` is 9, where `floor(1.0 / 0.1)` is 10.
Value Arithmetic::divide_reals(Operation operation, Value a, Value b) {
  const Value zero = build_.like(a, 0);
  const Value remainder = remainder_of(a, b);
  const Values signs = {is_negative(remainder), is_negative(b), build_(Op::not_equal, remainder, zero)};
  const Value rounded_up = build_(Op::bit_and, build_(Op::not_equal, signs[0], signs[1]), signs[2]);
  if (operation == Operation::modulo) return build_(Op::add, remainder, build_.select(rounded_up, b, zero));
  const Value quotient = build_(Op::round, build_(Op::divide, build_(Op::subtract, a, remainder), b));
  const Value floored =
      build_.select(rounded_up, build_(Op::subtract, quotient, build_.like(a, 1)), quotient);
  const Value by_zero = build_(Op::equal, b, zero);
  return build_.select(by_zero, build_(Op::divide, a, b), floored);
}

// With its quotient frozen, a remainder carries on smoothly past its end.
Value Arithmetic::divide_with_jumps(Operation operation, Value a, Value b, dsl::Span span) {
  const Value floored = divide_reals(Operation::floor_divide, a, b);
  const ir::Term quotient(build_, discontinuities_.whole(floored, build_(Op::divide, a, b),
                                                         Discontinuities::Rounding::down, span));
  if (operation == Operation::floor_divide) return quotient;
  const ir::Term remainder = (-quotient).with(Op::multiply_add, b, a);
  return select(quotient.is(0), ir::Term(build_, a), remainder);
}

// Only the left half of the plane has the cut, so a point on the right may cross the axis freely.
Value Arithmetic::turns(Value x, Value y, dsl::Span span) {
  const ir::Term none(build_, build_.like(x, 0));
  // The library's complex functions are smooth but for this.
  const bool was_smooth = std::exchange(discontinuities_.is_in_smooth_function, false);
  const auto on_the_left = [&]() -> Value {
    const ir::Term side = none.like(1).with(Op::copysign, y);
    return (select(discontinuities_.sign_bit(y, true, span), none.like(-1), 1) - side).with(Op::floor) * 0.5;
  };
  const Value count = discontinuities_.marks(y) ? flow_.choose(discontinuities_.sign_bit(x, false, span),
                                                               on_the_left, [&]() -> Value { return none; })
                                                : Value{none};
  discontinuities_.is_in_smooth_function = was_smooth;
  return count;
}

// With its side of the cut frozen, an angle carries on smoothly past pi. On the axis, it jumps where x does.
Value Arithmetic::angle_with_cut(Value y, Value x, dsl::Span span) {
  const ir::Term size = abs(ir::Term(build_, x));
  const ir::Term is_left = discontinuities_.sign_bit(x, false, span);
  const ir::Term across =
      select(ir::Term(build_, y).is(0), select(is_left, -size, size), ir::Term(build_, x));
  const ir::Term angle(build_, build_.maths(Maths::atan2, y, across));
  const ir::Term count(build_, turns(x, y, span));
  return select(count.is(0), angle, fma(count, 2 * std::numbers::pi, angle));
}

// For some functions SLEEF overflows before the true result does. Out there they equal their asymptotes.
Value Arithmetic::call(Maths function, Value a, Value b) {
  const bool is_single = real_ == ir::Type::f32;
  const auto beyond = [&](double limit, Value size, const std::function<Value()>& asymptote) {
    return flow_.choose(build_(Op::less, build_.like(a, limit), size), asymptote,
                        [&] { return build_.maths(function, a); });
  };
  const auto signed_like_a = [&](Value size) {
    const Value negated = build_(Op::negate, size);
    return function == Maths::cosh ? size : build_.select(is_negative(a), negated, size);
  };
  switch (function) {
    case Maths::log1p: return beyond(1e30, a, [&] { return build_.maths(Maths::log, a); });
    case Maths::asinh:
    case Maths::acosh: {
      const Value size = function == Maths::asinh ? build_(Op::abs, a) : a;
      return beyond(1e15, size, [&] {
        return signed_like_a(
            build_(Op::add, build_.maths(Maths::log, size), build_.like(a, std::numbers::ln2)));
      });
    }
    case Maths::sinh:
    case Maths::cosh: {
      const Value size = build_(Op::abs, a);
      return beyond(is_single ? 88 : 709, size, [&] {
        const Value root = build_.maths(Maths::exp, build_(Op::multiply, size, build_.like(a, 0.5)));
        return signed_like_a(build_(Op::multiply, build_(Op::multiply, root, build_.like(a, 0.5)), root));
      });
    }
    default: return build_.maths(function, a, b);
  }
}

}  // namespace kernelc::lower
