#include "compiler/solve/noise/diffusion.hpp"

#include <algorithm>

#include "compiler/solve/bounds/perturbation.hpp"
#include "compiler/solve/problem/jacobian.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

constexpr std::int64_t most_unrolled_noises = 3;
constexpr std::int64_t most_mixed_noises = 32;

void require_affine(Workspace& work) {
  const lower::Routine& equations = work.ode.equations();
  const ir::Dataflow flow(equations.function());
  const ir::ValueMap<bool> is_noisy = flow.dependents(
      [&](Value value) { return equations.reads_argument(value, work.ode.noise_argument()); });
  const ir::ValueMap<bool> is_curved = flow.dependents(
      [&](Value value) { return !is_linear_in(equations.function(), flow, value, is_noisy); });
  const Tensor& slope = equations.result(0);
  const dsl::Model& model = work.ode.model();
  std::vector<dsl::Span> spans;
  for (const dsl::State& state : model.states)
    spans.insert(spans.end(), state.equations.begin(), state.equations.end());
  const auto report = [&](dsl::Span span, std::string_view subject) {
    work.lowering.errors.push_back({span, "noise", std::string(subject) + " is not affine in the noise",
                                    "white noise can only be scaled and added, as in `x' = f(x) + g(x) * w`; "
                                    "put it through a state first, as in `u' = (sigma * w - u) / tau`"});
  };
  if (slope.stored && is_curved[flow.value_of(slope.stored->buffer)])
    report(model.noises[0]->span, "an equation");
  for (std::size_t i = 0; i < slope.elements.size(); ++i) {
    if (is_curved[slope.elements[i]]) return report(spans[i], "this equation");
  }
}

}  // namespace

Diffusion::Diffusion(Workspace& work, const Tensor& example) : work_(work), form_(classify(example)) {
  require_affine(work);
  // What a jump adds to a derivative comes from the time that the path spends on it, which no step resolves.
  if (const auto jump = work.ode.switches().unlocated_jump(); jump && has_derivatives(work)) {
    work.lowering.errors.push_back(
        {*jump, "noise", "under noise, no derivative can follow a jump in the equations",
         "round it off, as with `tanh(x / width)`; for a mere kink, use `max`, `min` or `abs`"});
  }
}

Diffusion::Form Diffusion::classify(const Tensor& example) const {
  const auto factors = [&](const Tensor& y) {
    return times(work_.term(work_.build.placeholder(y.type)), y, ones());
  };
  const lower::Routine all(work_.lowering, {example},
                           [&](const std::vector<Tensor>& given) { return std::vector{factors(given[0])}; });
  const ir::Dataflow flow(all.function());
  if (!is_any_of(flow, all.result(0),
                 flow.dependents([&](Value value) { return all.reads_argument(value, 0); })))
    return Form::additive;
  const std::int64_t count = work_.ode.model().noise_size();
  if (count == 1) return Form::separate;
  const Pattern states_read = sparsity_of(work_.lowering, example, example.size(), factors);
  const Pattern noises_read =
      sparsity_of(work_.lowering, work_.ode.noise, example.size(), [&](const Tensor& noise) {
        return slope_with(work_.term(work_.build.placeholder(noise.type)), example, noise);
      });
  bool is_separate = true;
  bool reads_others = false;
  for (std::int64_t row = 0; row < example.size(); ++row) {
    for (const std::int64_t read : states_read[row]) {
      if (noises_read[read].empty()) continue;
      is_separate &= noises_read[row].size() == 1 && noises_read[read] == noises_read[row];
      reads_others |= read != row;
    }
  }
  if (is_separate) return Form::separate;
  return reads_others && count > most_mixed_noises ? Form::tangled : Form::mixed;
}

Tensor Diffusion::slope_with(Term t, const Tensor& y, const Tensor& noise) const {
  const Tensor none = std::exchange(work_.ode.noise, noise);
  Tensor slope = work_.ode.read(t, y).slope;
  work_.ode.noise = none;
  return slope;
}

Tensor Diffusion::ones() const {
  return work_.tensors.generate(work_.lowering.real, work_.ode.noise.shape,
                                [&](Value) -> Value { return work_.t0.like(1); });
}

// The equations are affine in the noise, so it does not matter where the derivative is taken.
Tensor Diffusion::times(Term t, const Tensor& y, const Tensor& v) const {
  return work_.ode.rate_of(t, y, {}, [&](Value amount, const Tensor&) {
    return slope_with(t, y, work_.tensors.generate(v.type, v.shape, [&](Value i) -> Value {
      return work_.element(v, i) * work_.term(amount);
    }));
  });
}

Tensor Diffusion::bend(Term t, const Tensor& y, const Tensor& v) const {
  const Tensor rate = work_.ode.rate_of(
      t, y, times(t, y, v), [&](Value, const Tensor& moving) { return times(t, moving, v); }, true);
  return work_.tensors.generate(y.type, y.shape,
                                [&](Value i) -> Value { return finite_or_zero(work_.element(rate, i)); });
}

Tensor Diffusion::total_bend(Term t, const Tensor& y) const {
  if (form_ == Form::separate) return bend(t, y, ones());
  const lower::Flow::Frame frame(work_.flow);
  const Place total = work_.tensors.allocate(y.type, y.shape);
  work_.assign(total, work_.tensors.scalar(t.like(0)));
  for_each_noise([&](const Tensor& unit) {
    const Tensor own = bend(t, y, unit);
    work_.tensors.assign(total,
                         [&](Value i) -> Value { return work_.element(total, i) + work_.element(own, i); });
  });
  return work_.tensors.freeze(total);
}

void Diffusion::for_each_noise(const std::function<void(const Tensor&)>& action) const {
  const Tensor& noise = work_.ode.noise;
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(noise.size()),
                    noise.size() <= most_unrolled_noises, [&](Value which) {
                      action(work_.tensors.generate(noise.type, noise.shape, [&](Value i) -> Value {
                        return select(work_.term(i).is(work_.term(which)), work_.t0.like(1), 0);
                      }));
                    });
}

}  // namespace kernelc::solve
