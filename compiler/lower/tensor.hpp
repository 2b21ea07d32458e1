#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>

#include "compiler/lower/flow.hpp"
#include "support/shape.hpp"

namespace kernelc::lower {

/// A stretch of a buffer.
struct Stretch {
  ir::BufferId buffer;
  std::int64_t offset = 0;
};

/// An array that follows from `array` inputs, and is worked out only where an element is read. Its extents
/// may be known only at run time. Reading outside them is harmless, and gives no particular value.
struct View {
  Values extents;
  std::function<Value(Flow& flow, const Values& indices)> element;
  /// Set if it is fixed by the run's arrays; views with the same key have the same elements.
  std::optional<std::string> key;
  std::string origin;                 ///< an array that it comes from, for messages
  std::optional<std::int64_t> input;  ///< the array or table that it is the whole of
};

/// A scalar or an array, flattened in row-major order.
struct Tensor {
  ir::Type type = ir::Type::none;
  Shape shape;
  Values elements;
  std::optional<Stretch> stored;     ///< in place of `elements`
  bool may_change = false;           ///< it is a variable's own buffer
  std::shared_ptr<const View> view;  ///< in place of `elements`; the shape may then have unknown extents

  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
  [[nodiscard]] bool is_sized() const { return shape.empty() || std::ranges::min(shape) >= 0; }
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

/// Where arrays are kept.
struct Spills {
  /// Arrays up to this size are separate SSA values. Larger ones lie in buffers and are worked on by loops,
  /// so that their size does not show in the size of the code.
  std::int64_t largest_in_registers = 32;
  /// Set in a loop that seldom runs, to the depth of the region around it. Every small array that the loop
  /// indexes is copied to a buffer there, and not on the common path.
  std::optional<std::size_t> rare_depth;
  /// The buffers that small arrays were copied to for indexing at run time, while they are in scope.
  std::map<Values, std::pair<ir::BufferId, ir::Builder::Position>> copies;
};

/// Memory holds a complex number as two reals. These read and write a value of any type through its parts'
/// positions.
Value read_parts(ir::Builder& build, ir::Type type, Value position, const Elements& read);
void write_parts(ir::Builder& build, Value position, Value value,
                 const std::function<void(Value position, Value part)>& write);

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

  /// Writing to registers at a position that is not constant takes a select for each, so say if that is
  /// coming.
  Place allocate(ir::Type type, const Shape& shape, bool is_written_in_a_loop = false);
  Place allocate_buffer(ir::Type type, const Shape& shape);
  void write(const Place& place, Value position, Value value);
  void assign(const Place& place, const Elements& elements);
  /// What the place holds now; for a buffer, only until it is written again.
  Tensor contents(const Place& place);
  /// The contents of a place that is not written again.
  Tensor freeze(const Place& place);
  /// A copy, if the tensor may change.
  Tensor snapshot(const Tensor& tensor);
  /// Brings out a view's faults, which come to light only as it is read. Gives a copy if its size is known.
  Tensor worked_out(const Tensor& tensor);
  /// The indices of a position in a known shape.
  Values unflatten(const Shape& shape, Value position);
  /// Runs `action` on each element's indices, in row-major order.
  void for_each_index(const Values& extents, const std::function<void(const Values& indices)>& action,
                      Values outer = {});

  /// Runs `action` on each element of any array, with its row-major position.
  void for_each_element(const Tensor& tensor,
                        const std::function<void(Value position, Value element)>& action);
  void label(const Tensor& tensor, const ir::Label& label);

 private:
  ir::BufferId spill(const Tensor& tensor);
  Value load(ir::Type type, ir::BufferId buffer, Value position);
  Value address(const Stretch& stretch, Value position) {
    return build_(Op::add, position, build_.integer(stretch.offset));
  }

  Flow& flow_;
  ir::Builder& build_;
  Spills& spills_;
};

}  // namespace kernelc::lower
