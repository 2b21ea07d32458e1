// 1 / (1 + K / x) at x = 0 has the slope 1 / K, where the chain rule has inf / inf. So at such a point the
// formula is also written as c * u^p, with u the value that is 0 and c finite: here 1 / (x + K) * x^1. The
// chain rule is right for that, to any order.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;
using dsl::Maths;

constexpr double endless = std::numeric_limits<double>::infinity();
// How many operations one formula is followed through, which keeps the work in step with the program.
constexpr int most_expanded = 24;

/// coefficient * base^order. The order is infinite for a 0 or an infinity that does not move, and NaN where
/// there is no such form.
struct PowerLaw {
  Term coefficient;
  Term order;
  Term base_number;  ///< from 1, among the values of the formula; 0 if there is no base
};

/// What a value that moves is made of, short of any loop, buffer or long branch.
struct Makeup {
  bool has_pole = false;
  bool has_logarithm = false;
  // Among its factors:
  bool has_root = false;
  bool has_power = false;

  Makeup operator|(Makeup other) const {
    return {has_pole || other.has_pole, has_logarithm || other.has_logarithm, has_root || other.has_root,
            has_power || other.has_power};
  }
};

bool calls(const Node& node, Maths function) {
  return node.op == Op::maths && static_cast<Maths>(node.immediate) == function;
}
bool takes_root(const Node& node) { return node.op == Op::sqrt || calls(node, Maths::cbrt); }
bool takes_logarithm(const Node& node) {
  return calls(node, Maths::log) || calls(node, Maths::log2) || calls(node, Maths::log10);
}
Term is_infinite(Term value) { return abs(value).is(endless); }

PowerLaw either(Term condition, const PowerLaw& a, const PowerLaw& b) {
  return {select(condition, a.coefficient, b.coefficient), select(condition, a.order, b.order),
          select(condition, a.base_number, b.base_number)};
}

PowerLaw baseless(Term coefficient, double order) {
  return {coefficient, coefficient.like(order), coefficient.like(0)};
}

/// Takes the base from whichever of `a` and `b` has one.
PowerLaw joined(Term coefficient, Term order, const PowerLaw& a, const PowerLaw& b) {
  const Term is_first = a.base_number > 0;
  const Term agree = !is_first || b.base_number.is(0) || a.base_number.is(b.base_number);
  return {coefficient, select(agree, order, std::numeric_limits<double>::quiet_NaN()),
          select(is_first, a.base_number, b.base_number)};
}

PowerLaw operator*(const PowerLaw& a, const PowerLaw& b) {
  return joined(a.coefficient * b.coefficient, a.order + b.order, a, b);
}
PowerLaw operator/(const PowerLaw& a, const PowerLaw& b) {
  return joined(a.coefficient / b.coefficient, a.order - b.order, a, b);
}
PowerLaw operator-(const PowerLaw& a) { return {-a.coefficient, a.order, a.base_number}; }

class LimitResolver : public Rewriter {
 public:
  template <class... Into>
  LimitResolver(const Function& function, bool is_nested, Into&... into)
      : Rewriter(function, into...),
        is_nested_(is_nested),
        moves_(flow.smooth_dependents(
            [&](Value value) { return source[value].op == Op::vary || source[value].op == Op::wrt; })),
        makeup_(function.map(Makeup{})),
        is_out_of_reach_(function.map(false)) {
    source.walk(source.body, [&](Value value) {
      if (source[value].op != Op::branch || !is_plain_choice(value)) return;
      const Control& parts = source.control(value);
      for (std::size_t i = 0; i < parts.results.size(); ++i) {
        choices_[parts.results[i]] = {Op::select,
                                      source[parts.results[i]].type,
                                      {source[value][0], parts.body.yields[i], parts.otherwise.yields[i]}};
      }
    });
    for (std::size_t i = 0; i < source.nodes.size(); ++i) {
      if (const auto value = static_cast<Value>(i); moves_[value]) makeup_[value] = makeup_of(formula(value));
    }
  }

 private:
  /// Whether a branch has short arms, which can be worked out again anywhere.
  [[nodiscard]] bool is_plain_choice(Value branch) const {
    const auto is_plain = [&](const Region& arm) {
      return arm.nodes.size() <= most_expanded && std::ranges::all_of(arm.nodes, [&](Value value) {
               const Op op = source[value].op;
               return op == Op::branch ? is_plain_choice(value) : info(op).is_pure && op != Op::table;
             });
    };
    return is_plain(source.control(branch).body) && is_plain(source.control(branch).otherwise);
  }

  /// The result of such a branch is read as a select.
  [[nodiscard]] const Node& formula(Value old) const {
    const auto choice = choices_.find(old);
    return choice != choices_.end() ? choice->second : source[old];
  }

  [[nodiscard]] Makeup makeup_of(const Node& node) const {
    if (node.operands().empty()) return {};
    const Makeup a = makeup_[node[0]];
    const Makeup both = a | makeup_[node.operands().back()];
    if (node.op == Op::negate || node.op == Op::abs) return a;
    if (node.op == Op::add || node.op == Op::subtract || calls(node, Maths::hypot))
      return {.has_pole = both.has_pole, .has_logarithm = both.has_logarithm};
    if (node.op == Op::select) return makeup_[node[1]] | makeup_[node[2]];
    if (node.op == Op::min || node.op == Op::max) return both;
    if (node.op == Op::multiply) return both | Makeup{.has_power = node[0] == node[1]};
    if (node.op == Op::divide) return both | Makeup{.has_pole = moves_[node[1]]};
    if (takes_root(node)) return a | Makeup{.has_root = true};
    if (takes_logarithm(node)) return {.has_pole = moves_[node[0]], .has_logarithm = true};
    if (calls(node, Maths::exp) && a.has_logarithm)
      return {.has_pole = true, .has_root = true, .has_power = true};
    if (!calls(node, Maths::pow) || !moves_[node[0]]) return {};
    return a | Makeup{.has_pole = may_invert(node), .has_root = may_take_root(node), .has_power = true};
  }

  [[nodiscard]] bool may_invert(const Node& power) const {
    const std::optional<Scalar> exponent = source.constant(power[1]);
    return !exponent || exponent->real() < 0;
  }
  [[nodiscard]] bool may_take_root(const Node& power) const {
    const std::optional<Scalar> exponent = source.constant(power[1]);
    return !exponent || exponent->real() != std::floor(exponent->real());
  }

  [[nodiscard]] Values factors_of(Value product) const {
    Values factors = {product};
    for (std::size_t i = 0; i < factors.size() && i < most_expanded; ++i) {
      const Node& node = source[factors[i]];
      if (node.op == Op::multiply) factors.push_back(node[1]);
      if (node.op == Op::multiply || node.op == Op::divide || node.op == Op::negate || node.op == Op::abs ||
          takes_root(node) || calls(node, Maths::pow))
        factors.push_back(node[0]);
    }
    std::erase_if(factors, [&](Value factor) { return !moves_[factor]; });
    return factors;
  }

  /// As max(x, 0) and x * y do along x, where the root of any other 0 has no second derivative.
  [[nodiscard]] bool may_stay_zero(Value old) const {
    return std::ranges::any_of(factors_of(old), [&](Value factor) {
      const Node& node = formula(factor);
      if (node.op == Op::multiply) return !source.constant(node[0]) && !source.constant(node[1]);
      if (node.op == Op::select) return !moves_[node[1]] || !moves_[node[2]];
      return node.op == Op::min || node.op == Op::max || (node.op == Op::divide && moves_[node[1]]);
    });
  }

  /// Whether the chain rule can meet 0 * inf here, though the value has a slope.
  [[nodiscard]] bool may_need_limit(const Node& node) const {
    if (node.operands().empty()) return false;
    const Makeup a = makeup_[node[0]];
    if (node.op == Op::divide) return makeup_[node[1]].has_pole;
    if (node.op == Op::multiply && (a | makeup_[node[1]]).has_root) {
      const Values first = factors_of(node[0]);
      return std::ranges::find_first_of(first, factors_of(node[1])) != first.end();
    }
    const bool hides_order = a.has_power || (is_nested_ && may_stay_zero(node[0]));
    if (takes_root(node)) return a.has_root || hides_order;
    if (calls(node, Maths::pow) && moves_[node[0]]) {
      const std::optional<Scalar> exponent = source.constant(node[1]);
      if (exponent && exponent->real() < 0) return a.has_pole;
      return a.has_root || (a.has_pole && !exponent) || (may_take_root(node) && hides_order);
    }
    return (calls(node, Maths::exp) && a.has_logarithm) || (calls(node, Maths::atan) && a.has_pole);
  }

  /// What lies in the arm of an earlier branch is worked out again.
  Term term(Value old) {
    if (!is_out_of_reach_[old]) return {build, translate(old)};
    if (!repeated_.contains(old)) {
      Node node = formula(old);
      for (Value& operand : node.slots) operand = operand == Value::none ? operand : Value{term(operand)};
      repeated_[old] = build.add(node);
    }
    return {build, repeated_[old]};
  }
  Term call(Maths function, Term a, Value b = Value::none) { return {build, build.maths(function, a, b)}; }

  PowerLaw raised(const PowerLaw& a, Term exponent) {
    return {call(Maths::pow, a.coefficient, exponent), a.order * exponent, a.base_number};
  }

  /// A higher derivative needs to see which base it is, since one that stands still has none.
  Term base_to_the(const PowerLaw& law, Term exponent) {
    Term chosen = exponent.like(0);
    for (std::size_t i = 0; i < bases_.size(); ++i) {
      const Term base = term(bases_[i]);
      chosen = select(law.base_number.is(static_cast<double>(i + 1)),
                      is_nested_ ? call(Maths::pow, base, exponent) : base, chosen);
    }
    return is_nested_ ? chosen : call(Maths::pow, chosen, exponent);
  }

  PowerLaw added(const PowerLaw& a, const PowerLaw& b) {
    PowerLaw sum = joined(a.coefficient, a.order.with(Op::min, b.order), a, b);
    // Only a higher derivative sees the lesser term.
    const auto share = [&](const PowerLaw& part) {
      return select(
          part.order.is(sum.order), part.coefficient,
          is_nested_ ? part.coefficient * base_to_the(sum, part.order - sum.order) : sum.order.like(0));
    };
    sum.coefficient = share(a) + share(b);
    return sum;
  }

  /// For a value that may be infinite; a finite one is its own coefficient.
  PowerLaw law_if_infinite(Value old) {
    const Term value = term(old);
    const std::optional<PowerLaw> law = makeup_[old].has_pole ? expanded(formula(old)) : std::nullopt;
    return either(is_infinite(value), law.value_or(baseless(value.like(1), -endless)), baseless(value, 0));
  }

  /// Likewise, and for one that may be 0.
  PowerLaw law_of(Value old) {
    const Term value = term(old);
    // The terms of a sum that is 0 may have cancelled.
    const Node& node = formula(old);
    const bool is_sum =
        node.op == Op::add || node.op == Op::subtract || takes_logarithm(node) || calls(node, Maths::hypot);
    const std::optional<PowerLaw> law = moves_[old] && !is_sum ? expanded(node) : std::nullopt;
    if (law) return either(value.is(0) || is_infinite(value), *law, baseless(value, 0));

    const Term one = value.like(1);
    const auto known = std::ranges::find(bases_, old);
    const Term number = value.like(static_cast<double>(known - bases_.begin() + 1));
    if (known == bases_.end() && moves_[old]) bases_.push_back(old);
    const PowerLaw if_zero = moves_[old] ? PowerLaw{one, one, number} : baseless(one, endless);
    return either(value.is(0), if_zero, law_if_infinite(old));
  }

  /// For exp(scale * exponent), in which a logarithm stands for a power.
  PowerLaw law_of_exponential(Value exponent, Term scale) {
    const Node& node = source[exponent];
    if (makeup_[exponent].has_logarithm && budget_-- > 0) {
      if (calls(node, Maths::log)) return raised(law_of(node[0]), scale);
      if (node.op == Op::negate) return law_of_exponential(node[0], -scale);
      if (node.op == Op::add || node.op == Op::subtract) {
        const PowerLaw first = law_of_exponential(node[0], scale);
        return first * law_of_exponential(node[1], node.op == Op::add ? scale : -scale);
      }
      if (node.op == Op::divide) return law_of_exponential(node[0], scale / term(node[1]));
      if (node.op == Op::multiply) {
        const std::size_t inner = makeup_[node[0]].has_logarithm ? 0 : 1;
        const std::size_t other = 1 - inner;
        // In n * log(x), n may be a logarithm too.
        const Term is_inner = is_infinite(term(node[inner]));
        const PowerLaw law = law_of_exponential(node[inner], scale * term(node[other]));
        if (!makeup_[node[other]].has_logarithm) return law;
        return either(is_inner, law, law_of_exponential(node[other], scale * term(node[inner])));
      }
    }
    return baseless(call(Maths::exp, scale * term(exponent)), 0);
  }

  /// Needs: the node's value is 0 or infinite, and infinite if it is a sum.
  std::optional<PowerLaw> expanded(const Node& node) {
    if (budget_-- <= 0) return std::nullopt;
    const auto operands = [&](auto law, std::size_t first = 0) {
      const PowerLaw a = (this->*law)(node[first]);
      return std::pair(a, (this->*law)(node[first + 1]));
    };
    if (node.op == Op::multiply || node.op == Op::divide) {
      const auto [a, b] = operands(&LimitResolver::law_of);
      return node.op == Op::multiply ? a * b : a / b;
    }
    if (node.op == Op::add || node.op == Op::subtract || calls(node, Maths::hypot)) {
      const auto [a, b] = operands(&LimitResolver::law_if_infinite);
      if (node.op == Op::maths) return raised(added(a * a, b * b), a.order.like(0.5));
      return added(a, node.op == Op::add ? b : -b);
    }
    if (node.op == Op::select || node.op == Op::min || node.op == Op::max) {
      const auto [a, b] = operands(&LimitResolver::law_of, node.op == Op::select ? 1 : 0);
      if (node.op == Op::select) return either(term(node[0]), a, b);
      return either(node.op == Op::min ? term(node[0]) < term(node[1]) : term(node[0]) > term(node[1]), a, b);
    }
    if (node.op == Op::negate) return -law_of(node[0]);
    if (calls(node, Maths::pow)) return raised(law_of(node[0]), term(node[1]));
    if (calls(node, Maths::exp) && makeup_[node[0]].has_logarithm)
      return law_of_exponential(node[0], term(node[0]).like(1));
    if (node.op != Op::abs && !takes_root(node) && !takes_logarithm(node)) return std::nullopt;

    PowerLaw law = law_of(node[0]);
    if (takes_logarithm(node)) {
      // It grows more slowly than any power.
      law.coefficient = -law.order;
      law.order = -abs(law.order) * 0x1p-10;
    } else if (node.op == Op::maths) {
      law.coefficient = call(Maths::cbrt, law.coefficient);
      law.order = law.order / 3;
    } else {
      law.coefficient = law.coefficient.with(node.op);
      if (node.op == Op::sqrt) law.order = law.order / 2;
    }
    return law;
  }

  /// A value with the derivatives of `value`, which `node` gives.
  Term stand_in(const Node& node, Term value) {
    budget_ = most_expanded;
    bases_.clear();
    repeated_.clear();
    // The arc tangent of an infinity is a constant, less that of the reciprocal.
    const bool is_angle = calls(node, Maths::atan);
    const PowerLaw law = is_angle ? baseless(value.like(-1), 0) / law_if_infinite(node[0]) : *expanded(node);
    const auto held = [&](Term part) { return is_nested_ ? part : part.with(Op::hold); };
    // n * (1 / n) need not round to 1. A whole order keeps its own derivative.
    const Term miss = (law.order - law.order.with(Op::round)).with(Op::hold);
    const Term order = law.order - select(abs(miss) < 16 * value.epsilon(), miss, 0);
    const Term power = held(law.coefficient) * base_to_the(law, held(order));
    const Term applies = order > 0 && law.base_number > 0 && is_finite(law.coefficient);
    return select(law.order.is(endless), value.like(0),
                  select(applies, is_angle ? call(Maths::atan, power) : power, value));
  }

  Values rewrite_branch(Value old) override {
    const Values results = Rewriter::rewrite_branch(old);
    for (const Region* arm : {&source.control(old).body, &source.control(old).otherwise}) {
      for (const Value value : arm->nodes) {
        is_out_of_reach_[value] = true;
        if (source[value].op != Op::branch) continue;
        for (const Value result : source.control(value).results) is_out_of_reach_[result] = true;
      }
    }
    return results;
  }

  Value rewrite(Value old, const Node& node) override {
    const Term value(build, build.add(node));
    const Node& original = source[old];
    if (!moves_[old] || !may_need_limit(original)) return value;
    Value model = value;
    // Beside the value, which may have left a loop.
    build.at_depth(build.depth_of({&model, 1}), [&] {
      const Term is_singular = calls(node, Maths::atan) ? is_infinite(term(original[0])) : value.is(0);
      model = build.branch(
          is_singular, [&] { return Values{stand_in(original, value)}; }, [&] { return Values{value}; })[0];
    });
    return value.with(Op::slope_from, model);
  }

  bool is_nested_;
  ValueMap<bool> moves_;
  ValueMap<Makeup> makeup_;
  std::map<Value, Node> choices_;
  ValueMap<bool> is_out_of_reach_;
  // Of the formula at hand.
  int budget_ = 0;
  Values bases_;
  std::map<Value, Value> repeated_;
};

}  // namespace

Function resolve_limits(const Function& function, bool is_nested) {
  return LimitResolver(function, is_nested).run();
}

Values splice_with_limits(const Function& captured, Builder& into) {
  return LimitResolver(captured, false, into).splice(captured.body.yields.size());
}

}  // namespace kernelc::passes
