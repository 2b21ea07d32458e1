#pragma once

#include "runtime/binding.hpp"

namespace kernelc {

/// A caller's cotangent, in the type and the layout of its result.
class Cotangent {
 public:
  /// `description` is of a gradient's program. Throws `Error` if the array does not suit the result.
  Cotangent(const Input& given, const Description& description, const Binding& binding);

  /// Gives the program the part that starts with that sample.
  void place(std::int64_t row, Binding& binding) const;

 private:
  std::size_t position_;
  std::optional<Array> converted_;
  const std::byte* data_;
  bool is_on_device_;
  RowLayout::Column column_;
};

}  // namespace kernelc
