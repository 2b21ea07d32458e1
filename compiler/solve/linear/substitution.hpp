#pragma once

#include "compiler/solve/linear/lu_pattern.hpp"

namespace kernelc::solve {

/// Forward and back substitution as one list of **blocks**, each of which adds the same number of products to
/// one unknown. A solve is then one loop, which reads its factors in order. Rows and columns have the numbers
/// of their unknowns.
struct Substitution {
  explicit Substitution(const LuPattern& pattern);

  std::int64_t block_size;
  std::vector<std::int64_t> rows;     ///< of the blocks
  std::vector<std::int64_t> columns;  ///< of their entries
  std::vector<std::int64_t> places;   ///< among those, of the pattern's entries off the diagonal
  std::vector<std::int64_t> padding;  ///< the places of the zeros that fill blocks
};

}  // namespace kernelc::solve
