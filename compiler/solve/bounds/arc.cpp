#include "compiler/solve/bounds/arc.hpp"

#include <cmath>
#include <numbers>

namespace kernelc::solve {
namespace {

using dsl::Maths;
using ir::Op;

constexpr double unbounded = std::numeric_limits<double>::infinity();

Term width_of(Interval x) { return x.high - x.low; }
Term centre_of(Interval x) { return (x.low + x.high) * 0.5; }
Term magnitude_of(Interval x) { return greater(-x.low, x.high); }
Term straddles_zero(Interval x) { return x.low < 0 && x.high > 0; }
Interval sizes_in(Interval x) { return {greater(greater(x.low, -x.high), 0), magnitude_of(x)}; }
Interval between(Term a, Term b) { return {lesser(a, b), greater(a, b)}; }
Interval joined(Interval a, Interval b) { return {lesser(a.low, b.low), greater(a.high, b.high)}; }
Interval chosen(Term condition, Interval a, Interval b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high)};
}
Interval everything(Term like) { return {like.like(-unbounded), like.like(unbounded)}; }

// For 1 / x, this lets x double. With more, a step whose estimate happens to be 0 could be far off.
constexpr double part_of_disc = 0.35;
Term leaves_disc(Interval x, Term radius) { return width_of(x) > radius * (2 * part_of_disc); }
Term nears_zero(Interval x) { return width_of(x) > abs(x.low + x.high) * part_of_disc; }

/// Whether 3 * abs(rate * step) is above `value`, to within a tenth. A real's bits are nearly its logarithm,
/// and using them spares a GPU's FP64 units.
Term roughly_outruns(ir::Builder& build, Term rate, Term step, Term value) {
  if (value.type() != ir::Type::f64) return abs(rate) * (abs(step) * 3) > value;
  const auto bits = [&](Term real) { return Term(build, build.bitcast(real, ir::Type::i64)); };
  const auto size = [&](Term real) {
    return bits(real).with(Op::bit_and, build.integer(std::numeric_limits<std::int64_t>::max()));
  };
  return size(rate) > bits(value) - (size(step) - bits(step.like(1.0 / 3)));
}

// An end that is infinite is only approached, so 0 times it is 0.
Term times(Term a, Term b) {
  const Term product = a * b;
  return select(product.is(product), product, 0);
}

Term remainder_of(const Arc& arc) { return arc.bounds ? arc.bounds->remainder : arc.first.like(0); }

Bounds sum_of(const Bounds& a, const Bounds& b) {
  return {{a.range.low + b.range.low, a.range.high + b.range.high}, a.remainder + b.remainder};
}

Bounds negated(const Bounds& a) { return {{-a.range.high, -a.range.low}, a.remainder}; }

Bounds product_of(const Bounds& a, const Bounds& b) {
  const auto scaled = [&](Term factor) {
    return between(times(a.range.low, factor), times(a.range.high, factor));
  };
  const auto part = [](const Bounds& own, const Bounds& other) {
    const Term none = own.remainder.like(0);
    if (ir::Value{own.remainder} == none) return none;
    // A factor of 0 leaves no remainder, but its derivative must keep one, even if that is infinite.
    const Term factor = magnitude_of(other.range);
    return times(select(factor.is(0), lesser(own.remainder, 1e30), own.remainder), factor);
  };
  const bool is_point = ir::Value{b.range.low} == b.range.high;
  return {is_point ? scaled(b.range.low) : joined(scaled(b.range.low), scaled(b.range.high)),
          part(a, b) + part(b, a)};
}

Bounds square_of(const Bounds& a) {
  const Interval size = sizes_in(a.range);
  return {{size.low * size.low, size.high * size.high}, times(a.remainder, size.high) * 2};
}

/// The part of a resolved function's range that its argument's remainder can account for. The slope varies
/// less than eightfold.
Term share_of_remainder(const Bounds& argument) {
  const Term share = lesser(argument.remainder / width_of(argument.range) * 8, 1);
  return select(argument.remainder > 0, share, 0);
}

Bounds through_function(Interval image, Term is_unresolved, Term share) {
  return {image, times(width_of(image), select(is_unresolved, share.like(1), share))};
}

/// Where a function has real values.
std::pair<double, double> domain_of(Maths function) {
  switch (function) {
    case Maths::log:
    case Maths::log2:
    case Maths::log10: return {0, unbounded};
    case Maths::log1p: return {-1, unbounded};
    case Maths::acosh: return {1, unbounded};
    case Maths::asin:
    case Maths::acos:
    case Maths::atanh: return {-1, 1};
    default: return {-unbounded, unbounded};
  }
}

}  // namespace

// The tangents at the ends, each followed to the middle, enclose a cubic and any convex curve.
Interval ArcArithmetic::hull(const Arc& arc) const {
  if (ir::Value{arc.first} == arc.last) return {arc.first, arc.last};
  const Term first = arc.first.with(Op::isolate);
  const Term last = arc.last.with(Op::isolate);
  // One rate for both ends is that of a straight line. What a kink adds to it is in the remainder.
  if (ir::Value{arc.first_rate} == arc.last_rate) return between(first, last);
  const Term half = step_ * 0.5;
  const Interval tangents = between(fma(arc.first_rate, half, first), fma(arc.last_rate, -half, last));
  return joined(tangents, between(first, last));
}

// From an end that lies on the root itself, the search sees a dip well enough.
Term ArcArithmetic::may_dip_below_zero(const Arc& arc) const {
  const Interval near = hull(arc);
  return near.low < 0 &&
         lesser(arc.first, arc.last).with(Op::isolate) > width_of(near) * std::sqrt(step_.epsilon());
}

// Its rate changes sign no more often than the three legs between the Bezier points do.
Term ArcArithmetic::may_rise(const Arc& arc) const {
  const Term early = arc.first_rate.with(Op::isolate) * step_;
  const Term late = arc.last_rate.with(Op::isolate) * step_;
  const Term middle = (arc.last - arc.first).with(Op::isolate) * 3 - early - late;
  return (early < 0 && middle > 0) || ((early < 0 || middle < 0) && late > 0);
}

Interval ArcArithmetic::range(const Arc& arc) const {
  const Interval near = hull(arc);
  if (!arc.bounds) return near;
  const auto& [range, remainder] = *arc.bounds;
  return {greater(fma(remainder, -2, near.low), range.low), lesser(fma(remainder, 2, near.high), range.high)};
}

// An argument that turns round covers its range twice, which its hull allows for.
Interval ArcArithmetic::reach(const Arc& arc) const {
  return arc.bounds ? joined(hull(arc), range(arc)) : hull(arc);
}

Bounds ArcArithmetic::bounds(const Arc& arc) const {
  return arc.bounds ? *arc.bounds : Bounds{hull(arc), arc.first.like(0)};
}

Arc ArcArithmetic::difference(const Arc& a, const Arc& b) const {
  Arc gap{a.first.with(Op::isolate) - b.first.with(Op::isolate),
          a.last.with(Op::isolate) - b.last.with(Op::isolate), a.first_rate - b.first_rate,
          a.last_rate - b.last_rate};
  if (a.bounds || b.bounds) gap.bounds = sum_of(bounds(a), negated(bounds(b)));
  return gap;
}

// The way to the nearest singularity; for a function with none, as far as it stays close to a cubic.
Term ArcArithmetic::radius(Maths function, Term centre) const {
  constexpr double pi = std::numbers::pi;
  constexpr double saturated = 20;
  switch (function) {
    case Maths::cbrt:
    case Maths::log:
    case Maths::log2:
    case Maths::log10: return abs(centre);
    case Maths::log1p: return abs(centre + 1);
    case Maths::acosh: return abs(centre - 1);
    case Maths::asin:
    case Maths::acos:
    case Maths::atanh: return abs(abs(centre) - 1);
    case Maths::atan:
    case Maths::asinh: return greater(abs(centre), 1);
    case Maths::tan: return abs(abs(centre - (centre * (1 / pi)).with(Op::round) * pi) - pi / 2);
    case Maths::tanh:
    case Maths::erf: return greater(abs(centre) - saturated, 1.25);
    case Maths::erfc: return centre.like(1.25);
    case Maths::lgamma:
    case Maths::tgamma: {
      const Term to_pole = select(centre > 0, centre, abs(centre - centre.with(Op::round)));
      return function == Maths::lgamma ? to_pole : lesser(to_pole, 1.25);
    }
    case Maths::sin:
    case Maths::cos: return centre.like(2);
    default: return centre.like(2.5);
  }
}

Interval ArcArithmetic::image(Maths function, Interval argument, const Arc& result, Term is_wide) const {
  if (function == Maths::sin || function == Maths::cos) {
    const Interval near = hull(result);
    const Interval whole{step_.like(-1), step_.like(1)};
    return chosen(is_wide, whole, {greater(near.low, -1), lesser(near.high, 1)});
  }
  if (function == Maths::cosh) argument = sizes_in(argument);
  const auto [least, most] = domain_of(function);
  const Interval ends =
      between(call(function, least > -unbounded ? greater(argument.low, least) : argument.low),
              call(function, most < unbounded ? lesser(argument.high, most) : argument.high));
  if (function == Maths::lgamma || function == Maths::tgamma) {
    // Each turns once above 0, and once between any two poles.
    const Term turn = greater(lesser(argument.high, 1.4616321449683623), argument.low);
    const Term least_value = call(function, turn);
    return chosen(argument.low > 0, joined(ends, {least_value, least_value}),
                  chosen(is_wide, everything(ends.low), joined(ends, hull(result))));
  }
  if (function != Maths::tan) return ends;
  return chosen(width_of(argument) * 0.5 >= radius(function, centre_of(argument)), everything(ends.low),
                ends);
}

// With a = chord + theta (1 - theta) A(theta), and b likewise, the product differs from its cubic by
// theta^2 (1 - theta)^2 times at most the sum below.
Term ArcArithmetic::outgrows_cubic(const Arc& a, const Arc& b, const Arc& product) const {
  struct Shape {
    Term change;
    Term bulge;
    Term skew;
  };
  const auto shape_of = [&](const Arc& arc) {
    const Term change = arc.last.with(Op::isolate) - arc.first.with(Op::isolate);
    const Term early = fma(arc.first_rate, step_, -change);
    const Term late = fma(arc.last_rate, -step_, change);
    return Shape{abs(change), greater(abs(early), abs(late)), abs(late - early)};
  };
  const Shape p = shape_of(a);
  const Shape q = shape_of(b);
  const Term noise = abs(product.last.with(Op::isolate)) * (16 * step_.epsilon());
  return fma(p.bulge, q.bulge, fma(p.change, q.skew, q.change * p.skew)) >
         fma(width_of(hull(product)), 0.5, noise);
}

std::optional<Term> ArcArithmetic::half_of(Term value) const {
  const ir::Node node = build_[value];
  return node.op == Op::add && node[0] == node[1] ? std::optional(Term(build_, node[0])) : std::nullopt;
}

Term ArcArithmetic::doubled_once(Term rate) const {
  const ir::Node node = build_[rate];
  if (node.op != Op::add) return rate;
  const std::optional<Term> a = half_of({build_, node[0]});
  const std::optional<Term> b = half_of({build_, node[1]});
  return a && b && node[0] != node[1] ? (*a + *b) + (*a + *b) : rate;
}

// Every step of an orbit takes this test, so it is cheaper than the hull's, and somewhat stricter.
Term ArcArithmetic::is_unresolved_distance(const Arc& radicand) const {
  const std::optional<Term> first = half_of(radicand.first_rate);
  const std::optional<Term> last = half_of(radicand.last_rate);
  if (radicand.bounds || !first || !last) return nears_zero(reach(radicand));
  const Term value = radicand.last.with(Op::isolate);
  return roughly_outruns(build_, first->with(Op::isolate), step_, value) ||
         roughly_outruns(build_, last->with(Op::isolate), step_, value);
}

// A moderate power hides no more than a product does, and sharpens only a base that turns round.
Term ArcArithmetic::is_unresolved_power(const Arc& base, const Arc& exponent) const {
  const Interval x = reach(base);
  const Interval p = range(exponent);
  const Term steepness = greater(magnitude_of(p) * 0.5, 1);
  const Term turns = have_opposite_signs(base.first_rate.with(Op::isolate), base.last_rate.with(Op::isolate));
  const Term by_base = !(p.low >= 1 && p.high <= select(turns, p.high.like(3), 8)) &&
                       leaves_disc(x, abs(centre_of(x)) / steepness);
  if (ir::Value{p.low} == p.high) return by_base;
  return by_base || (x.low > 0 && width_of(p) * abs(call(Maths::log, centre_of(x))) > 2);
}

// Of atan2 and hypot, which are singular at the origin.
Term ArcArithmetic::is_unresolved_pair(const Arc& a, const Arc& b) const {
  const Interval x = reach(a);
  const Interval y = reach(b);
  const Term radius = greater(abs(centre_of(x)), abs(centre_of(y)));
  return leaves_disc(x, radius) || leaves_disc(y, radius);
}

Term ArcArithmetic::is_unresolved(const ir::Node& node, const Operands& operands, const Arc& result) const {
  const Arc& a = operands[0];
  switch (node.op) {
    case Op::sqrt: return nears_zero(reach(a));
    case Op::divide: return nears_zero(reach(operands[1]));
    case Op::abs:
    case Op::copysign: return straddles_zero(range(a));
    case Op::min:
    case Op::max: return straddles_zero(range(difference(a, operands[1])));
    case Op::multiply: return outgrows_cubic(a, operands[1], result);
    default: break;
  }
  const auto function = static_cast<Maths>(node.immediate);
  if (function == Maths::pow) return is_unresolved_power(a, operands[1]);
  if (arity(function) == 2) return is_unresolved_pair(a, operands[1]);
  const Interval x = reach(a);
  return leaves_disc(x, radius(function, centre_of(x)));
}

Arc ArcArithmetic::without_kink(const ir::Node& node, const Operands& operands, Arc result) const {
  if (node.op != Op::abs && node.op != Op::min && node.op != Op::max) return result;
  const Arc& a = operands[0];
  const Arc b = node.op == Op::abs ? Arc{-a.first, -a.last, -a.first_rate, -a.last_rate} : operands[1];
  const Interval lead = range(node.op == Op::abs ? a : difference(a, b));
  const Term follows_a = node.op == Op::min ? lead.high < -lead.low : lead.high > -lead.low;
  result.first_rate = select(follows_a, a.first_rate, b.first_rate);
  result.last_rate = select(follows_a, a.last_rate, b.last_rate);
  return result;
}

// A pole between the ends shows in the third difference of the quotient, however the rest behaves.
Bounds ArcArithmetic::bound_quotient(const Arc& a, const Arc& b, const Arc& result, Pole pole) const {
  const Interval divisor = range(b);
  const Term one = step_.like(1);
  const Interval sizes = sizes_in(divisor);
  const Interval positive{one / sizes.high, one / sizes.low};
  const Interval inverse = chosen(straddles_zero(divisor), everything(one),
                                  chosen(divisor.low < 0, {-positive.high, -positive.low}, positive));
  const Bounds general = product_of(
      through_function(inverse, nears_zero(reach(b)), share_of_remainder({divisor, remainder_of(b)})),
      bounds(a));
  if (pole == Pole::real) return general;

  Term is_smooth = (remainder_of(a) + remainder_of(b)).is(0);
  if (pole == Pole::unknown) {
    const Term difference =
        fma(result.first_rate + result.last_rate, step_, (result.first - result.last) * 2);
    const Term size = abs(result.first) + abs(result.last) + magnitude_of(hull(result));
    is_smooth = is_smooth && abs(difference) < size * std::pow(one.epsilon(), 0.6);
  }
  return {chosen(is_smooth, hull(result), general.range), select(is_smooth, one.like(0), general.remainder)};
}

// It differs from one operand by no more than the other can get ahead.
Bounds ArcArithmetic::bound_extreme(bool is_max, const Arc& a, const Arc& b) const {
  const Interval x = range(a);
  const Interval y = range(b);
  const Interval lead = range(is_max ? difference(a, b) : difference(b, a));
  const Interval both = is_max ? Interval{greater(x.low, y.low), greater(x.high, y.high)}
                               : Interval{lesser(x.low, y.low), lesser(x.high, y.high)};
  const Term remainder =
      lesser(remainder_of(a) + greater(-lead.low, 0), remainder_of(b) + greater(lead.high, 0));
  const Term of_leader = select(lead.low >= 0, remainder_of(a), remainder_of(b));
  return {both, lesser(select(straddles_zero(lead), remainder, of_leader), width_of(both))};
}

Interval ArcArithmetic::image_of_two(Maths function, const Operands& operands, const Arc& result,
                                     Term is_wide) const {
  const Interval x = range(operands[0]);
  const Interval y = range(operands[1]);
  if (function == Maths::hypot) {
    return {call(function, sizes_in(x).low, sizes_in(y).low),
            call(function, magnitude_of(x), magnitude_of(y))};
  }
  if (function == Maths::atan2) {
    const Interval near = hull(result);
    const Term pi = step_.like(std::numbers::pi);
    return chosen(is_wide, joined(near, {-pi, pi}), near);
  }
  const Interval base = sizes_in(x);
  const auto powers = [&](Term exponent) {
    return between(call(function, base.low, exponent), call(function, base.high, exponent));
  };
  const Interval size = joined(powers(y.low), powers(y.high));
  // Only a whole power of a negative base has a value, and an odd one keeps the sign.
  const Term is_odd = (y.low * 0.5).with(Op::floor).is(y.low * 0.5 - 0.5);
  const Interval negative{-size.high, select(x.high > 0, size.high, -size.low)};
  return chosen(is_odd && x.low < 0, negative, size);
}

Bounds ArcArithmetic::bound_feature(const ir::Node& node, const Operands& operands, const Arc& result,
                                    Pole pole) const {
  const Arc& a = operands[0];
  const Bounds x{range(a), remainder_of(a)};
  const Term is_wide = is_unresolved(node, operands, result);
  switch (node.op) {
    case Op::divide: return bound_quotient(a, operands[1], result, pole);
    case Op::min:
    case Op::max: return bound_extreme(node.op == Op::max, a, operands[1]);
    case Op::abs:
    case Op::copysign: {
      const Term overshoot = greater(lesser(-x.range.low, x.range.high), 0);
      const Bounds size{sizes_in(x.range), fma(overshoot, 2, x.remainder)};
      if (node.op == Op::abs) return size;
      return product_of(size, bounds(constant(step_.like(1).with(Op::copysign, result.last))));
    }
    case Op::multiply: {
      const Bounds product = bound(node, operands, result);
      return {product.range, select(is_wide, width_of(product.range), product.remainder)};
    }
    case Op::sqrt:
      return through_function({sqrt(greater(x.range.low, 0)), sqrt(x.range.high)}, is_wide,
                              share_of_remainder(x));
    default: break;
  }
  const auto function = static_cast<Maths>(node.immediate);
  if (function == Maths::sin || function == Maths::cos) {
    const Interval near = image(function, x.range, result, is_wide || x.remainder > 0);
    return {near, select(is_wide, x.remainder.like(2), x.remainder)};
  }
  if (arity(function) == 1)
    return through_function(image(function, x.range, result, is_wide), is_wide, share_of_remainder(x));
  const Term share =
      share_of_remainder(x) + share_of_remainder({range(operands[1]), remainder_of(operands[1])});
  return through_function(image_of_two(function, operands, result, is_wide || share > 0), is_wide,
                          lesser(share, 1));
}

Bounds ArcArithmetic::bound(const ir::Node& node, const Operands& operands, const Arc& result) const {
  const auto of = [&](std::size_t operand) { return bounds(operands[operand]); };
  const auto product = [&] {
    if (node[0] == node[1]) return square_of(of(0));
    return ir::Value{operands[0].first} == operands[0].last ? product_of(of(1), of(0))
                                                            : product_of(of(0), of(1));
  };
  switch (node.op) {
    case Op::isolate: return of(0);
    case Op::negate: return negated(of(0));
    case Op::add: return sum_of(of(0), of(1));
    case Op::subtract: return sum_of(of(0), negated(of(1)));
    case Op::multiply: return product();
    case Op::fma:
    case Op::multiply_add: return sum_of(product(), of(2));
    case Op::divide: {
      if (ir::Value{operands[1].first} != operands[1].last)
        return bound_quotient(operands[0], operands[1], result, Pole::real);
      return product_of(of(0), bounds(constant(step_.like(1) / operands[1].last)));
    }
    case Op::select: {
      const Term condition = operands[0].last;
      return {chosen(condition, of(1).range, of(2).range),
              select(condition, of(1).remainder, of(2).remainder)};
    }
    default: {
      // A conversion, or the remainder of a division: each moves as its first operand does.
      const Term remainder = of(0).remainder.to(node.type);
      const Term slack = remainder + (of(0).range.high - of(0).range.low).to(node.type);
      return {{result.last - slack, result.last + slack}, remainder};
    }
  }
}

}  // namespace kernelc::solve
