#include "runtime/gradient/block_sums.hpp"

#include <algorithm>
#include <functional>

#include "runtime/cpu/parallel.hpp"

namespace kernelc {

template <class Real>
void BlockSums::add(std::int64_t first, std::span<const Real> rows, int threads) {
  constexpr std::int64_t block_rows = 64;
  const std::int64_t width = std::ssize(sums_);
  const std::int64_t end = first + std::ssize(rows) / width;
  const std::int64_t first_block = first / block_rows;
  const std::int64_t count = (end + block_rows - 1) / block_rows - first_block;
  blocks_.resize(std::max<std::size_t>(blocks_.size(), count * width));
  const auto block = [&](std::int64_t i) { return std::span(blocks_).subspan(i * width, width); };
  const auto add_to = [](std::span<double> sums, const auto* terms) {
    std::transform(sums.begin(), sums.end(), terms, sums.begin(), std::plus());
  };

  in_parallel(static_cast<int>(std::clamp<std::int64_t>(count, 1, threads)), [&](int thread, int team_size) {
    for (std::int64_t i = count * thread / team_size; i < count * (thread + 1) / team_size; ++i) {
      const std::int64_t start = (first_block + i) * block_rows;
      if (start >= first) std::ranges::fill(block(i), 0);
      for (std::int64_t row = std::max(start, first); row < std::min(start + block_rows, end); ++row)
        add_to(block(i), &rows[(row - first) * width]);
    }
  });
  const std::int64_t whole = end == all_rows_ ? count : end / block_rows - first_block;
  for (std::int64_t i = 0; i < whole; ++i) add_to(sums_, block(i).data());
  if (0 < whole && whole < count) std::ranges::copy(block(whole), blocks_.begin());
}

template void BlockSums::add(std::int64_t, std::span<const float>, int);
template void BlockSums::add(std::int64_t, std::span<const double>, int);

}  // namespace kernelc
