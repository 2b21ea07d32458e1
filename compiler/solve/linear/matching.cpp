#include "compiler/solve/linear/matching.hpp"

#include <algorithm>
#include <functional>

namespace kernelc::solve {
namespace {

constexpr std::int64_t none = -1;

}  // namespace

// Rows with one entry go first, and then each row takes its first free column. Only the rest need Kuhn's
// search for an augmenting path.
Matching match_rows(const Pattern& pattern) {
  const std::int64_t size = std::ssize(pattern);
  Matching matching{std::vector(size, none)};
  std::vector<std::int64_t> row_of_column(size, none);
  std::vector<std::int64_t> visited_for(size, none);
  const auto pair_up = [&](std::int64_t row, std::int64_t column) {
    matching.column_of_row[row] = column;
    row_of_column[column] = row;
    return true;
  };
  const auto take_free = [&](std::int64_t row) {
    const auto free =
        std::ranges::find(pattern[row], none, [&](std::int64_t at) { return row_of_column[at]; });
    return free != pattern[row].end() && pair_up(row, *free);
  };
  const std::function<bool(std::int64_t, std::int64_t)> augment = [&](std::int64_t row, std::int64_t search) {
    return take_free(row) || std::ranges::any_of(pattern[row], [&](std::int64_t column) {
             return std::exchange(visited_for[column], search) != search &&
                    augment(row_of_column[column], search) && pair_up(row, column);
           });
  };
  for (std::int64_t row = 0; row < size; ++row) {
    if (pattern[row].size() == 1) take_free(row);
  }
  for (std::int64_t row = 0; row < size; ++row) {
    if (matching.column_of_row[row] == none && !augment(row, row)) matching.unmatched_rows.push_back(row);
  }
  for (const std::int64_t row : matching.unmatched_rows)
    pair_up(row, std::ranges::find(row_of_column, none) - row_of_column.begin());
  return matching;
}

// Tarjan's strongly connected components, of the graph in which a column leads to those of its row.
Pattern diagonal_blocks(const Pattern& pattern, const Matching& matching) {
  const std::int64_t size = std::ssize(pattern);
  std::vector<std::int64_t> row_of_column(size);
  for (std::int64_t row = 0; row < size; ++row) row_of_column[matching.column_of_row[row]] = row;
  Pattern blocks;
  std::vector<std::int64_t> stack;
  std::vector<std::int64_t> lowest(size, none);
  const std::function<void(std::int64_t)> visit = [&](std::int64_t column) {
    const std::int64_t place = lowest[column] = std::ssize(stack);
    stack.push_back(column);
    for (const std::int64_t next : pattern[row_of_column[column]]) {
      if (lowest[next] == none) visit(next);
      lowest[column] = std::min(lowest[column], lowest[next]);
    }
    if (lowest[column] < place) return;
    std::ranges::sort(blocks.emplace_back(stack.begin() + place, stack.end()));
    stack.resize(place);
    for (const std::int64_t member : blocks.back()) lowest[member] = size;
  };
  for (std::int64_t column = 0; column < size; ++column) {
    if (lowest[column] == none) visit(column);
  }
  return blocks;
}

}  // namespace kernelc::solve
