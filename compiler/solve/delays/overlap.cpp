#include "compiler/solve/delays/overlap.hpp"

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Overlap::Overlap(Workspace& work, StepControl& control, History& history)
    : work_(work),
      control_(control),
      history_(history),
      repeats_(work.flow, work.build.integer(0)),
      has_revised_(work.truth(false)) {}

Term Overlap::revise_forecast(Step& step, const Point& end, Term may_repeat) {
  const Interpolant path = step.interpolate(std::nullopt);
  const Term middle = fma(path.t1 - path.t0, 0.6, path.t0).with(Op::isolate);
  const Tensor y = path.state(middle);
  const auto slopes = [&] {
    return std::array{work_.ode.right_side(middle, y).slope, work_.ode.right_side(end.t, end.y).slope};
  };
  const auto before = slopes();
  history_.forecast(path);
  const auto after = slopes();
  std::vector<Tensor> vectors = {path.y0, end.y};
  for (std::size_t k = 0; k < before.size(); ++k) {
    vectors.push_back(step.effect_of(work_.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
      return work_.element(after.at(k), i).with(Op::isolate) -
             work_.element(before.at(k), i).with(Op::isolate);
    })));
  }
  const Term length = work_.held(path.t1 - path.t0);
  return largest_with_derivatives(
      work_, vectors, [&](const std::vector<Tensor>& all, Tolerances::Direction direction) {
        return work_.largest_element([&](Value i) {
          const Term error =
              abs(work_.element(all[2], i)).with(Op::max, abs(work_.element(all[3], i))) * length;
          const Term allowed = control_.tolerances.allowed(all[0], all[1], i, direction);
          // A derivative by a tiny input has a wide tolerance, but the forecast of one by a tiny delay is as
          // poor as any. It is worth a repeat, though not a shorter step.
          const Term size = greater(abs(work_.element(all[0], i)), abs(work_.element(all[1], i)));
          const Term wanted = lesser(allowed, size * control_.tolerances.attainable_rtol() * 10);
          const Term scaled = error / (direction ? select(may_repeat, wanted, allowed) : allowed);
          return select(error.is(0) || control_.tolerances.is_filling(i), error.like(0),
                        select(is_finite(scaled), scaled, work_.never()));
        });
      });
}

StepControl::Verdict Overlap::review(const StepControl::Verdict& verdict, Step& step, Term t,
                                     const Point& end, Term is_attempt) {
  if (!history_.is_kept()) return verdict;
  // A fixed step has no tolerance to meet, but each repeat gains it an order.
  const Term is_fixed = work_.term(work_.keys.is_fixed);
  const Term may_repeat =
      *repeats_ < select(is_fixed, (*repeats_).like(work_.ode.method().solution.order + 1), 2);
  has_revised_ = is_attempt && verdict.is_accepted && history_.overlaps(t, end);
  const Term defect = work_.term(work_.flow.choose(
      rarely(has_revised_),
      [&]() -> Value {
        Value size = Value::none;
        work_.flow.deferring_fault([&] { size = revise_forecast(step, end, may_repeat); });
        return size;
      },
      [&]() -> Value { return t.like(0); }));
  const Term is_refused =
      select(is_fixed, defect > std::sqrt(t.epsilon()) * 100 && may_repeat, defect > control_.strictness());
  repeats_.set_if(has_revised_, select(is_refused && may_repeat, *repeats_ + 1, 0));
  const Term length = work_.held(end.t - t);
  const Term is_stuck = is_refused && !may_repeat && length <= work_.smallest_step(t) * 2;
  return {verdict.is_accepted && !is_refused,
          select(is_stuck, work_.code(Status::step_too_small), verdict.failure),
          select(is_refused && !is_fixed, length * select(may_repeat, t.like(1), 0.5), verdict.next_size),
          verdict.error_to_remember};
}

}  // namespace kernelc::solve
