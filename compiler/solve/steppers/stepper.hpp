#pragma once

#include <memory>

#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

class Diffusion;
class StepControl;

/// One step of any method. Its stages have been lowered, and the rest is lowered where it is asked for.
class Step {
 public:
  Step() = default;
  virtual ~Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  /// The estimate of the error, and after it the cruder one if the method has two.
  [[nodiscard]] virtual std::vector<Tensor> errors() = 0;
  /// `end_slope` is f at the solution, if that is at hand.
  [[nodiscard]] virtual Interpolant interpolate(const std::optional<Tensor>& end_slope) = 0;

  struct Slopes {
    Tensor first;
    Tensor last;
  };

  /// Roughly those of the path that it took, with no further evaluation.
  [[nodiscard]] virtual Slopes slopes_at_ends() = 0;
  /// What a steady change in f would do to the step's mean slope. A stiff state damps it.
  [[nodiscard]] virtual Tensor effect_of(const Tensor& change) { return change; }

  /// A cheap, rough interpolant with its `error`, for a method whose slopes at the ends say too little of
  /// what lies between them.
  [[nodiscard]] virtual std::optional<Interpolant> sketch() { return std::nullopt; }

  /// Under noise the solution has no slope, and nothing bounds it between two points.
  [[nodiscard]] virtual bool is_smooth() const { return true; }

  /// It is not finite if the step could not be taken.
  Tensor solution;
  /// Where the last stage read the equations, if that is at the step's end. It is close to the solution.
  std::optional<Tensor> last_stage;
  /// What the last stage read, if that lies at the solution.
  std::optional<Reading> end_reading;
};

/// A family of methods. It keeps what one step hands on to the next, which so far is the slope between them.
class Stepper {
 public:
  virtual ~Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  /// Forgets the past: at `t0`, and after an event.
  void start(const Tensor& slope);
  /// Says whether an instant has changed the state or the equations.
  virtual void disturb_if(Term /*condition*/) {}
  [[nodiscard]] std::unique_ptr<Step> step(Term t, const Tensor& y, Term t_next);
  /// If the sample has moved to the end of a step, the next starts from `end_slope`. Needs: `carries_slope`.
  void advance_if(Term has_moved, const Tensor& end_slope) { work.assign_if(has_moved, *slope_, end_slope); }

  /// Null without noise.
  [[nodiscard]] virtual const Diffusion* diffusion() const { return nullptr; }
  /// Otherwise each step reads its own first slope.
  [[nodiscard]] bool carries_slope() const { return slope_.has_value(); }

  /// Whether its interpolants come with an `error`. Such a step may be retraced, for that or to end on a
  /// root.
  [[nodiscard]] virtual bool checks_interpolants() = 0;

 protected:
  Stepper(Workspace& workspace, bool carries_slope);
  [[nodiscard]] virtual std::unique_ptr<Step> step_from(const Point& start, Term t_next) = 0;

  Workspace& work;

 private:
  std::optional<Place> slope_;
};

/// For the model's method. With `reads_ends`, the caller has f at the end of each step anyway.
[[nodiscard]] std::unique_ptr<Stepper> make_stepper(Workspace& work, const StepControl& control,
                                                    const Tensor& y0, bool reads_ends);
/// Of its interpolants, as polynomials.
[[nodiscard]] std::int64_t interpolant_degree(const dsl::Model& model);

/// Whether the equations are so long that a step should have one copy of them, in a loop over its stages.
[[nodiscard]] bool loops_over_stages(const Workspace& work, const Tensor& y);

/// Lowers `action` for each stage from 1 up to `end`, and runs it for the one that such a loop has come to.
void switch_on_stage(Workspace& work, Value stage, std::size_t end,
                     const std::function<void(std::size_t)>& action);

/// `t + c * (t_next - t)`, which at c = 1 might round to just past the end of the span.
[[nodiscard]] Term stage_time(const Workspace& work, Term t, Term t_next, const dsl::Number& c);

}  // namespace kernelc::solve
