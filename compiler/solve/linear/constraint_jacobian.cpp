#include "compiler/solve/linear/constraint_jacobian.hpp"

#include <numeric>

namespace kernelc::solve {
namespace {

using ir::Term;

/// Gives the entries their values, by a loop that works out only the columns that they lie in.
void read_by_columns(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, const Tensor& y,
                     std::vector<Linearisation::Entry>& entries) {
  ir::Builder& build = flow.build;
  std::ranges::sort(entries, {},
                    [](const Linearisation::Entry& entry) { return std::pair(entry.column, entry.row); });
  std::vector<std::int64_t> columns;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> rows;
  for (const Linearisation::Entry& entry : entries) {
    if (columns.empty() || columns.back() != entry.column) {
      columns.push_back(entry.column);
      starts.push_back(std::ssize(rows));
    }
    rows.push_back(entry.row);
  }
  starts.push_back(std::ssize(rows));

  lower::Tensors tensors(flow, lowering.spills);
  const ir::BufferId values = build.add_buffer({y.type, std::ssize(entries)});
  const lower::Flow::Frame frame(flow);
  flow.repeat(build.integer(0), build.integer(std::ssize(columns)), false, [&](Value which) {
    const Tensor column =
        jacobian_column(ode, tensors, t, y, {build, build.load(build.add_table(columns), which)});
    const ir::BufferId bounds = build.add_table(starts);
    flow.repeat(build.load(bounds, which), build.load(bounds, Term(build, which) + 1), false, [&](Value at) {
      build.store(values, at, tensors.read(column, build.load(build.add_table(rows), at)));
    });
  });
  for (std::int64_t at = 0; at < std::ssize(entries); ++at)
    entries[at].value = build.load(values, build.integer(at));
}

}  // namespace

ConstraintJacobian::ConstraintJacobian(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t,
                                       const Tensor& y)
    : zero_(t.like(0)) {
  const Constraints& constraints = *ode.constraints();
  // An element outside the blocks is one of its own, and so is the time.
  std::vector<std::int64_t> block_of(y.size() + 1);
  std::iota(block_of.begin(), block_of.end(), 0);
  for (const std::vector<std::int64_t>& block : constraints.blocks()) {
    for (const std::int64_t element : block) block_of[element] = block.front();
  }
  Linearisation jacobian = linearise(ode, lowering, t, y, [&](std::int64_t row, std::int64_t column) {
    return constraints.is_algebraic(row) && block_of[constraints.element_for(row)] == block_of[column];
  });
  if (!jacobian.has_values) read_by_columns(ode, lowering, flow, t, y, jacobian.by_state);
  take(flow.build, constraints, jacobian);
}

ConstraintJacobian::ConstraintJacobian(ir::Builder& build, const Constraints& constraints,
                                       const Linearisation& jacobian, Term zero)
    : zero_(zero) {
  take(build, constraints, jacobian);
}

void ConstraintJacobian::take(ir::Builder& build, const Constraints& constraints,
                              const Linearisation& jacobian) {
  for (const auto& [row, column, value] : jacobian.by_state) {
    if (constraints.is_algebraic(row))
      entries_.emplace(std::pair(constraints.element_for(row), column), Term(build, value));
  }
}

Term ConstraintJacobian::at(std::int64_t row, std::int64_t column) const {
  const auto entry = entries_.find({row, column});
  return entry != entries_.end() ? entry->second : zero_;
}

std::vector<std::vector<Term>> ConstraintJacobian::of(const std::vector<std::int64_t>& block) const {
  std::vector<std::vector<Term>> square;
  for (const std::int64_t row : block) {
    square.emplace_back();
    for (const std::int64_t column : block) square.back().push_back(at(row, column));
  }
  return square;
}

}  // namespace kernelc::solve
