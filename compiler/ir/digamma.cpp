#include "compiler/ir/digamma.hpp"

#include <numbers>

namespace kernelc::ir {

// The recurrence, the asymptotic series and the reflection: 6.3.5, 6.3.18 and 6.3.7 of Abramowitz and Stegun.
Term digamma(Builder& build, Term x) {
  constexpr int shift = 12;
  const auto call = [&](dsl::Maths function, Term a) { return Term(build, build.maths(function, a)); };
  const Term one = x.like(1);
  const Term is_reflected = x < 0;
  const Term y = select(is_reflected, one - x, x);
  const Term inverse = one / (y + shift);
  const Term square = inverse * inverse;
  Term series = x.like(0);
  for (const double coefficient :
       {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
    series = (series + coefficient) * square;
  series = series + inverse * 0.5;
  for (int i = shift; i-- > 0;) series = series + one / (y + i);
  const Term direct = call(dsl::Maths::log, y + shift) - series;
  const Term angle = (x - x.with(Op::round)) * std::numbers::pi;
  const Term cotangent = call(dsl::Maths::cos, angle) / call(dsl::Maths::sin, angle);
  return select(is_reflected, direct - cotangent * std::numbers::pi, direct);
}

}  // namespace kernelc::ir
