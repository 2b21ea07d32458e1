#pragma once

#include "compiler/lower/tensor.hpp"

namespace kernelc::lower {

/// The rows that a sample has of one named size. Those of all the samples lie end to end.
struct Rows {
  std::size_t size = 0;  ///< its number in the description
  Value count = Value::none;
  /// Where they start in a param that is not shared. Unset if no param has this size.
  Value first = Value::none;
  bool is_ragged = false;  ///< else an `array` gives all the samples one count
};

/// The sample's part of a param of this size.
[[nodiscard]] Tensor view_of_param(ir::Builder& build, const Rows& rows, std::int64_t input, ir::Type type,
                                   const Shape& shape, std::string name);

/// Where the sample's element `position` lies in a result or a row buffer that has this size.
[[nodiscard]] Value place_among_rows(ir::Builder& build, const Rows& rows, const Shape& shape,
                                     Value position);

/// An array of the sample's own with a row for each of its `rows`. It is written before it is read.
class RowBuffer {
 public:
  RowBuffer(ir::Builder& build, const Rows& rows, ir::Type type, Shape shape);

  void write(Value position, Value value) const;
  [[nodiscard]] Tensor view() const;

 private:
  ir::Builder* build_;
  Rows rows_;
  ir::Type type_;
  Shape shape_;
  ir::BufferId buffer_;
};

}  // namespace kernelc::lower
