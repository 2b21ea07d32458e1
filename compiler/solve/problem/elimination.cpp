#include "compiler/solve/problem/elimination.hpp"

#include <cmath>

namespace kernelc::solve {

Elimination::Elimination(Rows rows) : rows_(std::move(rows)) {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    std::map<std::size_t, ir::Term>& row = rows_[i];
    const ir::Term diagonal = row.at(i);
    for (auto entry = row.begin(); entry->first < i; ++entry) {
      entry->second = over_pivot(entry->second, entry->first);
      const std::map<std::size_t, ir::Term>& above = rows_[entry->first];
      for (auto upper = above.upper_bound(entry->first); upper != above.end(); ++upper) {
        ir::Term& target = row.try_emplace(upper->first, diagonal.like(0)).first->second;
        target = target - entry->second * upper->second;
      }
    }
    row.at(i) = select(abs(row.at(i)) > abs(diagonal) * std::sqrt(diagonal.epsilon()), row.at(i),
                       std::numeric_limits<double>::infinity());
  }
}

// The derivatives of a plain quotient would be NaN.
ir::Term Elimination::over_pivot(ir::Term value, std::size_t row) const {
  return select(is_finite(pivot(row)), value / pivot(row), 0);
}

std::vector<ir::Term> Elimination::eliminate(std::vector<ir::Term> right_side) const {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    for (const auto& [column, entry] : rows_[i]) {
      if (column < i) right_side[i] = right_side[i] - entry * right_side[column];
    }
  }
  return right_side;
}

std::vector<ir::Term> Elimination::solve(std::vector<ir::Term> right_side) const {
  right_side = eliminate(std::move(right_side));
  for (std::size_t i = rows_.size(); i-- > 0;) {
    for (const auto& [column, entry] : rows_[i]) {
      if (column > i) right_side[i] = right_side[i] - entry * right_side[column];
    }
    right_side[i] = over_pivot(right_side[i], i);
  }
  return right_side;
}

}  // namespace kernelc::solve
