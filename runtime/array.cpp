#include "runtime/array.hpp"

#include <fmt/format.h>

#include <new>
#include <utility>

#include "support/error.hpp"

namespace kernelc {

Array::Array(DType type, Shape shape) : type_(type), shape_(std::move(shape)) {
  bool overflow = false;
  for (const std::int64_t extent : shape_) overflow |= __builtin_mul_overflow(size_, extent, &size_);
  std::ptrdiff_t byte_count = 0;
  overflow |= __builtin_mul_overflow(size_, size_of(type), &byte_count);
  if (!overflow) data_.reset(new (std::nothrow) std::byte[byte_count]);
  if (!data_) throw Error(fmt::format("not enough memory for an array of shape {}", to_string(shape_)));
}

void Array::reshape(Shape shape) {
  if (std::cmp_not_equal(element_count(shape), size_)) throw std::logic_error("reshape changes the size");
  shape_ = std::move(shape);
}

}  // namespace kernelc
