#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/ir/function.hpp"
#include "compiler/ir/int_range.hpp"
#include "compiler/ir/numbering.hpp"
#include "dsl/operation.hpp"

namespace kernelc::ir {

/// Thrown when a function outgrows what a compiler can be asked to take.
struct TooLarge {};
inline constexpr std::size_t most_nodes = 4'000'000;
/// No memory holds a longer array.
inline constexpr std::int64_t largest_extent = std::int64_t{1} << 48;

/// Appends to a function. On the way it folds constants, gives equal pure nodes one number, and puts each
/// pure node outside the loops that it does not depend on, and outside everything if it is fixed. None of
/// this changes any value.
class Builder {
 public:
  using Arm = std::function<Values()>;
  using LoopBody = std::function<Values(Value index, const Values& carried)>;

  /// A region, for as long as it is open.
  struct Position {
    std::size_t depth = 0;
    int serial = 0;
  };

  struct Offset {
    Value base = Value::none;
    std::int64_t amount = 0;
  };

  explicit Builder(bool keeps_origins = false) : open_(1), keeps_origins_(keeps_origins) {}
  [[nodiscard]] Function finish();
  [[nodiscard]] const Function& function() const { return function_; }

  [[nodiscard]] Node operator[](Value value) const { return function_[value]; }
  [[nodiscard]] Type type(Value value) const { return function_[value].type; }
  [[nodiscard]] std::optional<Scalar> known(Value value) const { return function_.constant(value); }
  [[nodiscard]] IntRange range(Value value) const { return facts_[value].range; }
  /// Whether it is a pure function of constants and the run's arrays.
  [[nodiscard]] bool is_fixed(Value value) const { return facts_[value].is_fixed; }
  /// An int as another plus a constant, which may be 0.
  [[nodiscard]] Offset as_offset(Value value) const;
  /// Names a value, unless it has a name or is a constant.
  Value label(Value value, const Label& label);

  Value add(Node node);
  Value constant(Type type, Scalar value);
  Value boolean(bool value) { return constant(Type::boolean, {std::int64_t{value}}); }
  Value integer(std::int64_t value) { return constant(Type::i64, {value}); }
  Value real(Type type, double value) {
    return constant(type, Scalar::of(type == Type::f32 ? static_cast<float>(value) : value));
  }
  /// A constant of the same type as `model`.
  Value like(Value model, double value);
  /// An operation whose type follows from its operands'.
  Value operator()(Op op, Value a, Value b = Value::none, Value c = Value::none);
  Value select(Value condition, Value a, Value b) { return (*this)(Op::select, condition, a, b); }
  Value maths(dsl::Maths function, Value a, Value b = Value::none);
  Value convert(Value value, Type to);
  Value pair(Value re, Value im) { return add({Op::pair, complex_of(type(re)), {re, im, Value::none}}); }
  /// The values, with each pair as its two parts.
  [[nodiscard]] Values parts(std::span<const Value> values) const;
  /// Pairs the parts up again as they were in `model`.
  Values paired(std::span<const Value> parts, std::span<const Value> model);
  Value bitcast(Value value, Type to) { return add({Op::bitcast, to, {value, Value::none, Value::none}}); }
  /// An operation on the input, result or buffer numbered `which`.
  Value access(Op op, Type type, std::int64_t which, Value a = Value::none, Value b = Value::none,
               Value c = Value::none) {
    return add({op, type, {a, b, c}, which});
  }

  BufferId add_buffer(Buffer buffer);
  BufferId add_table(std::span<const std::int64_t> numbers);
  Value load(BufferId buffer, Value element);
  void store(BufferId buffer, Value element, Value value) {
    access(Op::store, Type::none, buffer, element, value, boolean(true));
  }

  /// Builds only the arm that a constant condition takes.
  Values branch(Value condition, const Arm& chosen, const Arm& otherwise);
  /// The first value carried says whether to go on.
  Values loop(Value first, Value end, const Values& initial, const LoopBody& iteration);
  Values steps(const Values& initial, const LoopBody& iteration);

  /// Builds a region that does not run where it stands, to be copied by a `Rewriter`, and gives it as the
  /// body of a copy of the function. With `hoists`, pure nodes that need none of its `placeholder`s are left
  /// outside it.
  Function capture(bool hoists, const Arm& build);
  Value placeholder(Type type) { return create({Op::parameter, type}, open_.size() - 1); }

  [[nodiscard]] Position position() const { return {open_.size() - 1, open_.back().serial}; }
  [[nodiscard]] bool is_open(Position position) const;
  /// The depth of the innermost region that defines one of `values`.
  [[nodiscard]] std::size_t depth_of(std::span<const Value> values) const;
  /// Builds in the open region at `depth`, ahead of the controls that are under construction inside it.
  void at_depth(std::size_t depth, const std::function<void()>& build);

  Origin origin;  ///< of the nodes that are made now

 private:
  struct OpenRegion {
    Region region;
    int serial = 0;
    bool is_loop = false;
  };
  struct Facts {
    Position position;
    IntRange range;
    Offset ceiling;  ///< an int is at most this, if it has a base
    bool is_fixed = false;
  };

  Value create(const Node& node, std::size_t depth);
  std::optional<Value> fold(const Node& node);
  std::optional<Value> fold_identity(const Node& node);
  [[nodiscard]] IntRange range_of(const Node& node) const;
  [[nodiscard]] Offset ceiling_of(const Node& node) const;
  /// Whether `a + gap <= b` follows from the ceilings.
  [[nodiscard]] bool is_below(Value a, std::int64_t gap, Value b) const;
  [[nodiscard]] bool is_fixed(const Node& node) const;
  Region build_region(bool is_loop, const Arm& build);
  Values repeat(Node node, const Values& initial, const LoopBody& iteration);
  void append(Node node, Control control);

  Function function_;
  ValueMap<Facts> facts_;
  std::vector<OpenRegion> open_;
  Numbering numbering_;
  std::size_t requests_ = 0;
  int regions_opened_ = 0;
  bool keeps_origins_;
};

}  // namespace kernelc::ir
