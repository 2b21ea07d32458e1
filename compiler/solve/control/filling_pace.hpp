#pragma once

#include "compiler/solve/control/own_rates.hpp"
#include "compiler/solve/control/tolerances.hpp"

namespace kernelc::solve {

/// How long a step may be, if elements that are filling are to be excused in it. It must be stable, and short
/// beside the time in which they grow by themselves. They outgrow its error if it is also short beside the
/// time since the filling began. The first few steps cannot be, so they are short beside the elements'
/// fastest rate.
class FillingPace {
 public:
  FillingPace(Workspace& work, const Tolerances& tolerances);

  void begin_if(Term nothing_is_filling, Term t);
  /// At an instant, after which further elements may start to fill, and rates may differ.
  void restart(Term t);
  /// Takes the chosen elements' `OwnRates` from an attempt.
  void measure(Step& step, const Point& start, const Point& end, const Selection& is_chosen);
  /// For an attempt that is not measured.
  void let_growth_fade_if(Term condition);

  /// The last time at which nothing was filling.
  [[nodiscard]] Term began() const { return *began_; }
  [[nodiscard]] Term is_first(Term t) const { return t.is(*began_) || t.is(*restart_); }
  [[nodiscard]] Term is_early(Term t) const;
  /// Whether `t` can show steps that are short beside the time since the filling began.
  [[nodiscard]] Term can_be_followed(Term t, Term t_next) const;

  [[nodiscard]] Term first_step() const;
  /// Whether it is a first step, and so long that it says nothing of how large the elements get.
  [[nodiscard]] Term is_too_long(Term t, Term t_next) const;
  [[nodiscard]] Term longest_excused(Term t) const;
  [[nodiscard]] Term is_excusable(Term t, Term t_next) const;
  /// Whether a step of that length is stable, and follows the elements' own growth.
  [[nodiscard]] Term is_harmless(Term length) const;

 private:
  // These set the fastest rate, and give that of growth.
  [[nodiscard]] Term measure_constant(Term t, const Point& end, const Selection& is_chosen);
  [[nodiscard]] Term measure_changing(const Point& start, const Point& end, const Selection& is_chosen,
                                      Term negligible);

  [[nodiscard]] bool is_implicit() const { return work_.ode.method().rosenbrock.has_value(); }
  [[nodiscard]] Term age_at(Term t) const { return lesser(abs(t - *restart_), abs(t - *began_)); }
  [[nodiscard]] Term accurate_part() const;
  [[nodiscard]] Term part_of_growth_time() const;

  Workspace& work_;
  const Tolerances& tolerances_;
  Cell restart_;
  Cell began_;
  Cell fastest_rate_;
  Cell growth_rate_;
  Cell seed_;
};

}  // namespace kernelc::solve
