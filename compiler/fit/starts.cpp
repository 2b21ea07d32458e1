#include "compiler/fit/starts.hpp"

#include <algorithm>

#include "compiler/lower/random.hpp"

namespace kernelc::fit {

Starts::Starts(Algebra& algebra, ModelCalls& model, const dsl::Fit& fit, Bounds bounds)
    : algebra_(algebra),
      model_(model),
      fit_(fit),
      bounds_(std::move(bounds)),
      given_(algebra, std::ssize(fit.unknowns)),
      is_outside_(algebra.truth(false)) {
  for (std::int64_t i = 0; i < given_.size(); ++i) {
    const auto& [input, position] = fit.unknowns[i];
    const Term index = algebra.integer(i);
    const Term value = model.get(*input, algebra.integer(position)).to(ir::Type::f64);
    const Term lower = bounds_.lower[index];
    const Term upper = bounds_.upper[index];
    const Term is_chosen =
        is_drawn(*input)
            ? algebra.term(algebra.build.access(Op::given, ir::Type::boolean, model.position_of(*input)))
            : algebra.truth(true);
    is_outside_ = is_outside_ || !(lower <= upper) || (is_chosen && (value < lower || value > upper));
    given_.set(index, select(is_chosen, value, bounds_.clip(index, value)));
  }
}

// Bounds that span powers of ten say that the size is unknown.
Term Starts::within_bounds(Term index, Term fraction) const {
  const Term lower = bounds_.lower[index];
  const Term upper = bounds_.upper[index];
  const Term ratio = upper / lower;
  const Term power = algebra_.term(algebra_.build.maths(dsl::Maths::pow, ratio, fraction));
  const Term is_wide = is_finite(ratio) && ratio > 0 && (ratio >= 100 || ratio <= 0.01);
  const Term drawn = select(is_wide, lower * power, lower + (upper - lower) * fraction);
  return select(is_finite(upper - lower), drawn, given_[index]);
}

Vector Starts::point(Term number) {
  const Vector start(algebra_, given_.size(), given_.elements());
  if (!fit_.has_several_starts) return start;
  ir::Builder& build = algebra_.build;
  const Value sample = build.add({Op::sample_index, ir::Type::i64});
  algebra_.flow.branch(number > 0, [&] {
    const Term first_draw = number * static_cast<double>(start.size() + 1);
    const auto bits = [&](Term index) {
      return lower::RandomBlock(build, fit_names::starts, sample, first_draw + index).half(0);
    };
    start.assign([&](Term index) {
      return within_bounds(index, algebra_.term(lower::open_fraction_of(build, bits(index))));
    });
    const std::vector<Term> drawn = model_.draw_starts(bits(algebra_.integer(start.size())));
    for (std::int64_t i = 0; i < start.size(); ++i) {
      const Term index = algebra_.integer(i);
      if (is_drawn(*fit_.unknowns[i].variable))
        start.set(index, bounds_.clip(index, drawn[i].to(ir::Type::f64)));
    }
  });
  return start;
}

}  // namespace kernelc::fit
