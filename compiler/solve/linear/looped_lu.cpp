#include "compiler/solve/linear/looped_lu.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/lower/reroll.hpp"

namespace kernelc::solve {
namespace {

/// A panel is so many rows of one supernode. Together they take one pass over a later row.
constexpr std::int64_t panel_height = 4;

}  // namespace

LoopedLu::LoopedLu(const Ode& ode, lower::Lowering& lowering, lower::Flow& flow, LuPattern pattern,
                   const Linearisation& jacobian, const Column& column, Term scale)
    : ode_(ode),
      lowering_(lowering),
      flow_(flow),
      pattern_(std::move(pattern)),
      order_(table(pattern_.order)),
      row_starts_(table(pattern_.row_starts)),
      diagonals_(table(pattern_.diagonals)),
      columns_(table(pattern_.columns)),
      upper_(reals(pattern_.columns.size())),
      row_(reals(ode.size())),
      reciprocals_(reals(ode.size())),
      substitution_(pattern_),
      block_rows_(table(substitution_.rows)),
      block_columns_(table(substitution_.columns)),
      block_factors_(reals(substitution_.columns.size())) {
  const SparseRows rows = load(jacobian, column);
  const Array padding = table(substitution_.padding);
  const Array places = table(substitution_.places);
  repeat(index(0), index(ode.size()), [&](Term at) { row_.set(at, scale.like(0)); });
  repeat(index(0), index(ode.size()), [&](Term row) {
    repeat(rows.starts[row], rows.starts[row + 1],
           [&](Term at) { row_.set(rows.columns[at], -scale * finite_or_zero(rows.values[at])); });
    store_row(row, factor_row(row), places);
  });
  repeat(index(0), index(std::ssize(substitution_.padding)),
         [&](Term at) { block_factors_.set(padding[at], scale.like(0)); });
}

LoopedLu::Array LoopedLu::reals(std::size_t size) const {
  return {flow_.build, flow_.build.add_buffer({lowering_.real, static_cast<std::int64_t>(size)})};
}

LoopedLu::Array LoopedLu::table(const std::vector<std::int64_t>& numbers) const {
  return {flow_.build, flow_.build.add_table(numbers)};
}

void LoopedLu::repeat(Value first, Value end, const std::function<void(Term)>& iteration) {
  const lower::Flow::Frame frame(flow_);
  flow_.repeat(first, end, false, [&](Value at) { iteration({flow_.build, at}); });
}

LoopedLu::SparseRows LoopedLu::load(const Linearisation& jacobian, const Column& column) {
  std::vector<Linearisation::Entry> entries = jacobian.by_state;
  std::ranges::sort(entries, {}, [&](const Linearisation::Entry& entry) {
    return std::pair(pattern_.rank[entry.row], pattern_.rank[entry.column]);
  });
  std::vector<std::int64_t> starts(ode_.size() + 1);
  std::vector<std::int64_t> columns;
  std::vector<lower::Assignment> assignments;
  for (const Linearisation::Entry& entry : entries) {
    ++starts[pattern_.rank[entry.row] + 1];
    assignments.push_back({std::ssize(columns), entry.value});
    columns.push_back(pattern_.rank[entry.column]);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const SparseRows rows{table(starts), table(columns), reals(columns.size())};
  // In registers, a dense Jacobian's thousands of entries would take many seconds to compile.
  if (!jacobian.has_values || (is_in_registers() && is_dense(ode_.size(), entries.size()))) {
    load_by_columns(rows, column);
  } else if (!lower::store_by_loops(lowering_, rows.values.buffer, assignments)) {
    for (const auto& [position, value] : assignments) rows.values.set(index(position), value);
  }
  return rows;
}

void LoopedLu::load_by_columns(const SparseRows& rows, const Column& column) {
  lower::Tensors tensors(flow_, lowering_.spills);
  const Term size = index(ode_.size());
  const Array square = reals(ode_.size() * ode_.size());
  repeat(index(0), size, [&](Term unknown) {
    const Tensor entries = column(unknown);
    tensors.for_each(entries.size(), [&](Value row) {
      square.set(unknown * size + Term(flow_.build, row), tensors.read(entries, row));
    });
  });
  repeat(index(0), size, [&](Term row) {
    repeat(rows.starts[row], rows.starts[row + 1],
           [&](Term at) { rows.values.set(at, square[order_[rows.columns[at]] * size + order_[row]]); });
  });
}

Term LoopedLu::factor_row(Term row) {
  const Term is_algebraic = ode_.is_algebraic(order_[row]);
  const Term diagonal = select(is_algebraic, row_[row], row_[row] + 1);
  row_.set(row, diagonal);
  eliminate_left_of(row);
  return reciprocal_if_sound(row_[row], diagonal, is_algebraic);
}

void LoopedLu::store_row(Term row, Term reciprocal, const Array& places) {
  reciprocals_.set(order_[row], reciprocal);
  row_.set(row, reciprocal.like(0));
  const auto move = [&](Term at) {
    const Term factor = row_[columns_[at]] * -reciprocal;
    row_.set(columns_[at], factor.like(0));
    block_factors_.set(places[at], factor);
    return factor;
  };
  repeat(row_starts_[row], diagonals_[row], move);
  repeat(diagonals_[row] + 1, row_starts_[row + 1], [&](Term at) { upper_.set(at, move(at)); });
}

void LoopedLu::eliminate_left_of(Term row) {
  const Term first = row_starts_[row];
  const Term end = diagonals_[row];
  const std::vector<std::int64_t> heights = pattern_.supernode_heights();
  if (std::ranges::max(heights) < panel_height) return repeat(first, end, [&](Term at) { eliminate(at, 1); });

  const lower::Flow::Frame frame(flow_);
  const Cell next(flow_, first);
  const Cell goes_on(flow_, flow_.build.boolean(true));
  const auto take = [&](std::int64_t height) {
    eliminate(*next, height);
    next.set(*next + index(height));
  };
  const auto iteration = [&](Value) {
    const Term has_panel = table(heights)[columns_[*next]] >= panel_height && *next + panel_height <= end;
    flow_.branch(has_panel, [&] { take(panel_height); }, [&] { take(1); });
    goes_on.set(*next < end);
  };
  flow_.repeat(first, end, false, iteration, goes_on.slot());
}

void LoopedLu::eliminate(Term at, std::int64_t height) {
  const Term top = columns_[at];
  std::vector<Term> multipliers;
  for (std::int64_t i = 0; i < height; ++i) {
    Term multiplier = row_[top + index(i)];
    for (std::int64_t k = 0; k < i; ++k)
      multiplier = fma(multipliers[k], upper_[diagonals_[top + index(k)] + index(i - k)], multiplier);
    if (i > 0) row_.set(top + index(i), multiplier);
    multipliers.push_back(multiplier);
  }
  // The rows end in the same columns.
  const auto end_of = [&](std::int64_t k) { return row_starts_[top + index(k + 1)]; };
  repeat(diagonals_[top + index(height - 1)] + 1, end_of(height - 1), [&](Term from) {
    Term entry = row_[columns_[from]];
    for (std::int64_t k = 0; k < height; ++k) {
      const Term own = k + 1 < height ? from + (end_of(k) - end_of(height - 1)) : from;
      entry = fma(multipliers[k], upper_[own], entry);
    }
    row_.set(columns_[from], entry);
  });
}

void LoopedLu::load_right_side(const Array& unknowns, Term first, const Elements& right_side) {
  const lower::Flow::Frame frame(flow_);
  lower::Tensors(flow_, lowering_.spills).for_each(ode_.size(), [&](Value i) {
    const Term given(flow_.build, right_side(i));
    unknowns.set(Term(flow_.build, i) + first, given * reciprocals_[i]);
  });
}

void LoopedLu::substitute(const Array& unknowns, std::int64_t count) {
  const auto of_system = [&](std::int64_t k, Term unknown) { return unknown + index(k * ode_.size()); };
  repeat(index(0), index(std::ssize(substitution_.rows)), [&](Term block) {
    const Term row = block_rows_[block];
    std::vector<Term> sums;
    for (std::int64_t k = 0; k < count; ++k) sums.push_back(unknowns[of_system(k, row)]);
    for (std::int64_t i = 0; i < substitution_.block_size; ++i) {
      const Term at = block * index(substitution_.block_size) + index(i);
      const Term factor = block_factors_[at];
      const Term column = block_columns_[at];
      for (std::int64_t k = 0; k < count; ++k) sums[k] = fma(factor, unknowns[of_system(k, column)], sums[k]);
    }
    for (std::int64_t k = 0; k < count; ++k) unknowns.set(of_system(k, row), sums[k]);
  });
}

// Each solution has a buffer of its own, so that none seems to depend on another.
Tensor LoopedLu::solve(const Elements& right_side) {
  const std::int64_t size = ode_.size();
  const Array unknowns = reals(size);
  load_right_side(unknowns, index(0), right_side);
  substitute(unknowns, 1);
  if (!is_in_registers()) return {lowering_.real, {size}, {}, lower::Stretch{unknowns.buffer}};
  return lower::Tensors(flow_, lowering_.spills).generate(lowering_.real, {size}, [&](Value i) -> Value {
    return unknowns[i];
  });
}

void LoopedLu::solve_each(const Systems& systems) {
  const Array unknowns = reals(systems.count * ode_.size());
  const auto for_each_system = [&](const std::function<void(Value which, Term first)>& action) {
    flow_.repeat(index(0), index(systems.count), is_in_registers(),
                 [&](Value which) { action(which, Term(flow_.build, which) * index(ode_.size())); });
  };
  for_each_system(
      [&](Value which, Term first) { load_right_side(unknowns, first, systems.right_side(which)); });
  substitute(unknowns, systems.count);
  for_each_system([&](Value which, Term first) {
    systems.take(which, [&](Value i) -> Value { return unknowns[Term(flow_.build, i) + first]; });
  });
}

}  // namespace kernelc::solve
