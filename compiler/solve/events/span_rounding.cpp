#include "compiler/solve/events/span_rounding.hpp"

#include <cmath>
#include <set>

namespace kernelc::solve {
namespace {

/// What has been rounded off a time.
struct TimeError {
  Term known;  ///< the time as written, less its value
  Term doubt;  ///< a bound on the rest, which inputs lost before they got here
};

/// Follows constants, sums and products. The result of anything else is like an input.
class ErrorTracker {
 public:
  /// `spacing` bounds the error of any time in the span.
  ErrorTracker(Workspace& work, Term spacing) : work_(work), zero_(spacing.like(0)), spacing_(spacing) {}

  /// `written` gave `value`, unless an input has replaced it.
  TimeError of_input(const dsl::Expr* written, Term value) {
    if (written == nullptr || written->uses.draw || written->uses.depth > deepest) return unknown(value);
    const Term is_default = value_of(*written).is(value);
    const TimeError error = of(*written);
    return {select(is_default, error.known, 0), select(is_default, error.doubt, unknown(value).doubt)};
  }

  /// Of any element, where it is a vector. It may read the `index` of an `at`.
  TimeError of_time(const dsl::Expr& written, const dsl::Variable* index = nullptr,
                    Value position = Value::none) {
    index_ = {index, position};
    const auto* element = std::get_if<dsl::Index>(&written.node);
    const dsl::Expr& whole = element != nullptr ? *element->array : written;
    const auto* constant = std::get_if<dsl::Constant>(&whole.node);
    if (whole.type.is_scalar() && whole.uses.depth <= deepest) return of(whole);
    if (constant == nullptr) return {zero_, spacing_};
    double largest = 0;
    for (const dsl::Number& exact : constant->elements)
      largest = std::max(largest, std::abs(rounded_off(exact)));
    return {zero_, zero_.like(largest)};
  }

  /// What the inputs met so far have lost shifts both ends of the span alike.
  void trust_inputs() { trusted_ = met_; }
  [[nodiscard]] bool has_met_trusted() const { return has_met_trusted_; }

 private:
  // Past this, following each name anew could take time that doubles with every `let`.
  static constexpr int deepest = 12;

  Term value_of(const dsl::Expr& expr) {
    lower::Evaluator evaluator(work_.lowering, work_.ode.params());
    if (index_.first != nullptr) evaluator.bind(*index_.first, evaluator.tensors.scalar(index_.second));
    return work_.held(work_.term(evaluator.tensors.read(evaluator.evaluate(expr))));
  }

  [[nodiscard]] double rounded_off(const dsl::Number& exact) const {
    const double rounded = zero_.type() == ir::Type::f32 ? exact.to_f32() : exact.to_f64();
    return std::isfinite(rounded) ? (exact - dsl::Number(mpq_class(rounded))).to_f64() : 0;
  }

  [[nodiscard]] TimeError unknown(Term value) const { return {zero_, abs(value) * (value.epsilon() / 2)}; }

  TimeError of(const dsl::Expr& expr) {
    if (const auto* constant = std::get_if<dsl::Constant>(&expr.node))
      return {zero_.like(rounded_off(constant->elements[0])), zero_};
    if (const auto* name = std::get_if<dsl::Reference>(&expr.node)) {
      if (name->variable->role == dsl::Variable::Role::named) return of(*name->variable->definition);
      const TimeError error = of_input(name->variable->definition, value_of(expr));
      met_.insert(name->variable);
      has_met_trusted_ |= trusted_.contains(name->variable);
      return {error.known, trusted_.contains(name->variable) ? zero_ : error.doubt};
    }
    const auto* apply = std::get_if<dsl::Apply>(&expr.node);
    if (apply == nullptr) return unknown(value_of(expr));
    switch (apply->operation) {
      case dsl::Operation::negate: return negated(of(*apply->operands[0]));
      case dsl::Operation::add:
      case dsl::Operation::subtract: return of_sum(*apply);
      case dsl::Operation::multiply: return of_product(*apply);
      default: return unknown(value_of(expr));
    }
  }

  static TimeError negated(const TimeError& error) { return {-error.known, error.doubt}; }

  // Knuth's two-sum.
  TimeError of_sum(const dsl::Apply& sum) {
    const bool subtracts = sum.operation == dsl::Operation::subtract;
    const Term a = value_of(*sum.operands[0]);
    const Term b = subtracts ? -value_of(*sum.operands[1]) : value_of(*sum.operands[1]);
    const TimeError of_a = of(*sum.operands[0]);
    const TimeError of_b = subtracts ? negated(of(*sum.operands[1])) : of(*sum.operands[1]);
    const Term total = a + b;
    const Term from_b = total - a;
    const Term own = a - (total - from_b);
    return {own + (b - from_b) + of_a.known + of_b.known, of_a.doubt + of_b.doubt};
  }

  TimeError of_product(const dsl::Apply& product) {
    const Term a = value_of(*product.operands[0]);
    const Term b = value_of(*product.operands[1]);
    const TimeError of_a = of(*product.operands[0]);
    const TimeError of_b = of(*product.operands[1]);
    const Term own = fma(a, b, -(a * b));
    return {fma(a, of_b.known, fma(b, of_a.known, own)), fma(abs(a), of_b.doubt, abs(b) * of_a.doubt)};
  }

  Workspace& work_;
  Term zero_;
  Term spacing_;
  std::pair<const dsl::Variable*, Value> index_;
  std::set<const dsl::Variable*> met_;
  std::set<const dsl::Variable*> trusted_;
  bool has_met_trusted_ = false;
};

}  // namespace

Term is_span_lost(Workspace& work) {
  // f32 keeps about half its digits, and a year in the 2000s still serves as a span.
  constexpr double allowed = 0x1p-12;
  const dsl::Model& model = work.ode.model();
  const Term t0 = work.held(work.t0);
  const Term t1 = work.held(work.t1);
  const Term span = abs(t1 - t0);
  const Term spacing = greater(abs(t0), abs(t1)) * (t0.epsilon() / 2);
  const auto look_closer = [&]() -> Value {
    ErrorTracker errors(work, spacing);
    const TimeError start = errors.of_input(model.solve.t0, t0);
    errors.trust_inputs();
    const TimeError end = errors.of_input(model.solve.t1, t1);
    const Term doubt = errors.has_met_trusted() ? end.doubt : greater(start.doubt, end.doubt);
    const auto is_off = [&](const TimeError& time, Term own_doubt) {
      const Term error = abs(time.known - start.known) - own_doubt * 2 - spacing * (16 * t0.epsilon());
      // Of a span that came in empty, nothing is known but that it may have been one unit of time.
      return error > span * allowed || own_doubt > select(span > 0, span, 1) * allowed;
    };
    // A root is found only to the spacing of the times.
    const Cell has_coarse_time(work.flow, work.truth(work.ode.switches().count() > 0));
    const auto note = [&](const TimeError& time) {
      has_coarse_time.set(*has_coarse_time || is_off(time, time.doubt));
    };
    for (const dsl::Saved& saved : model.saved) note(errors.of_time(*saved.times));
    for (const dsl::Action& action : model.actions) {
      if (action.time == nullptr) continue;
      lower::Evaluator evaluator(work.lowering, work.ode.params());
      const Value first = evaluator.tensors.read(evaluator.evaluate(*action.iteration.first));
      const Value last = evaluator.tensors.read(evaluator.evaluate(*action.iteration.end));
      work.flow.repeat(first, last, false,
                       [&](Value j) { note(errors.of_time(*action.time, action.iteration.index, j)); });
    }
    return is_off(end, doubt) || (*has_coarse_time && span > 0);
  };
  return work.term(
      work.flow.choose(spacing > span * allowed, look_closer, [&]() -> Value { return work.truth(false); }));
}

}  // namespace kernelc::solve
