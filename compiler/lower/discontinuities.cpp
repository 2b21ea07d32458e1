#include "compiler/lower/discontinuities.hpp"

namespace kernelc::lower {

using ir::Op;
using ir::Term;
using ir::Value;

bool Discontinuities::marks(Value argument) const {
  return equations && is_real(build_.type(argument)) && build_.is_open(*equations) &&
         build_.depth_of({&argument, 1}) >= equations->depth;
}

Term Discontinuities::freeze(Value outcome, Value argument, bool is_kink) {
  return {build_,
          build_.access(Op::discontinuity, build_.type(outcome), std::int64_t{is_kink}, outcome, argument)};
}

void Discontinuities::add_event_function(Term frozen, Term distance, Term is_crossed, dsl::Span span) {
  event_functions.push_back(
      {build_.access(Op::event_function, ir::Type::boolean, 0, frozen, distance, is_crossed),
       library_call.value_or(span)});
}

Term Discontinuities::freeze_comparison(Value holds, Value a, Value b, bool is_kink, dsl::Span span) {
  const Term excess = Term(build_, a) - Term(build_, b);
  const Term frozen = freeze(holds, excess, is_kink);
  add_event_function(frozen, select(frozen, -excess, excess), frozen.with(Op::not_equal, holds), span);
  return frozen;
}

Value Discontinuities::comparison(Value holds, Value a, Value b, dsl::Span span) {
  return marks(a) || marks(b) ? freeze_comparison(holds, a, b, false, span).with(Op::outcome) : holds;
}

void Discontinuities::equality(Value a, Value b, dsl::Span span) {
  if (!library_call && (marks(a) || marks(b))) equalities.push_back({a, b, span});
}

void Discontinuities::kink(Value a, Value b, dsl::Span span) {
  if (marks(a) || marks(b)) freeze_comparison(build_(Op::less, a, b), a, b, true, span);
}

Value Discontinuities::whole(Value rounded, Value x, Rounding rounding, dsl::Span span) {
  if (!marks(x)) return rounded;
  const Term frozen = freeze(rounded, x);
  Term low = frozen;
  if (rounding == Rounding::up) low = frozen - 1;
  if (rounding == Rounding::nearest) low = frozen - 0.5;
  Term high = low + 1;
  if (rounding == Rounding::towards_zero) {
    low = select(frozen <= 0, frozen - 1, frozen);
    high = select(frozen < 0, frozen, high);
  }
  add_event_function(frozen, Term(build_, x) - low, Term(build_, rounded) < frozen, span);
  add_event_function(frozen, high - Term(build_, x), Term(build_, rounded) > frozen, span);
  return frozen.with(Op::outcome);
}

Value Discontinuities::interval(Value found, Value x, Value count, const std::function<Value(Value)>& knot,
                                dsl::Span span) {
  if (!marks(x) && !marks(knot(build_.integer(0)))) return found;
  const Term frozen = freeze(found, Term(build_, x) - Term(build_, knot(build_.integer(0))));
  const Term above = Term(build_, x) - Term(build_, knot(frozen));
  const Term below = Term(build_, knot(frozen + 1)) - Term(build_, x);
  // The first and the last interval have no outer end.
  add_event_function(frozen, select(frozen > 0, above, 1), Term(build_, found) < frozen, span);
  add_event_function(frozen, select(frozen + 2 < Term(build_, count), below, 1), Term(build_, found) > frozen,
                     span);
  return frozen.with(Op::outcome);
}

}  // namespace kernelc::lower
