#include "compiler/solve/linear/substitution.hpp"

#include <algorithm>

namespace kernelc::solve {
namespace {

/// The entries of a row of L or U. They run towards the diagonal, so that a sum needs the newest unknown
/// last.
struct HalfRow {
  std::int64_t row;
  std::int64_t first;
  std::int64_t count;
  std::int64_t stride;
};

/// In the order in which their unknowns are found.
using Triangle = std::vector<HalfRow>;

std::array<Triangle, 2> triangles_of(const LuPattern& pattern) {
  Triangle lower;
  Triangle upper;
  for (std::int64_t row = 0; row < std::ssize(pattern.order); ++row) {
    const std::int64_t last = pattern.row_starts[row + 1] - 1;
    lower.push_back({row, pattern.row_starts[row], pattern.diagonals[row] - pattern.row_starts[row], 1});
    upper.push_back({row, last, last - pattern.diagonals[row], -1});
  }
  std::ranges::reverse(upper);
  return {std::move(lower), std::move(upper)};
}

std::int64_t cheapest_block_size(const std::array<Triangle, 2>& triangles) {
  constexpr std::int64_t entries_that_a_block_costs = 2;
  return std::ranges::min({1, 2, 3, 4, 6, 8}, {}, [&](std::int64_t size) {
    std::int64_t blocks = 0;
    for (const Triangle& triangle : triangles) {
      for (const HalfRow& half : triangle) blocks += (half.count + size - 1) / size;
    }
    return blocks * (size + entries_that_a_block_costs);
  });
}

struct Block {
  std::int64_t level;
  const HalfRow* half;
  std::int64_t first;  ///< among the entries of that. It is negative if zeros come before them
};

/// Level scheduling: a block follows the one before it in its row, and the rows that it reads. Those of one
/// level need not wait for each other.
std::vector<Block> blocks_by_level(const LuPattern& pattern, const Triangle& triangle, std::int64_t size) {
  std::vector<std::int64_t> levels(triangle.size());
  std::vector<Block> blocks;
  for (const HalfRow& half : triangle) {
    std::int64_t& level = levels[half.row];
    for (std::int64_t first = half.count % size > 0 ? half.count % size - size : 0; first < half.count;
         first += size) {
      for (std::int64_t i = std::max<std::int64_t>(first, 0); i < first + size; ++i)
        level = std::max(level, levels[pattern.columns[half.first + i * half.stride]]);
      blocks.push_back({++level, &half, first});
    }
  }
  std::ranges::sort(blocks, {}, [](const Block& block) { return std::pair(block.level, block.half->row); });
  return blocks;
}

}  // namespace

Substitution::Substitution(const LuPattern& pattern) : places(pattern.columns.size()) {
  const std::array<Triangle, 2> triangles = triangles_of(pattern);
  block_size = cheapest_block_size(triangles);
  for (const Triangle& triangle : triangles) {
    for (const auto& [level, half, first] : blocks_by_level(pattern, triangle, block_size)) {
      rows.push_back(pattern.order[half->row]);
      for (std::int64_t i = first; i < first + block_size; ++i) {
        const std::int64_t position = half->first + i * half->stride;
        (i < 0 ? padding.emplace_back() : places[position]) = std::ssize(columns);
        columns.push_back(i < 0 ? rows.back() : pattern.order[pattern.columns[position]]);
      }
    }
  }
}

}  // namespace kernelc::solve
