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
}

Term InputSizes::given_size(Value direction) const {
  const Values& varied = work_.lowering.varied;
  const Tensor inputs{work_.lowering.real, {std::ssize(varied)}, varied};
  const Term size = abs(work_.held(work_.element(inputs, direction)));
  return select(size > 0, size, 1);
}

Term InputSizes::of(Value direction) const {
  const Term state = work_.element(*largest_, place_of_states(work_));
  const Term shown = select(state > 0, state, 1) * weakest_effect / work_.element(*largest_, direction);
  return greater(given_size(direction), lesser(shown, least_trusted));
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
  });
}

}  // namespace kernelc::solve
