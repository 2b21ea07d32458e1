#pragma once

#include "compiler/ir/term.hpp"

/// Arithmetic on what a value does along a step. It joins Hermite interpolation, in which linear terms cancel
/// exactly, with interval arithmetic, which holds however far a function's argument moves.
namespace kernelc::solve {

using ir::Term;

struct Interval {
  Term low;
  Term high;
};

/// What is known of a value that has passed through a function which the step may not resolve.
struct Bounds {
  Interval range;
  /// How far it may stray from what its ends suggest. 0 while every such function is resolved.
  Term remainder;
};

/// A value along one step: its values and rates at the two ends.
struct Arc {
  Term first;
  Term last;
  Term first_rate;
  Term last_rate;
  std::optional<Bounds> bounds;
};

/// What is known of a quotient from its form, where its divisor is 0.
enum class Pole {
  real,
  removable,  ///< the dividend vanishes with the divisor, as in sin(x) / x
  unknown,
};

/// A function is resolved if its argument stays well inside the disc in which its Taylor series converges
/// fast. It is then close to a cubic in time, and a step's stages see all that it does.
class ArcArithmetic {
 public:
  using Operands = std::vector<Arc>;

  /// `step` has the sign of the run's direction.
  ArcArithmetic(ir::Builder& build, Term step) : build_(build), step_(step) {}

  [[nodiscard]] Arc constant(Term value) const { return {value, value, value.like(0), value.like(0)}; }
  [[nodiscard]] Interval range(const Arc& arc) const;
  [[nodiscard]] Bounds bounds(const Arc& arc) const;
  [[nodiscard]] Term may_dip_below_zero(const Arc& arc) const;
  /// Whether its cubic may have a minimum between the ends. If not, it passes 0 downwards at most once.
  [[nodiscard]] Term may_rise(const Arc& arc) const;

  /// A rate that is a sum of doubles, as that of a sum of squares is, doubled only once.
  [[nodiscard]] Term doubled_once(Term rate) const;

  /// Of a node that `Features` lists. It says no where an operand has no value.
  [[nodiscard]] Term is_unresolved(const ir::Node& node, const Operands& operands, const Arc& result) const;
  /// Likewise of the root of a squared distance.
  [[nodiscard]] Term is_unresolved_distance(const Arc& radicand) const;
  /// The result, with the rates of the operand that leads for most of the step, if the node has a kink in it.
  [[nodiscard]] Arc without_kink(const ir::Node& node, const Operands& operands, Arc result) const;
  /// Of such a node's result.
  [[nodiscard]] Bounds bound_feature(const ir::Node& node, const Operands& operands, const Arc& result,
                                     Pole pole) const;
  /// Of any other's, some of whose operands have bounds.
  [[nodiscard]] Bounds bound(const ir::Node& node, const Operands& operands, const Arc& result) const;

 private:
  [[nodiscard]] Interval hull(const Arc& arc) const;
  [[nodiscard]] std::optional<Term> half_of(Term value) const;
  [[nodiscard]] Interval reach(const Arc& arc) const;
  [[nodiscard]] Arc difference(const Arc& a, const Arc& b) const;
  [[nodiscard]] Term call(dsl::Maths function, Term a, ir::Value b = ir::Value::none) const {
    return {build_, build_.maths(function, a, b)};
  }
  [[nodiscard]] Term radius(dsl::Maths function, Term centre) const;
  [[nodiscard]] Interval image(dsl::Maths function, Interval argument, const Arc& result, Term is_wide) const;
  [[nodiscard]] Term outgrows_cubic(const Arc& a, const Arc& b, const Arc& product) const;
  [[nodiscard]] Term is_unresolved_power(const Arc& base, const Arc& exponent) const;
  [[nodiscard]] Term is_unresolved_pair(const Arc& a, const Arc& b) const;
  [[nodiscard]] Bounds bound_quotient(const Arc& a, const Arc& b, const Arc& result, Pole pole) const;
  [[nodiscard]] Bounds bound_extreme(bool is_max, const Arc& a, const Arc& b) const;
  [[nodiscard]] Interval image_of_two(dsl::Maths function, const Operands& operands, const Arc& result,
                                      Term is_wide) const;

  ir::Builder& build_;
  Term step_;
};

}  // namespace kernelc::solve
