#include "compiler/solve/linear/lu_pattern.hpp"

#include <algorithm>
#include <set>

namespace kernelc::solve {
namespace {

using Unknowns = std::vector<std::int64_t>;

/// Gaussian elimination on a pattern, by Markowitz's rule on the diagonal: the next pivot is the one whose
/// elimination updates the fewest entries. In a large matrix, a tie goes to the one that has been left alone
/// for longest, so that a loop over the rows seldom waits for the row before.
class SymbolicElimination {
 public:
  SymbolicElimination(std::int64_t size, std::span<const Linearisation::Entry> matrix)
      : in_row(size), in_column(size), touched_at_(size) {
    for (const Linearisation::Entry& entry : matrix) {
      if (entry.row == entry.column) continue;
      in_row[entry.row].push_back(entry.column);
      in_column[entry.column].push_back(entry.row);
    }
    for (std::int64_t i = 0; i < size; ++i) {
      std::ranges::sort(in_row[i]);
      std::ranges::sort(in_column[i]);
      waiting_.insert(priority(i));
    }
    while (!waiting_.empty()) {
      const std::int64_t others = std::ssize(waiting_) - 1;
      if (waiting_.begin()->front() == others * others) break;
      eliminate(waiting_.extract(waiting_.begin()).value().back());
    }
    finish_dense();
  }

  [[nodiscard]] std::int64_t updates(std::int64_t pivot) const {
    return std::ssize(in_row[pivot]) * std::ssize(in_column[pivot]);
  }

  Unknowns order;
  /// The entries off the diagonal that are yet to be eliminated; or for a pivot, those that were so then.
  std::vector<Unknowns> in_row;
  std::vector<Unknowns> in_column;

 private:
  using Priority = std::array<std::int64_t, 3>;

  [[nodiscard]] Priority priority(std::int64_t unknown) const {
    return {updates(unknown), touched_at_[unknown], unknown};
  }

  void take_pivot(std::int64_t pivot) {
    order.push_back(pivot);
    entries_ += in_row[pivot].size() + in_column[pivot].size();
    if (entries_ > ir::most_nodes) throw ir::TooLarge();
  }

  void eliminate(std::int64_t pivot) {
    take_pivot(pivot);
    const auto fill = [&](std::vector<Unknowns>& lines, std::int64_t line) {
      waiting_.erase(priority(line));
      Unknowns both;
      std::ranges::set_union(lines[line], lines[pivot], std::back_inserter(both));
      std::erase_if(both, [&](std::int64_t unknown) { return unknown == pivot || unknown == line; });
      lines[line] = std::move(both);
      if (std::ssize(lines) > lower::Spills().largest_in_registers) touched_at_[line] = std::ssize(order);
      waiting_.insert(priority(line));
    };
    for (const std::int64_t row : in_column[pivot]) fill(in_row, row);
    for (const std::int64_t column : in_row[pivot]) fill(in_column, column);
  }

  // What is left is full, so any order will do.
  void finish_dense() {
    std::set<std::int64_t> rest;
    for (const Priority& waiting : waiting_) rest.insert(waiting.back());
    for (const std::int64_t pivot : rest) {
      std::erase_if(in_row[pivot], [&](std::int64_t unknown) { return unknown < pivot; });
      in_column[pivot] = in_row[pivot];
      take_pivot(pivot);
    }
  }

  Unknowns touched_at_;
  std::set<Priority> waiting_;
  std::size_t entries_ = 0;
};

}  // namespace

LuPattern::LuPattern(std::int64_t size, std::span<const Linearisation::Entry> matrix)
    : rank(size), row_starts{0} {
  const SymbolicElimination elimination(size, matrix);
  order = elimination.order;
  for (std::int64_t i = 0; i < size; ++i) rank[order[i]] = i;
  std::vector<Unknowns> lower(size);
  for (const std::int64_t pivot : order) {
    for (const std::int64_t row : elimination.in_column[pivot]) lower[row].push_back(rank[pivot]);
    columns.insert(columns.end(), lower[pivot].begin(), lower[pivot].end());
    diagonals.push_back(std::ssize(columns));
    columns.push_back(rank[pivot]);
    for (const std::int64_t column : elimination.in_row[pivot]) columns.push_back(rank[column]);
    std::sort(columns.begin() + diagonals.back(), columns.end());
    row_starts.push_back(std::ssize(columns));
    operations += elimination.updates(pivot);
  }
  operations += std::ssize(columns);
}

std::vector<std::int64_t> LuPattern::supernode_heights() const {
  const auto rest_of = [&](std::size_t row, std::int64_t first) {
    return std::span(columns).subspan(first, row_starts[row + 1] - first);
  };
  std::vector<std::int64_t> heights(order.size(), 1);
  for (std::size_t row = order.size() - 1; row-- > 0;) {
    if (std::ranges::equal(rest_of(row, diagonals[row] + 1), rest_of(row + 1, diagonals[row + 1])))
      heights[row] += heights[row + 1];
  }
  return heights;
}

std::int64_t LuPattern::position_of(const Linearisation::Entry& entry) const {
  const std::int64_t row = rank[entry.row];
  const auto first = columns.begin();
  return std::lower_bound(first + row_starts[row], first + row_starts[row + 1], rank[entry.column]) - first;
}

}  // namespace kernelc::solve
