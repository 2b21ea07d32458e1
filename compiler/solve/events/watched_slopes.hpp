#pragma once

#include "compiler/solve/events/poise.hpp"
#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// What `x'` is in a condition. A computed slope has an error, which changes sign from step to step once the
/// state has settled. So each element has a **band**, which bounds that error, and the conditions see the
/// slope move only over values that it has passed by more than its band. Where the end of a step shows that
/// it has, they see the slope itself, so the band does not delay a clear crossing. Unless a condition reads
/// an `x'`, this lowers nothing.
class WatchedSlopes {
 public:
  /// What is known of the slope along one step.
  struct Course {
    Tensor error;  ///< of the state, with what is left of earlier steps' errors
    Term memory;   ///< the time over which that fades
    Tensor end_slope;
    Tensor band;
    Tensor low;  ///< it has surely passed all the values from here to `high`
    Tensor high;
    Tensor goal;
    Tensor last;  ///< as it is seen at the end
  };

  /// Makes `read` follow a step, for as long as it lives. Only a stiff method needs the path.
  class [[nodiscard]] Along {
   public:
    Along(WatchedSlopes& slopes, const std::optional<Course>& course, const Interpolant* path);
    ~Along() { slopes_.course_ = nullptr, slopes_.path_ = nullptr; }
    Along(const Along&) = delete;
    Along& operator=(const Along&) = delete;

   private:
    WatchedSlopes& slopes_;
  };

  WatchedSlopes(Workspace& work, const Poise& poise, const Tensor& first_slope);

  /// Under a stiff method the equations magnify the state's error, so each step must be interpolated.
  [[nodiscard]] bool need_paths() const { return carried_ && work_.ode.method().rosenbrock; }
  /// Tells the equations what is seen where the sample stands.
  void set_equations() const;

  /// What the end of a step says. Under a stiff method, nothing.
  [[nodiscard]] std::optional<Course> look_ahead(Step& step, Term t, const Tensor& y, const Point& end) const;
  /// What its path adds to that `outlook`.
  [[nodiscard]] std::optional<Course> look_along(Step& step, const Interpolant& path,
                                                 const std::optional<Course>& outlook) const;

  [[nodiscard]] Reading read(Term t, const Tensor& y) const;
  /// With no band, for the rates of the event functions.
  [[nodiscard]] Reading read_smoothly(Term t, const Tensor& y) const;
  /// For an `Enclosure` of a step from `t`: a smooth slope that starts as it is seen there. It may be empty.
  [[nodiscard]] SlopeField outline(Step& step, Term t, Term t_next) const;

  /// The pieces that retrace a step keep what its end has shown.
  void keep_for_pieces(const std::optional<Course>& course) const;
  /// To a root, or to the path's end. Needs: an `Along`.
  void move_to(const Interpolant& path, Term t, Term is_root) const;
  void move_if(Term has_moved, const Course& course) const;
  /// For a sample that has moved without a step.
  void leap_to(const Tensor& slope) const;

  /// Needs: the equations set as they were in the step.
  void begin_instant(Term t, const Tensor& y);
  /// Follows what the switches and actions of the instant have done to the slope so far.
  void catch_up(Term t, const Tensor& y) const;

 private:
  struct Carried {
    Place seen;
    Place goal;  ///< the slope is known to get this far
    Place band;
    Place error;
    Cell memory;
  };
  struct Arrival {
    Tensor seen;
    Tensor by_equations;
    Tensor rounding;  ///< of that
  };

  [[nodiscard]] Tensor each(const std::function<Term(Value position)>& element) const;
  /// A stiff method gives its path's `first_slope`.
  [[nodiscard]] Course plot(const std::vector<Tensor>& errors, Term length, const Point& end,
                            const std::optional<Tensor>& first_slope = {}) const;
  void bound(Course& course) const;
  void widen_for_pairs(Course& course, const Interpolant& path) const;
  [[nodiscard]] Tensor error_inside(const Interpolant& path) const;
  [[nodiscard]] Tensor estimate(Term t, const Tensor& y) const;
  [[nodiscard]] Tensor seen_at(Term t, const Tensor& y) const;
  void store_if(Term condition, const Course& course, const Tensor& seen) const;

  Workspace& work_;
  const Poise& poise_;
  std::optional<Carried> carried_;
  std::optional<Arrival> arrival_;
  const Course* course_ = nullptr;
  const Interpolant* path_ = nullptr;
};

}  // namespace kernelc::solve
