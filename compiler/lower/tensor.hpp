#pragma once

#include <functional>
#include <map>

#include "compiler/lower/flow.hpp"
#include "support/shape.hpp"

namespace kernelc::lower {

/// Arrays up to this size are separate SSA values. Larger ones lie in buffers and are worked on by loops, so
/// that their size does not show in the size of the code.
inline constexpr std::int64_t largest_in_registers = 32;

/// A stretch of a buffer.
struct Stretch {
  ir::BufferId buffer;
  std::int64_t offset = 0;
};

/// A scalar or an array, flattened in row-major order.
struct Tensor {
  ir::Type type = ir::Type::none;
  Shape shape;
  Values elements;
  std::optional<Stretch> stored;  ///< in place of `elements`
  bool may_change = false;        ///< it is a view of a variable's buffer

  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
};

/// Where a variable is kept: a run of slots, or a stretch of a buffer.
struct Place {
  ir::Type type = ir::Type::none;
  Shape shape;
  Flow::Slot first_slot = 0;
  std::optional<Stretch> stored;

  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
};

/// An array that is not yet worked out: gives the element at a position.
using Elements = std::function<Value(Value position)>;

/// The buffers that small arrays were copied to for indexing at run time, while they are in scope.
using Spills = std::map<Values, std::pair<ir::BufferId, ir::Builder::Position>>;

/// `shape` elements from `offset` on, with no copy.
[[nodiscard]] Tensor slice(const Tensor& tensor, std::int64_t offset, Shape shape);
[[nodiscard]] Place slice(Place place, std::int64_t offset, Shape shape);

/// Array operations that work alike on both kinds of storage. Positions are known to be in range.
class Tensors {
 public:
  Tensors(Flow& flow, Spills& spills) : flow_(flow), build_(flow.build), spills_(spills) {}

  [[nodiscard]] Tensor scalar(Value value) const { return {build_.type(value), {}, {value}}; }
  /// A scalar is read at any position.
  Value read(const Tensor& tensor, Value position);
  Value read(const Tensor& scalar) { return read(scalar, build_.integer(0)); }
  Elements elements(Tensor tensor);
  Tensor generate(ir::Type type, const Shape& shape, const Elements& elements);
  /// Lists the values, or makes a table of them if they are many and constant.
  Tensor gather(ir::Type type, const Shape& shape, Values values);
  void for_each(std::int64_t count, const std::function<void(Value position)>& action);
  Value fold(std::int64_t count, const Elements& elements, const std::function<Value(Value, Value)>& combine);

  Place allocate(ir::Type type, const Shape& shape);
  void write(const Place& place, Value position, Value value);
  void assign(const Place& place, const Elements& elements);
  /// What the place holds now; for a buffer, only until it is written again.
  Tensor view(const Place& place);
  /// The view of a place that is not written again.
  Tensor freeze(const Place& place);
  /// A copy, if the tensor may change.
  Tensor snapshot(const Tensor& tensor);

  void label(const Tensor& tensor, const ir::Label& label);

 private:
  ir::BufferId spill(const Tensor& tensor);
  Value address(const Stretch& stretch, Value position) {
    return build_(Op::add, position, build_.integer(stretch.offset));
  }

  Flow& flow_;
  ir::Builder& build_;
  Spills& spills_;
};

}  // namespace kernelc::lower
