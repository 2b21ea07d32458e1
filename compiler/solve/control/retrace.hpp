#pragma once

#include "compiler/solve/control/tolerances.hpp"
#include "compiler/solve/phase.hpp"

namespace kernelc::solve {

/// Goes over a step that has passed again, in pieces, which are not attempts. The last piece ends on the
/// step's own result, unless a root comes first. There are two reasons:
/// - A step can be right at its end and too long to interpolate, as when a very stiff state follows a
/// forcing.
///   Rejecting it would let saved values change the steps.
/// - A root should be the end of a piece, so that the solution goes on from a point as accurate as any
/// step's.
class Retrace {
 public:
  /// Unless it `is_needed`, this lowers nothing.
  Retrace(Workspace& work, const PhaseCell& phase, Tolerances& tolerances, bool is_needed);

  [[nodiscard]] bool is_needed() const { return destination_.has_value(); }
  [[nodiscard]] Term is_under_way() const;
  /// Gives the end of the piece from `t`, or `t_next` if there is none.
  [[nodiscard]] Term begin_piece(Term t, Term t_next);
  /// `solution`, or at the last piece's end the result of the step.
  [[nodiscard]] Tensor state_at(Term t_next, const Tensor& solution);
  /// Whether a rough interpolant is close enough to the solution to show where a root or a peak may be.
  [[nodiscard]] Term is_resolved(const Interpolant& sketch);
  /// Says whether the interpolant is within the tolerances, and if not, retraces it.
  [[nodiscard]] Term accept_or_retrace(const Interpolant& path);
  /// Says whether a root at `t` is too far from the ends, and if so, retraces up to it.
  [[nodiscard]] Term retrace_to_root(const Interpolant& path, Term is_root, Term t);
  void move_if(Term has_moved, Term t_next);

 private:
  struct Destination {
    Cell t;
    Place y;
    Cell piece_size;
    Cell pieces;
    Cell refused_error;  ///< of the piece before, if that was refused
  };

  void begin_if(Term condition, const Interpolant& path);
  [[nodiscard]] Term tolerance(const Tensor& y0, const Tensor& y1, Value position,
                               Tolerances::Direction direction = {});
  [[nodiscard]] Term scaled_error(const Interpolant& path);

  Workspace& work_;
  const PhaseCell& phase_;
  Tolerances& tolerances_;
  std::optional<Destination> destination_;
};

}  // namespace kernelc::solve
