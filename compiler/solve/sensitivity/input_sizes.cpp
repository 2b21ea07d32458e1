#include "compiler/solve/sensitivity/input_sizes.hpp"

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

/// From here up, an input's size is trusted.
constexpr double least_trusted = 0.01;
/// An input may have so weak an effect and still keep its size. The derivative's floor is then 100 times its
/// largest value: a lower one would stall the steps on a parasitic term, such as a stray capacitance.
constexpr double weakest_effect = 1e-5;

Value place_of_states(const Workspace& work) { return work.build.integer(std::ssize(work.lowering.varied)); }

}  // namespace

InputSizes::InputSizes(Workspace& work) : work_(work) {
  if (!has_derivatives(work)) return;
  largest_ = work.carry(work.tensors.generate(work.lowering.real, {std::ssize(work.lowering.varied) + 1},
                                              [&](Value) -> Value { return work.t0.like(0); }));
  const std::int64_t directions = std::ssize(work.lowering.varied);
  const std::int64_t places = directions <= most_unrolled_directions ? directions : 1;
  for (std::int64_t i = 0; i < places; ++i) {
    own_largest_.push_back(
        work.carry(work.tensors.generate(work.lowering.real, {work.ode.size() * directions / places},
                                         [&](Value) -> Value { return work.t0.like(0); })));
  }
}

std::pair<Place, Value> InputSizes::place_of(Value direction, Value position) const {
  if (own_largest_.size() > 1) return {own_largest_.at(work_.build.known(direction)->bits), position};
  return {own_largest_[0],
          work_.term(direction) * static_cast<double>(work_.ode.size()) + work_.term(position)};
}

Term InputSizes::of(Value direction) const {
  const Term state = work_.element(*largest_, place_of_states(work_));
  const Term shown = select(state > 0, state, 1) * weakest_effect / work_.element(*largest_, direction);
  return greater(size_of_input(work_, direction), lesser(shown, least_trusted));
}

Term InputSizes::scale_of_derivative(Value direction, Value position, Term size) const {
  // Below this part of the others', a derivative may be only their rounding.
  constexpr double least_part = 1e-6;
  const Term per_unit = size.like(1) / of(direction);
  const auto [place, at] = place_of(direction, position);
  const Term least = size * greater(per_unit * least_part, 1 / least_trusted);
  return lesser(size * per_unit, greater(work_.element(place, at) * (1 / weakest_effect), least));
}

void InputSizes::observe(const Tensor& y) {
  if (!largest_) return;
  const auto take_in = [&](const Tensor& vector, Value position) {
    const Term now = work_.term(work_.tensors.fold(
        vector.size(), [&](Value i) -> Value { return abs(work_.observed(vector, i)); },
        [&](Value a, Value b) -> Value { return greater(work_.term(a), work_.term(b)); }));
    work_.tensors.write(*largest_, position, greater(now, work_.element(*largest_, position)));
  };
  take_in(y, place_of_states(work_));
  for_each_derivative(work_, {y}, [&](const std::vector<Tensor>& derivatives, Value direction) {
    take_in(derivatives[0], direction);
    work_.tensors.for_each(work_.ode.size(), [&](Value i) {
      const auto [place, at] = place_of(direction, i);
      work_.tensors.write(place, at,
                          greater(abs(work_.observed(derivatives[0], i)), work_.element(place, at)));
    });
  });
}

}  // namespace kernelc::solve
