#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/solve/linear/matching.hpp"
#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// The derivatives of the right side at one point, without those that are 0 everywhere.
struct Linearisation {
  struct Entry {
    std::int64_t row;
    std::int64_t column;
    Value value = Value::none;
  };

  std::vector<Entry> by_state;
  /// The entries of a large Jacobian have no values if it is dense, or if its sparsity is known only at run
  /// time. It is then read by a loop over `jacobian_column`.
  bool has_values = true;
  /// Empty if no row reads the time. In registers, a row that does not is `Value::none`.
  std::optional<Tensor> by_time;
};

[[nodiscard]] inline bool is_dense(std::int64_t size, std::size_t entries) {
  return 4 * static_cast<std::int64_t>(entries) >= size * size;
}

using VectorFunction = std::function<Tensor(const Tensor&)>;

/// The elements of `x` with which each of a function's `rows` may change smoothly. It lowers nothing.
[[nodiscard]] Pattern sparsity_of(lower::Lowering& lowering, const Tensor& x, std::int64_t rows,
                                  const VectorFunction& function);

/// The time has the column after the last element's.
using EntryFilter = std::function<bool(std::int64_t row, std::int64_t column)>;

/// Lowers each entry that is wanted as straight-line code, for `lower::store_by_loops` to shorten.
[[nodiscard]] Linearisation linearise(Ode& ode, lower::Lowering& lowering, Value t, const Tensor& y,
                                      const EntryFilter& is_wanted);

/// How fast f changes as one element of the state moves, with time held still.
[[nodiscard]] Tensor jacobian_column(Ode& ode, lower::Tensors& tensors, ir::Term t, const Tensor& y,
                                     ir::Term index);

}  // namespace kernelc::solve
