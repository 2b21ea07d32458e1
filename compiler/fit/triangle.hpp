#pragma once

#include "compiler/fit/algebra.hpp"

namespace kernelc::fit {

/// The linear problem of making J s + r small, in the space of its unknowns alone, laid out as in a digest.
/// Rows come in by Givens rotations without square roots (Gentleman, J. Inst. Maths Applics 12, 1973), which
/// do not square the condition number as the normal equations would.
class Triangle {
 public:
  /// With no rows.
  Triangle(Algebra& algebra, std::int64_t unknowns);
  Triangle(Algebra& algebra, std::int64_t unknowns, const Algebra::Formula& entries);

  [[nodiscard]] Triangle clone() const { return {*algebra_, unknowns_, entries_.elements()}; }
  void assign_if(Term condition, const Triangle& other) const {
    entries_.assign_if(condition, other.entries_);
  }
  [[nodiscard]] std::int64_t unknowns() const { return unknowns_; }
  [[nodiscard]] const Vector& entries() const { return entries_; }

  /// Needs: `column` is not left of the diagonal. The one after the unknowns' is the residuals'.
  [[nodiscard]] Term at(Term row, Term column) const { return entries_[position(row, column)]; }
  void set(Term row, Term column, Term value) const { entries_.set(position(row, column), value); }
  /// The squared length of what a column of J has that no earlier one has.
  [[nodiscard]] Term weight(Term column) const { return at(column, column); }
  [[nodiscard]] Term residual(Term row) const { return at(row, last()); }
  [[nodiscard]] Term column_square(Term column) const;
  /// Of half the cost.
  [[nodiscard]] Term gradient(Term column) const;
  /// How much a step lowers the cost.
  [[nodiscard]] Term gain_of(const Vector& step) const;

  /// Adds a row of J, with its residual at the end, times the square root of `weight`. Elements before
  /// `first` are taken as 0, and the others are overwritten.
  void add_row(const Vector& row, Term weight, Term first) const;
  /// Adds the first `count` rows of a buffer, and overwrites them. That divides far less than adding each
  /// does.
  void add_rows(ir::BufferId rows, Term count) const;
  /// Where the condition holds, takes an unknown out of the problem, at the given step.
  void fix_if(Term condition, Term column, Term step) const;
  /// Solves U x = b for the first `count` unknowns, in place.
  void back_substitute(const Vector& values, Term count) const;
  /// Solves U^T x = b likewise.
  void forward_substitute(const Vector& values, Term count) const;

 private:
  [[nodiscard]] Vector sweep(ir::BufferId rows, Term count, Term pivot, const Vector& factors) const;
  [[nodiscard]] Term last() const { return algebra_->integer(unknowns_); }
  [[nodiscard]] Term position(Term row, Term column) const { return row * (last() + 1) + column; }

  Algebra* algebra_;
  std::int64_t unknowns_;
  Vector entries_;
};

}  // namespace kernelc::fit
