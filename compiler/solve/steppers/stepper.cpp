#include "compiler/solve/steppers/stepper.hpp"

#include "compiler/solve/steppers/collocation.hpp"
#include "compiler/solve/steppers/continuous_extension.hpp"
#include "compiler/solve/steppers/rosenbrock.hpp"
#include "compiler/solve/steppers/runge_kutta.hpp"
#include "compiler/solve/steppers/stochastic.hpp"

namespace kernelc::solve {

Stepper::Stepper(Workspace& workspace, bool carries_slope) : work(workspace) {
  if (carries_slope) slope_ = work.tensors.allocate(work.lowering.real, {work.ode.size()});
}

void Stepper::start(const Tensor& slope) {
  if (slope_) work.assign(*slope_, slope);
}

std::unique_ptr<Step> Stepper::step(Term t, const Tensor& y, Term t_next) {
  work.build.label(t, {"t"});
  work.build.label(t_next - t, {"step"});
  const Tensor slope = slope_ ? work.tensors.freeze(*slope_) : work.ode.derivative(t, y);
  work.note(Note::slope, slope);
  return step_from({t, y, slope}, t_next);
}

std::unique_ptr<Stepper> make_stepper(Workspace& work, const StepControl& control, const Tensor& y0,
                                      bool reads_ends) {
  if (!work.ode.model().noises.empty()) return make_stochastic(work, control, y0, reads_ends);
  return work.ode.method().rosenbrock ? make_rosenbrock(work, reads_ends)
                                      : make_runge_kutta(work, reads_ends);
}

std::int64_t interpolant_degree(const dsl::Model& model) {
  const dsl::Tableau& method = *model.solve.method;
  return static_cast<std::int64_t>(method.rosenbrock ? collocation_nodes(method) + 1
                                                     : continuous_extension(method).degree());
}

bool loops_over_stages(const Workspace& work, const Tensor& y) {
  constexpr std::size_t longest_copied = 300;
  return y.stored && work.ode.method().a.size() > 3 && work.ode.equations().length() > longest_copied;
}

void switch_on_stage(Workspace& work, Value stage, std::size_t end,
                     const std::function<void(std::size_t)>& action) {
  for (std::size_t which = 1; which < end; ++which)
    work.flow.branch(work.term(stage).is(static_cast<double>(which)), [&] { action(which); });
}

Term stage_time(const Workspace& work, Term t, Term t_next, const dsl::Number& c) {
  return c.value == 1 ? t_next : fma(t_next - t, work.real(c), t);
}

}  // namespace kernelc::solve
