#pragma once

#include "compiler/solve/sensitivity/input_sizes.hpp"
#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// The error that a step may make in each element. With no `atol`, that follows the element's own size, so
/// that no unit matters. Where the model gives one, or has a norm of its own, this lowers nothing.
class Tolerances {
 public:
  explicit Tolerances(Workspace& work);

  /// The direction of a derivative, or nothing for the states themselves.
  using Direction = std::optional<Value>;

  /// What the norm gets as `atol`.
  [[nodiscard]] Tensor for_norm(Direction direction = {});
  /// Of one element, whether or not it is excused.
  [[nodiscard]] Term absolute(Value position, Direction direction = {});
  /// For the first step's estimate, which leaves out the elements that are 0.
  [[nodiscard]] Tensor absolute_at_start(const Tensor& y0);
  /// `atol + rtol * max(abs(y0), abs(y1))` of one element. Below a floor on `rtol`, an estimate is mostly
  /// rounding. A fixed step has no tolerances of its own, and gets the usual ones.
  [[nodiscard]] Term allowed(const Tensor& y0, const Tensor& y1, Value position, Direction direction = {});
  [[nodiscard]] Term attainable_rtol() const;
  /// A few smallest steps, plus 1e-10 of the first: too short for anything in it to be told apart.
  [[nodiscard]] Term brief_step(Term t) const;
  [[nodiscard]] Term is_brief(Term t, Term t_next) const { return abs(t_next - t) <= brief_step(t); }

  [[nodiscard]] bool may_be_scaled() const { return scales_.has_value(); }
  [[nodiscard]] Term are_scaled() const;

  void start(Term first_size);
  /// Lets an element have this error in each step from now on.
  void allow(Value position, Term error);

  // The scales change only in a rare branch, which takes these in order.
  /// Whether an element has grown far past its scale, has emptied, or is filling.
  [[nodiscard]] Term are_outdated(const Tensor& y1);
  void observe(const Tensor& y);
  /// Lets each element have the error that rounding in its equation causes, if that is all the attempt shows.
  void allow_for_rounding(Step& step, const Tensor& estimate, Term t, const Tensor& y, Term t_next);
  /// Works out each element's tolerance, and how far it may move before that is outdated.
  void settle(const Tensor& y);
  /// Lets an element have that error in this attempt, after which its scale is outdated.
  void excuse_if(Term condition, Value position, Term error);

  // What is known of an element. All but `is_filling` need: `may_be_scaled`.
  /// The largest that it has been.
  [[nodiscard]] Term size(Value position);
  [[nodiscard]] Term is_empty(Term value, Value position);
  /// Whether that error is within `rtol` (at most 1e-6) of its size, and it cannot grow back.
  [[nodiscard]] Term is_negligible(Term error, Value position);
  [[nodiscard]] Term is_filling(Value position);
  [[nodiscard]] Term is_fed(Value position) { return work_.element(scales_->foreseen, position) > 0; }
  void set_filling(Value position, Term is_filling);
  /// A filling element is fed, and will reach at least this size.
  void foresee_if(Term condition, Value position, Term size);
  /// A step that is short for the elements that moved at `t0`.
  [[nodiscard]] Term first_size() const { return *scales_->first_size; }

  InputSizes input_sizes;

 private:
  struct Scales {
    Tensor empty_parts;  ///< for each element, the part of its size below which it is empty
    Place highest;
    Place lowest;
    Place noise;  ///< the error that rounding alone may cause in a step
    /// 0 while it is filling, or more if it is fed; otherwise negative.
    Place foreseen;
    // These follow from the others, and stand while the element stays between `floor` and `ceiling`.
    Place absolute;
    Place floor;
    Place ceiling;
    Cell first_size;
  };

  [[nodiscard]] Term empty_part(Value position) const;
  [[nodiscard]] Term floor_ratio() const;
  [[nodiscard]] Term empty_size(Value position);

  Workspace& work_;
  std::optional<Scales> scales_;
};

}  // namespace kernelc::solve
