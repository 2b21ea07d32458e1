#include "compiler/solve/linear/constraint_rows.hpp"

#include <set>

#include "compiler/lower/reroll.hpp"

namespace kernelc::solve {
namespace {

using ir::Term;
using Row = std::vector<Term>;

Term dot(const Row& weights, const std::function<Term(std::size_t)>& element) {
  Term sum = weights[0] * element(0);
  for (std::size_t i = 1; i < weights.size(); ++i) sum = fma(weights[i], element(i), sum);
  return sum;
}

struct Inverse {
  std::vector<Row> rows;
  Term determinant;  ///< of the scaled rows
};

/// Gauss and Jordan's elimination, with partial pivoting on rows that are scaled alike. The inverse is NaN if
/// a pivot is no more than the rounding of the terms that it is made of.
Inverse inverse_of(std::vector<Row> rows) {
  const std::size_t size = rows.size();
  const Term zero = rows[0][0].like(0);
  // A row goes on with its part of the inverse, and then with the sizes of its entries' terms.
  for (std::size_t i = 0; i < size; ++i) {
    Term largest = zero;
    for (const Term entry : rows[i]) largest = greater(abs(entry), largest);
    const Term scale = zero.like(1) / largest;
    for (Term& entry : rows[i]) entry = entry * scale;
    for (std::size_t j = 0; j < size; ++j) rows[i].push_back(i == j ? scale : zero);
    for (std::size_t j = 0; j < size; ++j) rows[i].push_back(abs(rows[i][j]));
  }
  Term determinant = zero.like(1);
  for (std::size_t k = 0; k < size; ++k) {
    Row& pivot = rows[k];
    for (Row& below : std::span(rows).subspan(k + 1)) {
      const Term is_better = abs(below[k]) > abs(pivot[k]);
      determinant = select(is_better, -determinant, determinant);
      for (std::size_t j = k; j < 3 * size; ++j)
        below[j] =
            select(is_better, std::exchange(pivot[j], select(is_better, below[j], pivot[j])), below[j]);
    }
    determinant = determinant * pivot[k];
    const Term is_sound = abs(pivot[k]) > pivot[2 * size + k] * (16 * zero.epsilon());
    const Term reciprocal =
        select(is_sound, zero.like(1) / pivot[k], std::numeric_limits<double>::quiet_NaN());
    for (std::size_t j = k + 1; j < 2 * size; ++j) pivot[j] = pivot[j] * reciprocal;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = k + 1; i != k && j < 2 * size; ++j) {
        if (j < size) rows[i][2 * size + j] = rows[i][2 * size + j] + abs(rows[i][k] * pivot[j]);
        rows[i][j] = fma(-rows[i][k], pivot[j], rows[i][j]);
      }
    }
  }
  for (Row& row : rows) row = Row(row.begin() + std::ssize(rows), row.begin() + 2 * std::ssize(rows));
  return {std::move(rows), determinant};
}

}  // namespace

ConstraintRows::ConstraintRows(const Constraints& constraints, lower::Tensors& tensors, lower::Flow& flow,
                               const Tensor& example, Linearisation& jacobian)
    : constraints_(constraints),
      tensors_(tensors),
      flow_(flow),
      build_(flow.build),
      real_(example.type),
      shape_(example.shape) {
  std::vector<std::map<std::int64_t, Value>> rows(example.size());
  for (const Linearisation::Entry& entry : jacobian.by_state)
    rows[constraints.element_for(entry.row)][entry.column] = entry.value;
  for (std::size_t i = 0; jacobian.has_values && i < constraints.blocks().size(); ++i)
    eliminate_block(constraints.blocks()[i], rows);
  jacobian.by_state.clear();
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const auto& [column, value] : rows[row]) jacobian.by_state.push_back({row, column, value});
  }
}

void ConstraintRows::eliminate_block(const std::vector<std::int64_t>& block,
                                     std::vector<std::map<std::int64_t, Value>>& rows) {
  const Term zero(build_, build_.real(real_, 0));
  std::vector<std::map<std::int64_t, Value>> given;
  std::set<std::int64_t> other_columns;
  for (const std::int64_t row : block) {
    for (const auto& entry : given.emplace_back(std::exchange(rows[row], {})))
      other_columns.insert(entry.first);
  }
  const auto entry = [&](std::size_t row, std::int64_t column) {
    return given[row].contains(column) ? Term(build_, given[row].at(column)) : zero;
  };
  Matrix square(block.size());
  for (const std::int64_t column : block) {
    other_columns.erase(column);
    for (std::size_t i = 0; i < block.size(); ++i) square[i].push_back(entry(i, column));
  }
  const Matrix& inverse = inverses_.emplace_back(inverse_of(std::move(square)).rows);
  for (std::size_t i = 0; i < block.size(); ++i) {
    rows[block[i]][block[i]] = zero.like(1);
    for (const std::int64_t column : other_columns)
      rows[block[i]][column] = dot(inverse[i], [&](std::size_t k) { return entry(k, column); });
  }
}

Tensor ConstraintRows::arranged(const Elements& vector) {
  const lower::Flow::Frame frame(flow_);
  const Place moved = tensors_.allocate(real_, shape_);
  tensors_.assign(moved, [&](Value i) { return vector(constraints_.row_for(i)); });
  for (std::size_t which = 0; which < inverses_.size(); ++which) {
    const std::vector<std::int64_t>& block = constraints_.blocks()[which];
    const Tensor before = tensors_.contents(moved);
    Row given;
    for (const std::int64_t row : block)
      given.emplace_back(build_, tensors_.read(before, build_.integer(row)));
    for (std::size_t i = 0; i < block.size(); ++i) {
      tensors_.write(moved, build_.integer(block[i]),
                     dot(inverses_[which][i], [&](std::size_t k) { return given[k]; }));
    }
  }
  return tensors_.freeze(moved);
}

Tensor determinants(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, const Tensor& y) {
  const Constraints& constraints = *ode.constraints();
  const Term zero = t.like(0);
  const Linearisation jacobian = linearise(ode, lowering, t, y);
  std::map<std::pair<std::int64_t, std::int64_t>, Value> entries;
  for (const Linearisation::Entry& entry : jacobian.by_state) {
    if (jacobian.has_values && constraints.is_algebraic(entry.row))
      entries[{constraints.element_for(entry.row), entry.column}] = entry.value;
  }
  const auto entry = [&](std::int64_t row, std::int64_t column) {
    return entries.contains({row, column}) ? Term(flow.build, entries.at({row, column})) : zero;
  };
  Values all;
  for (std::int64_t i = 0; i < y.size(); ++i) all.push_back(entry(i, i));
  for (const std::vector<std::int64_t>& block : constraints.blocks()) {
    std::vector<Row> square;
    for (const std::int64_t row : block) {
      square.emplace_back();
      for (const std::int64_t column : block) square.back().push_back(entry(row, column));
    }
    const Term determinant = inverse_of(std::move(square)).determinant;
    for (const std::int64_t row : block) all[row] = determinant;
  }
  if (!y.stored) return {y.type, y.shape, std::move(all)};
  lower::Tensors tensors(flow, lowering.spills);
  const Place stored = tensors.allocate_buffer(y.type, y.shape);
  std::vector<lower::Assignment> assignments;
  for (std::int64_t i = 0; i < y.size(); ++i) assignments.push_back({i, all[i]});
  if (!lower::store_by_loops(lowering, stored.stored->buffer, assignments)) {
    for (const auto& [position, value] : assignments)
      tensors.write(stored, flow.build.integer(position), value);
  }
  return tensors.freeze(stored);
}

}  // namespace kernelc::solve
