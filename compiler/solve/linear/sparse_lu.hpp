#pragma once

#include <memory>

#include "compiler/solve/linear/lu_pattern.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The LU factors of M - scale * J. The order of the pivots follows from J's sparsity alone, so all lanes do
/// the same work. Where a pivot is too small to trust, solutions hold NaN.
class SparseLu {
 public:
  /// Lowers the column of J at an index that is known only at run time.
  using Column = std::function<Tensor(Term index)>;
  /// Several systems, each with its number, which is a constant if the vectors lie in registers.
  struct Systems {
    std::int64_t count;
    std::function<Elements(Value which)> right_side;
    std::function<void(Value which, const Elements& solution)> take;
  };

  SparseLu() = default;
  virtual ~SparseLu() = default;
  SparseLu(const SparseLu&) = delete;
  SparseLu& operator=(const SparseLu&) = delete;

  [[nodiscard]] virtual Tensor solve(const Elements& right_side) = 0;
  /// They may share one pass over the factors, so no right side may read what is taken.
  virtual void solve_each(const Systems& systems) = 0;
};

/// A large, dense J is read by a loop over `column`, and only the places of its entries are used.
[[nodiscard]] std::unique_ptr<SparseLu> factor_lu(const Ode& ode, lower::Lowering& lowering,
                                                  lower::Flow& flow, const Linearisation& jacobian,
                                                  const SparseLu::Column& column, Term scale);

/// Of a pivot that began as that `entry` of the matrix; otherwise NaN.
[[nodiscard]] Term reciprocal_if_sound(Term pivot, Term entry, Term is_algebraic);

}  // namespace kernelc::solve
