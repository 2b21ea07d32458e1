#pragma once

#include "compiler/solve/delays/survey.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// Writes down a model's past as it goes: each step's interpolant, and the breakpoints, which delays hand on
/// with one more order of smoothness each time. For a model with no delays, this lowers nothing.
class History {
 public:
  /// Gives the lowering its `past`, with room for the steps of that tier.
  static void plan(lower::Lowering& lowering, const dsl::Model& model, int tier);

  explicit History(Workspace& work);

  [[nodiscard]] bool is_kept() const { return ring_.has_value(); }
  /// Gives the state at `t0`, which is also the past before it.
  [[nodiscard]] Tensor start(const Tensor& guess, const std::function<Tensor()>& make_consistent);

  /// `t_next`, or an earlier end for a step that would read too much of the past at once. It notes where the
  /// delays reach to, for `overlaps` and `earliest_read`. Needs: the equations set.
  [[nodiscard]] Term limit(Term t, const Tensor& y, Term t_next);
  void begin_step(Term t, Term t_next);
  /// Whether that step read its own forecast.
  [[nodiscard]] Term overlaps(Term t, const Point& end);
  /// The earliest time that was read at its start.
  [[nodiscard]] Term earliest_read() const { return reach_ ? reach_->earliest : work_.never(); }
  void forecast(const Interpolant& path);
  /// The sample follows this path up to `end`. The pieces that retrace a step keep that step's forecast.
  void keep(const Interpolant& path, Term end, Term is_whole_step);

  /// Needs: the equations set as they were in the step.
  void begin_instant(Term t, const Tensor& y);
  /// Begins an epoch, if an action `has_intervened`, a switch of the equations `has_flipped`, or a state
  /// jumped.
  void end_instant(Term t, const Tensor& y, Term has_intervened, Term has_flipped);
  /// The solution goes on afresh from here.
  void restart(const Point& point);

  /// While `action` runs, every delayed value changes with the state at hand, as it does in a steady state.
  void tied_to_present(const std::function<void()>& action);

  /// Finishes the lowering, and has the delays read the rings.
  [[nodiscard]] SampleProgram finish(dsl::Diagnostics& diagnostics);

 private:
  /// `terms` are the coefficients of the lowest powers, for all the states.
  void write(Term segment, Term start, Term per_length, const std::vector<Tensor>& terms);
  void write(Term segment, const Interpolant& path);
  void straighten_forecast();
  [[nodiscard]] const lower::Past& past() const { return *work_.lowering.past; }
  [[nodiscard]] Term number(std::int64_t value) const { return work_.term(work_.build.integer(value)); }

  Workspace& work_;
  std::optional<SegmentRing> ring_;
  std::optional<Reach> reach_;
  std::optional<std::pair<Reach, Tensor>> arrival_;
};

}  // namespace kernelc::solve
