#include "compiler/solve/steppers/sparse_lu.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace kernelc::solve {

using ir::Term;

namespace {

/// A factorisation with more operations than this runs as loops over tables, which compile in constant time.
constexpr std::int64_t most_unrolled_operations = 2000;

// Neither test changes with the units of the states, since those leave the diagonal alone. Pivots start from
// 1 at a step of 0, so one far below 1 would magnify the rounding in later rows. And one that is far below
// its entry of the matrix is itself only rounding.
Term reciprocal_if_sound(Term pivot, Term entry) {
  const Term least = fma(abs(entry), 8 * pivot.epsilon(), std::cbrt(pivot.epsilon()));
  return select(abs(pivot) > least, pivot.like(1) / pivot, std::numeric_limits<double>::quiet_NaN());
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

// Markowitz's rule on the diagonal: the next pivot is the one whose elimination updates the fewest entries.
SparseLu::Pattern SparseLu::plan(std::int64_t size, std::span<const Linearisation::Entry> jacobian) {
  std::vector is_filled(size, std::vector<bool>(size));
  // The entries off the diagonal that are yet to be eliminated.
  std::vector<std::set<std::int64_t>> in_row(size);
  std::vector<std::set<std::int64_t>> in_column(size);
  const auto fill = [&](std::int64_t row, std::int64_t column) {
    if (row == column || is_filled[row][column]) return;
    is_filled[row][column] = true;
    in_row[row].insert(column);
    in_column[column].insert(row);
  };
  const auto updates = [&](std::int64_t pivot) {
    return std::ssize(in_row[pivot]) * std::ssize(in_column[pivot]);
  };
  for (const Linearisation::Entry& entry : jacobian) fill(entry.row, entry.column);

  Pattern pattern{.rank = std::vector<std::int64_t>(size), .row_starts = {0}};
  std::vector<std::int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto best = std::ranges::min_element(next, order.end(), {}, updates);
    std::rotate(next, best, best + 1);
    const std::int64_t pivot = *next;
    pattern.rank[pivot] = next - order.begin();
    pattern.operations += updates(pivot);
    for (const std::int64_t column : in_row[pivot]) in_column[column].erase(pivot);
    for (const std::int64_t row : in_column[pivot]) {
      in_row[row].erase(pivot);
      for (const std::int64_t column : in_row[pivot]) fill(row, column);
    }
  }

  for (const std::int64_t row : order) {
    for (const std::int64_t column : order) {
      if (row == column) pattern.diagonals.push_back(std::ssize(pattern.columns));
      if (row == column || is_filled[row][column]) pattern.columns.push_back(pattern.rank[column]);
    }
    pattern.row_starts.push_back(std::ssize(pattern.columns));
  }
  pattern.operations += std::ssize(pattern.columns);
  return pattern;
}

SparseLu::SparseLu(lower::Flow& flow, std::int64_t size, std::span<const Linearisation::Entry> jacobian,
                   const Column& column, Term scale)
    : flow_(flow),
      pattern_(plan(size, jacobian)),
      is_unrolled_(pattern_.operations <= most_unrolled_operations),
      row_starts_(flow.build, is_unrolled_, pattern_.row_starts),
      diagonals_(flow.build, is_unrolled_, pattern_.diagonals),
      columns_(flow.build, is_unrolled_, pattern_.columns),
      factors_(flow.build, is_unrolled_, scale.type(), std::ssize(pattern_.columns)),
      work_(flow.build, is_unrolled_, scale.type(), size) {
  // Thousands of entries, unrolled, take many seconds to compile. The loop wastes work on a sparse J.
  if (!is_unrolled_ && 4 * std::ssize(jacobian) >= size * size) {
    load_columns(column, scale.type());
  } else {
    load_entries(jacobian, scale.like(0));
  }
  repeat(index(0), index(size), [&](Term row) { factor_row(row, scale); });
}

void SparseLu::load_entries(std::span<const Linearisation::Entry> jacobian, Term zero) {
  const std::vector<std::int64_t>& columns = pattern_.columns;
  if (jacobian.size() < columns.size())
    repeat(index(0), index(std::ssize(columns)), [&](Term at) { factors_.set(at, zero); });
  for (const Linearisation::Entry& entry : jacobian) {
    const std::int64_t row = pattern_.rank[entry.row];
    const auto place =
        std::lower_bound(columns.begin() + pattern_.row_starts[row],
                         columns.begin() + pattern_.row_starts[row + 1], pattern_.rank[entry.column]);
    factors_.set(index(place - columns.begin()), entry.value);
  }
}

void SparseLu::load_columns(const Column& column, ir::Type type) {
  const std::int64_t size = std::ssize(pattern_.rank);
  const Array ranks(flow_.build, false, pattern_.rank);
  Array square(flow_.build, false, type, size * size);
  repeat(index(0), index(size), [&](Term unknown) {
    const Values entries = column(unknown);
    const Term start = ranks[unknown] * index(size);
    for (std::int64_t row = 0; row < size; ++row) square.set(start + index(pattern_.rank[row]), entries[row]);
  });
  repeat(index(0), index(size), [&](Term row) {
    repeat(row_starts_[row], row_starts_[row + 1],
           [&](Term at) { factors_.set(at, square[columns_[at] * index(size) + row]); });
  });
}

// The row is spread out by column, so the tables need list only the entries and not each update.
void SparseLu::factor_row(Term row, Term scale) {
  const Term first = row_starts_[row];
  const Term end = row_starts_[row + 1];
  repeat(first, end, [&](Term at) {
    const Term derivative = finite_or_zero(factors_[at]);
    work_.set(columns_[at], derivative == scale.like(0) ? derivative : -scale * derivative);
  });
  const Term diagonal = work_[row] + 1;
  work_.set(row, diagonal);
  repeat(first, diagonals_[row], [&](Term at) {
    const Term above = columns_[at];
    const Term multiplier = work_[above] * factors_[diagonals_[above]];
    work_.set(above, multiplier);
    repeat(diagonals_[above] + 1, row_starts_[above + 1], [&](Term from) {
      work_.set(columns_[from], fma(-multiplier, factors_[from], work_[columns_[from]]));
    });
  });
  work_.set(row, reciprocal_if_sound(work_[row], diagonal));
  repeat(first, end, [&](Term at) { factors_.set(at, work_[columns_[at]]); });
}

Values SparseLu::solve(const Values& right_side) {
  const std::int64_t size = std::ssize(right_side);
  for (std::int64_t i = 0; i < size; ++i) work_.set(index(pattern_.rank[i]), right_side[i]);
  // Each sum runs towards the diagonal, so that it waits for the newest unknown last.
  repeat(index(0), index(size), [&](Term row) {
    work_.set(row, substitute(row, row_starts_[row], diagonals_[row] - row_starts_[row], 1));
  });
  repeat(index(0), index(size), [&](Term done) {
    const Term row = index(size - 1) - done;
    const Term last = row_starts_[row + 1] - 1;
    const Term rest = substitute(row, last, last - diagonals_[row], -1);
    work_.set(row, rest * factors_[diagonals_[row]]);
  });
  Values solution;
  for (const std::int64_t rank : pattern_.rank) solution.push_back(work_[index(rank)]);
  return solution;
}

Term SparseLu::substitute(Term row, Term first, Term count, int direction) {
  const lower::Flow::Frame frame(flow_);
  const lower::Flow::Slot rest = flow_.add_slot(work_[row]);
  flow_.repeat(index(0), count, is_unrolled_, [&](Value iteration) {
    const Term at = first + Term(flow_.build, iteration) * direction;
    flow_[rest] = fma(-factors_[at], work_[columns_[at]], Term(flow_.build, flow_[rest]));
  });
  return {flow_.build, flow_[rest]};
}

void SparseLu::repeat(Value first, Value end, const std::function<void(Term)>& iteration) {
  const lower::Flow::Frame frame(flow_);
  flow_.repeat(first, end, is_unrolled_, [&](Value at) { iteration({flow_.build, at}); });
}

}  // namespace kernelc::solve
