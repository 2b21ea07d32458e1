#include "compiler/solve/linear/constraint_rows.hpp"

#include <set>

#include "compiler/lower/reroll.hpp"
#include "compiler/solve/linear/constraint_jacobian.hpp"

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

ConstraintRows::ConstraintRows(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t,
                               const Tensor& y, Linearisation& jacobian)
    : constraints_(*ode.constraints()),
      tensors_(flow, lowering.spills),
      flow_(flow),
      build_(flow.build),
      real_(y.type),
      shape_(y.shape) {
  std::vector<std::map<std::int64_t, Value>> rows(y.size());
  for (const Linearisation::Entry& entry : jacobian.by_state)
    rows[constraints_.element_for(entry.row)][entry.column] = entry.value;
  if (!constraints_.blocks().empty()) {
    const ConstraintJacobian own = jacobian.has_values
                                       ? ConstraintJacobian(build_, constraints_, jacobian, t.like(0))
                                       : ConstraintJacobian(ode, lowering, flow, t, y);
    for (const std::vector<std::int64_t>& block : constraints_.blocks())
      eliminate_block(block, inverses_.emplace_back(inverse_of(own.of(block)).rows), rows,
                      jacobian.has_values);
  }
  jacobian.by_state.clear();
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const auto& [column, value] : rows[row]) jacobian.by_state.push_back({row, column, value});
  }
}

void ConstraintRows::eliminate_block(const std::vector<std::int64_t>& block, const Matrix& inverse,
                                     std::vector<std::map<std::int64_t, Value>>& rows, bool has_values) {
  const Term zero(build_, build_.real(real_, 0));
  std::vector<std::map<std::int64_t, Value>> given;
  std::set<std::int64_t> other_columns;
  for (const std::int64_t row : block) {
    for (const auto& entry : given.emplace_back(std::exchange(rows[row], {})))
      other_columns.insert(entry.first);
  }
  for (const std::int64_t column : block) other_columns.erase(column);
  for (std::size_t i = 0; i < block.size(); ++i) {
    rows[block[i]][block[i]] = zero.like(1);
    for (const std::int64_t column : other_columns) {
      const auto entry = [&](std::size_t row) {
        return given[row].contains(column) ? Term(build_, given[row].at(column)) : zero;
      };
      rows[block[i]][column] = has_values ? Value(dot(inverse[i], entry)) : Value::none;
    }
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
  const ConstraintJacobian jacobian(ode, lowering, flow, t, y);
  Values all;
  for (std::int64_t i = 0; i < y.size(); ++i) all.push_back(jacobian.at(i, i));
  for (const std::vector<std::int64_t>& block : constraints.blocks()) {
    const Term determinant = inverse_of(jacobian.of(block)).determinant;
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
