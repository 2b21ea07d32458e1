#include "cli/inputs/row_collector.hpp"

#include <algorithm>

#include "cli/sample_axis.hpp"
#include "cli/text/numbers.hpp"

namespace kernelc::cli {
namespace {

// Enough that the allocator maps a block of reals by itself, and returns it to the system when freed.
constexpr std::int64_t block_elements = 1 << 17;

}  // namespace

RowCollector::RowCollector(DType type, Shape row_shape)
    : type_(type),
      row_shape_(std::move(row_shape)),
      row_size_(element_count(row_shape_)),
      rows_per_block_(1 + block_elements / std::max<std::int64_t>(row_size_, 1)) {}

void RowCollector::add_row() {
  row_start_ = rows_ % rows_per_block_ * row_size_;
  if (row_start_ == 0) blocks_.emplace_back(type_, Shape{rows_per_block_, row_size_});
  ++rows_;
}

void RowCollector::set(std::int64_t position, Part part, std::string_view text) {
  parse_element(text, blocks_.back(), row_start_ + position, part);
}

Array RowCollector::finish() && {
  Array all(type_, with_sample_axis(rows_, row_shape_));
  std::span<std::byte> rest = all.bytes();
  for (Array& kept : blocks_) {
    const Array block = std::move(kept);
    const std::size_t count = std::min(rest.size(), block.bytes().size());
    std::copy_n(block.bytes().data(), count, rest.data());
    rest = rest.subspan(count);
  }
  return all;
}

}  // namespace kernelc::cli
