#include "compiler/lower/discontinuities.hpp"

namespace kernelc::lower {

using ir::Op;
using ir::Term;
using ir::Value;

bool Discontinuities::marks(Value argument) const {
  return equations && !is_in_smooth_function && is_real(build_.type(argument)) &&
         build_.is_open(*equations) && build_.depth_of({&argument, 1}) >= equations->depth;
}

Term Discontinuities::freeze(Value outcome, Value argument, bool is_kink) {
  return {build_,
          build_.access(Op::discontinuity, build_.type(outcome), std::int64_t{is_kink}, outcome, argument)};
}

void Discontinuities::add_event_function(Term frozen, Term distance, Term is_crossed, dsl::Span span) {
  event_functions.push_back(
      {build_.access(Op::event_function, ir::Type::boolean, 0, frozen, distance, is_crossed),
       library_call.value_or(span), is_in_condition});
}

Term Discontinuities::freeze_comparison(Value holds, Value a, Value b, bool is_kink, dsl::Span span) {
  const Term excess = Term(build_, a) - Term(build_, b);
  const Term frozen = freeze(holds, excess, is_kink);
  add_event_function(frozen, select(frozen, -excess, excess), frozen.with(Op::not_equal, holds), span);
  return frozen;
}

Value Discontinuities::comparison(Value holds, Value a, Value b, dsl::Span span) {
  if (!marks(a) && !marks(b)) return holds;
  const Term frozen = freeze_comparison(holds, a, b, false, span);
  if (!library_call) jumps.insert(frozen);
  return frozen.with(Op::outcome);
}

Value Discontinuities::equality(Value a, Value b, dsl::Span span) {
  const Term holds(build_, build_(Op::equal, a, b));
  if (!is_in_condition || library_call || (!marks(a) && !marks(b))) return holds;
  const Term gap = Term(build_, a) - Term(build_, b);
  const Term apart = gap.like(std::numeric_limits<double>::infinity());
  const Term frozen = freeze(select(holds, gap.like(0), select(gap < 0, -apart, apart)), gap);
  if (equalities.insert(frozen).second) {
    const Term are_equal = is_finite(frozen);
    const Term band = select(are_equal, frozen, 0);
    for (const Term distance :
         {select(frozen < 0, gap.like(1), band + gap), select(frozen < apart, band - gap, 1)})
      add_event_function(frozen, distance, select(are_equal, distance < 0, distance <= 0), span);
  }
  return is_finite(frozen.with(Op::outcome));
}

Term Discontinuities::sign_bit(Value x, bool is_cut, dsl::Span span) {
  const Term zero = Term(build_, x).like(0);
  const Term is_set = zero.like(1).with(Op::copysign, x) < 0;
  if (!marks(x)) return is_set;
  const Term frozen = freeze_comparison(is_set, x, zero, false, span);
  if (is_cut) jumps.insert(frozen);
  return frozen.with(Op::outcome);
}

void Discontinuities::kink(Value a, Value b, dsl::Span span) {
  if (marks(a) || marks(b)) freeze_comparison(build_(Op::less, a, b), a, b, true, span);
}

Value Discontinuities::whole(Value rounded, Value x, Rounding rounding, dsl::Span span) {
  if (!marks(x)) return rounded;
  const Term frozen = freeze(rounded, x);
  if (!library_call) jumps.insert(frozen);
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
                                bool may_jump, dsl::Span span) {
  if (!marks(x) && !marks(knot(build_.integer(0)))) return found;
  const Term frozen = freeze(found, Term(build_, x) - Term(build_, knot(build_.integer(0))));
  if (may_jump) jumps.insert(frozen);
  const Term above = Term(build_, x) - Term(build_, knot(frozen));
  const Term below = Term(build_, knot(frozen + 1)) - Term(build_, x);
  // The first and the last interval have no outer end.
  add_event_function(frozen, select(frozen > 0, above, 1), Term(build_, found) < frozen, span);
  add_event_function(frozen, select(frozen + 2 < Term(build_, count), below, 1), Term(build_, found) > frozen,
                     span);
  return frozen.with(Op::outcome);
}

}  // namespace kernelc::lower
