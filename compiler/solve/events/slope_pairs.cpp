#include "compiler/solve/events/slope_pairs.hpp"

#include <utility>

namespace kernelc::solve {

bool compares_slopes(const Ode& ode) {
  std::int64_t count = 0;
  for (const dsl::State& state : ode.model().states)
    count += state.slope != nullptr ? state.value->type.size() : 0;
  return count > 1;
}

Tensor find_doubtful_slopes(Workspace& work, const Point& end, const Tensor& band, const Tensor& before,
                            const Tensor& after) {
  Ode& ode = work.ode;
  const Term t = end.t.with(Op::isolate);
  const Tensor y = work.isolated(end.y);
  const auto read = [&](const Tensor& slope) {
    const Tensor outside = std::exchange(ode.watched_slope, slope);
    SwitchReading reading = ode.read_one_side(t, y, ode.setting).switches;
    ode.watched_slope = outside;
    return reading;
  };
  // The search below takes an evaluation for each element, so a large state waits for a crossing.
  Term is_wanted = work.truth(!y.stored);
  const Values were_crossed = read(before).are_crossed;
  const Values are_crossed = read(after).are_crossed;
  for (std::size_t k = 0; k < are_crossed.size(); ++k)
    is_wanted = is_wanted || (work.term(are_crossed[k]) && !work.term(were_crossed[k]));

  const Place marks = work.tensors.allocate(y.type, y.shape, true);
  work.tensors.assign(marks, [&](Value) -> Value { return t.like(0); });
  work.flow.branch(is_wanted, [&] {
    const Values values = read(work.isolated(end.slope)).values;
    const auto for_each_effect =
        [&](const std::function<void(Value moved, std::size_t k, Term effect)>& use) {
          work.flow.repeat(work.build.integer(0), work.build.integer(ode.size()), false, [&](Value moved) {
            const Values others =
                read(work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
                  return work.observed(end.slope, i) +
                         select(work.term(i).is(work.term(moved)), work.element(band, i), 0);
                })).values;
            for (std::size_t k = 0; k < values.size(); ++k)
              use(moved, k, work.held(abs(work.term(others[k]) - work.term(values[k]))));
          });
        };
    std::vector<Cell> sums;
    while (sums.size() < values.size()) sums.emplace_back(work.flow, t.like(0));
    for_each_effect([&](Value, std::size_t k, Term effect) { sums[k].set(*sums[k] + effect); });
    for_each_effect([&](Value moved, std::size_t k, Term effect) {
      // One that reads this element alone has been judged by its band.
      const Term value = work.term(values[k]);
      const Term is_in_doubt = effect > 0 && effect < *sums[k] && value > -*sums[k] &&
                               (value < *sums[k] || work.term(are_crossed[k]));
      work.flow.branch(is_in_doubt, [&] { work.tensors.write(marks, moved, t.like(1)); });
    });
  });
  return work.tensors.freeze(marks);
}

}  // namespace kernelc::solve
