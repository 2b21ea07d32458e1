#include "compiler/solve/linear/sparse_lu.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/lower/reroll.hpp"

namespace kernelc::solve {

namespace {

/// A factorisation with more operations than this runs as loops over tables, which compile in constant time.
constexpr std::int64_t most_unrolled_operations = 2000;

// Neither test changes with the units of the states, since those leave the diagonal alone. Pivots with an
// equation start from 1 at a step of 0, so one far below 1 would magnify the rounding in later rows. And one
// that is far below its entry of the matrix is itself only rounding.
Term reciprocal_if_sound(Term pivot, Term entry, Term is_algebraic) {
  const Term least =
      fma(abs(entry), 8 * pivot.epsilon(), select(is_algebraic, pivot.like(0), std::cbrt(pivot.epsilon())));
  return select(abs(pivot) > least, pivot.like(1) / pivot, std::numeric_limits<double>::quiet_NaN());
}

std::vector<std::int64_t> unknowns_of(const LuPattern& pattern) {
  std::vector<std::int64_t> unknowns;
  for (const std::int64_t column : pattern.columns) unknowns.push_back(pattern.order[column]);
  return unknowns;
}

}  // namespace

SparseLu::Array::Array(ir::Builder& build, bool is_unrolled, ir::Type type, std::int64_t size)
    : build_(build) {
  if (is_unrolled) {
    values_.resize(size, Value::none);
  } else {
    buffer_ = build.add_buffer({type, size});
  }
}

SparseLu::Array::Array(ir::Builder& build, bool is_unrolled, const std::vector<std::int64_t>& constants)
    : build_(build) {
  if (is_unrolled) {
    for (const std::int64_t constant : constants) values_.push_back(build.integer(constant));
    return;
  }
  ir::Buffer table{ir::Type::i64, std::ssize(constants)};
  for (const std::int64_t constant : constants) table.contents.push_back({constant});
  buffer_ = build.add_buffer(std::move(table));
}

Term SparseLu::Array::operator[](Value position) const {
  return {build_, buffer_ ? build_.load(*buffer_, position) : values_[build_.known(position)->bits]};
}

void SparseLu::Array::set(Value position, Value value) {
  if (buffer_) return build_.store(*buffer_, position, value);
  values_[build_.known(position)->bits] = value;
}

SparseLu::SparseLu(const Ode& ode, lower::Lowering& lowering, lower::Flow& flow,
                   const Linearisation& jacobian, const Column& column, Term scale)
    : ode_(ode),
      lowering_(lowering),
      flow_(flow),
      tensors_(flow, lowering.spills),
      pattern_(ode.size(), jacobian.by_state),
      is_unrolled_(ode.size() <= lowering.spills.largest_in_registers &&
                   pattern_.operations <= most_unrolled_operations),
      order_(flow.build, is_unrolled_, pattern_.order),
      row_starts_(flow.build, is_unrolled_, pattern_.row_starts),
      diagonals_(flow.build, is_unrolled_, pattern_.diagonals),
      columns_(flow.build, is_unrolled_, pattern_.columns),
      unknowns_(flow.build, is_unrolled_, unknowns_of(pattern_)),
      factors_(flow.build, is_unrolled_, scale.type(), std::ssize(pattern_.columns)),
      row_(flow.build, is_unrolled_, scale.type(), ode.size()) {
  // Thousands of entries, unrolled, take many seconds to compile. The loop wastes work on a sparse J.
  if (!jacobian.has_values || (!is_unrolled_ && is_dense(ode.size(), jacobian.by_state.size()))) {
    load_columns(column);
  } else {
    load_entries(jacobian.by_state);
  }
  repeat(index(0), index(ode.size()), [&](Term row) { factor_row(row, scale); });
}

void SparseLu::load_entries(std::span<const Linearisation::Entry> jacobian) {
  if (jacobian.size() < pattern_.columns.size()) {
    repeat(index(0), index(std::ssize(pattern_.columns)),
           [&](Term at) { factors_.set(at, flow_.build.real(lowering_.real, 0)); });
  }
  std::vector<lower::Assignment> entries;
  for (const Linearisation::Entry& entry : jacobian)
    entries.push_back({pattern_.position_of(entry), entry.value});
  if (!is_unrolled_ && lower::store_by_loops(lowering_, *factors_.buffer(), entries)) return;
  for (const auto& [position, value] : entries) factors_.set(index(position), value);
}

void SparseLu::load_columns(const Column& column) {
  const Term size = index(ode_.size());
  Array square(flow_.build, false, lowering_.real, ode_.size() * ode_.size());
  repeat(index(0), size, [&](Term unknown) {
    const Tensor entries = column(unknown);
    tensors_.for_each(entries.size(), [&](Value row) {
      square.set(unknown * size + Term(flow_.build, row), tensors_.read(entries, row));
    });
  });
  repeat(index(0), size, [&](Term row) {
    repeat(row_starts_[row], row_starts_[row + 1],
           [&](Term at) { factors_.set(at, square[unknowns_[at] * size + order_[row]]); });
  });
}

// The row is spread out by column, so the tables need list only the entries and not each update.
void SparseLu::factor_row(Term row, Term scale) {
  const Term first = row_starts_[row];
  const Term end = row_starts_[row + 1];
  repeat(first, end, [&](Term at) {
    const Term derivative = finite_or_zero(factors_[at]);
    row_.set(columns_[at], derivative == scale.like(0) ? derivative : -scale * derivative);
  });
  const Term is_algebraic = ode_.is_algebraic(order_[row]);
  const Term diagonal = select(is_algebraic, row_[row], row_[row] + 1);
  row_.set(row, diagonal);
  repeat(first, diagonals_[row], [&](Term at) {
    const Term above = columns_[at];
    const Term multiplier = row_[above] * factors_[diagonals_[above]];
    row_.set(above, multiplier);
    repeat(diagonals_[above] + 1, row_starts_[above + 1], [&](Term from) {
      row_.set(columns_[from], fma(-multiplier, factors_[from], row_[columns_[from]]));
    });
  });
  row_.set(row, reciprocal_if_sound(row_[row], diagonal, is_algebraic));
  repeat(first, end, [&](Term at) { factors_.set(at, row_[columns_[at]]); });
}

// Each solution has a buffer of its own, so that none seems to depend on another.
Tensor SparseLu::solve(const Elements& right_side) {
  const std::int64_t size = ode_.size();
  const bool is_in_registers = size <= lowering_.spills.largest_in_registers;
  Array unknowns(flow_.build, is_unrolled_, lowering_.real, size);
  for (std::int64_t i = 0; is_in_registers && i < size; ++i) unknowns.set(index(i), right_side(index(i)));
  // Each sum runs towards the diagonal, so that it waits for the newest unknown last.
  repeat(index(0), index(size), [&](Term row) {
    const Term own = order_[row];
    const Term given = is_in_registers ? unknowns[own] : Term(flow_.build, right_side(own));
    unknowns.set(own, substitute(unknowns, given, row_starts_[row], diagonals_[row] - row_starts_[row], 1));
  });
  repeat(index(0), index(size), [&](Term done) {
    const Term row = index(size - 1) - done;
    const Term last = row_starts_[row + 1] - 1;
    const Term rest = substitute(unknowns, unknowns[order_[row]], last, last - diagonals_[row], -1);
    unknowns.set(order_[row], rest * factors_[diagonals_[row]]);
  });
  if (!is_in_registers) return {lowering_.real, {size}, {}, lower::Stretch{*unknowns.buffer()}};
  return tensors_.generate(lowering_.real, {size}, [&](Value i) -> Value { return unknowns[i]; });
}

Term SparseLu::substitute(const Array& unknowns, Term rest, Term first, Term count, int direction) {
  const lower::Flow::Frame frame(flow_);
  const Cell sum(flow_, rest);
  flow_.repeat(index(0), count, is_unrolled_, [&](Value iteration) {
    const Term at = first + Term(flow_.build, iteration) * direction;
    sum.set(fma(-factors_[at], unknowns[unknowns_[at]], *sum));
  });
  return *sum;
}

void SparseLu::repeat(Value first, Value end, const std::function<void(Term)>& iteration) {
  const lower::Flow::Frame frame(flow_);
  flow_.repeat(first, end, is_unrolled_, [&](Value at) { iteration({flow_.build, at}); });
}

}  // namespace kernelc::solve
