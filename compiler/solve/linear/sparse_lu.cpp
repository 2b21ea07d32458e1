#include "compiler/solve/linear/sparse_lu.hpp"

#include <cmath>

#include "compiler/solve/linear/looped_lu.hpp"

namespace kernelc::solve {
namespace {

/// A factorisation with more operations than this runs as loops over tables, which compile in constant time.
constexpr std::int64_t most_unrolled_operations = 2000;

/// Each entry is a value of its own. L has 1 on its diagonal.
class UnrolledLu : public SparseLu {
 public:
  UnrolledLu(const Ode& ode, LuPattern pattern, const Linearisation& jacobian, ir::Builder& build, Term scale)
      : build_(build), pattern_(std::move(pattern)), factors_(pattern_.columns.size(), scale.like(0)) {
    for (const Linearisation::Entry& entry : jacobian.by_state)
      factors_[pattern_.position_of(entry)] = {build, entry.value};
    for (std::int64_t row = 0; row < ode.size(); ++row) factor_row(ode, row, scale);
  }

  Tensor solve(const Elements& right_side) override {
    const std::int64_t size = std::ssize(pattern_.order);
    Values unknowns;
    for (std::int64_t i = 0; i < size; ++i) unknowns.push_back(right_side(build_.integer(i)));
    const auto substitute = [&](std::int64_t row, std::int64_t at) {
      Value& own = unknowns[pattern_.order[row]];
      const Term known(build_, unknowns[pattern_.order[pattern_.columns[at]]]);
      own = fma(-factors_[at], known, Term(build_, own));
    };
    // Each sum runs towards the diagonal, so that it waits for the newest unknown last.
    for (std::int64_t row = 0; row < size; ++row) {
      for (std::int64_t at = pattern_.row_starts[row]; at < pattern_.diagonals[row]; ++at)
        substitute(row, at);
    }
    for (std::int64_t row = size; row-- > 0;) {
      for (std::int64_t at = pattern_.row_starts[row + 1]; --at > pattern_.diagonals[row];)
        substitute(row, at);
      Value& own = unknowns[pattern_.order[row]];
      own = Term(build_, own) * factors_[pattern_.diagonals[row]];
    }
    return {factors_[0].type(), {size}, std::move(unknowns)};
  }

  void solve_each(const Systems& systems) override {
    for (std::int64_t k = 0; k < systems.count; ++k) {
      const Values solution = solve(systems.right_side(build_.integer(k))).elements;
      systems.take(build_.integer(k), [&](Value i) { return solution[build_.known(i)->bits]; });
    }
  }

 private:
  void factor_row(const Ode& ode, std::int64_t row, Term scale) {
    const std::vector<std::int64_t>& columns = pattern_.columns;
    const std::int64_t first = pattern_.row_starts[row];
    const std::int64_t end = pattern_.row_starts[row + 1];
    std::vector<Term> by_column(ode.size(), scale);
    for (std::int64_t at = first; at < end; ++at) {
      const Term derivative = finite_or_zero(factors_[at]);
      by_column[columns[at]] = derivative == scale.like(0) ? derivative : -scale * derivative;
    }
    const Term is_algebraic = ode.is_algebraic(build_.integer(pattern_.order[row]));
    const Term diagonal = by_column[row] = select(is_algebraic, by_column[row], by_column[row] + 1);
    for (std::int64_t at = first; at < pattern_.diagonals[row]; ++at) {
      const std::int64_t above = columns[at];
      const Term multiplier = by_column[above] = by_column[above] * factors_[pattern_.diagonals[above]];
      for (std::int64_t from = pattern_.diagonals[above] + 1; from < pattern_.row_starts[above + 1]; ++from)
        by_column[columns[from]] = fma(-multiplier, factors_[from], by_column[columns[from]]);
    }
    by_column[row] = reciprocal_if_sound(by_column[row], diagonal, is_algebraic);
    for (std::int64_t at = first; at < end; ++at) factors_[at] = by_column[columns[at]];
  }

  ir::Builder& build_;
  LuPattern pattern_;
  std::vector<Term> factors_;  ///< with each pivot's reciprocal on the diagonal
};

}  // namespace

// Neither test changes with the units of the states, since those leave the diagonal alone. Pivots with an
// equation start from 1 at a step of 0, so one far below 1 would magnify the rounding in later rows. And one
// that is far below its entry of the matrix is itself only rounding.
Term reciprocal_if_sound(Term pivot, Term entry, Term is_algebraic) {
  const Term least =
      fma(abs(entry), 8 * pivot.epsilon(), select(is_algebraic, pivot.like(0), std::cbrt(pivot.epsilon())));
  return select(abs(pivot) > least, pivot.like(1) / pivot, std::numeric_limits<double>::quiet_NaN());
}

std::unique_ptr<SparseLu> factor_lu(const Ode& ode, lower::Lowering& lowering, lower::Flow& flow,
                                    const Linearisation& jacobian, const SparseLu::Column& column,
                                    Term scale) {
  LuPattern pattern(ode.size(), jacobian.by_state);
  if (ode.size() > lowering.spills.largest_in_registers || pattern.operations > most_unrolled_operations)
    return std::make_unique<LoopedLu>(ode, lowering, flow, std::move(pattern), jacobian, column, scale);
  return std::make_unique<UnrolledLu>(ode, std::move(pattern), jacobian, flow.build, scale);
}

}  // namespace kernelc::solve
