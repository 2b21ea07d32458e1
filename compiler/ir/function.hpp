#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/op.hpp"
#include "dsl/source.hpp"

/// The program for one sample: scalar SSA values in structured regions, with buffers for large arrays.
namespace kernelc::ir {

/// A node's position in its function. Operands come before their users.
enum class Value : std::uint32_t { none = 0xFFFFFFFF };
using Values = std::vector<Value>;
using BufferId = std::int64_t;

/// A value of any type. A bool is 0 or 1, and an f32 is held as the f64 that equals it.
struct Scalar {
  std::int64_t bits = 0;

  static Scalar of(double real) { return {std::bit_cast<std::int64_t>(real)}; }
  [[nodiscard]] double real() const { return std::bit_cast<double>(bits); }
};

struct Node {
  Op op = Op::constant;
  Type type = Type::none;
  std::array<Value, 3> slots = {Value::none, Value::none, Value::none};
  std::int64_t immediate = 0;

  [[nodiscard]] std::span<const Value> operands() const {
    std::size_t count = 0;
    while (count < slots.size() && slots.at(count) != Value::none) ++count;
    return {slots.data(), count};
  }
  [[nodiscard]] Value operator[](std::size_t operand) const { return slots.at(operand); }
  bool operator==(const Node&) const = default;
};

/// Nodes in the order that they run. Constants, parameters and results stand in no region.
struct Region {
  Values nodes;
  Values yields;
};

/// A branch runs `body` or `otherwise`, and its results are what that yields.
///
/// A loop carries values: `parameters` start as `initial`, and each iteration's yields replace them. It runs
/// while the first of them is true and `index` is below its end. Its results are the last values carried.
struct Control {
  Region body;
  Region otherwise;
  Value index = Value::none;
  Values initial;
  Values parameters;
  Values results;

  [[nodiscard]] bool is_invariant(std::size_t carried) const {
    return body.yields[carried] == parameters[carried] || body.yields[carried] == initial[carried];
  }
};

/// An array of one sample's own, written before it is read; or, with `contents`, a table of constants.
struct Buffer {
  Type type = Type::f64;
  std::int64_t size = 0;
  std::vector<Scalar> contents;
  std::size_t tag = 0;  ///< by which a replay knows it again after the passes
  /// If set, it has `size` elements for each row of the named size of this number.
  std::optional<std::size_t> rows;
  /// What one store has written is read only if the sample ran that store, so an idle lane may write too.
  bool is_tape = false;
};

/// What the user called a value, and where.
struct Label {
  std::string name;
  std::optional<dsl::Span> span;
};

/// The operation in the source that a node is part of.
struct Origin {
  enum class Part : std::uint8_t { value, derivative, fault };

  std::optional<std::size_t> site;  ///< unset for a solver's own work
  Values operands;                  ///< of that operation; `Value::none` for one that has been dropped
  Part part = Part::value;
};

/// Something for each value of a function.
template <class T>
class ValueMap {
 public:
  ValueMap() = default;
  ValueMap(std::size_t size, const T& initial) : items_(size, initial) {}

  decltype(auto) operator[](Value value) { return items_[static_cast<std::size_t>(value)]; }
  decltype(auto) operator[](Value value) const { return items_[static_cast<std::size_t>(value)]; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  Value push_back(T item) {
    items_.push_back(std::move(item));
    return static_cast<Value>(items_.size() - 1);
  }
  bool operator==(const ValueMap&) const = default;

 private:
  std::vector<T> items_;
};

/// The body has one `steps` loop. What comes before it is a sample's start, and what comes after, its finish.
/// A branch of the body on a `task` is no part of a sample, and reads nothing outside it but pure nodes.
struct Function {
  ValueMap<Node> nodes;
  ValueMap<Label> labels;
  ValueMap<Origin> origins;  ///< empty, except for a replay
  std::vector<Control> controls;
  std::vector<Buffer> buffers;
  Region body;

  [[nodiscard]] const Node& operator[](Value value) const { return nodes[value]; }
  [[nodiscard]] const Control& control(Value value) const { return controls[nodes[value].immediate]; }
  [[nodiscard]] std::optional<Scalar> constant(Value value) const {
    return nodes[value].op == Op::constant ? std::optional(Scalar{nodes[value].immediate}) : std::nullopt;
  }
  template <class T>
  [[nodiscard]] ValueMap<T> map(const T& initial) const {
    return {nodes.size(), initial};
  }

  /// Visits the nodes of a region in order, each control before those inside it.
  template <class Visit>
  void walk(const Region& region, const Visit& visit) const {
    for (const Value value : region.nodes) {
      visit(value);
      if (!is_control(nodes[value].op)) continue;
      walk(control(value).body, visit);
      walk(control(value).otherwise, visit);
    }
  }

  /// Visits the values that a node reads itself: its operands, and for a control what it starts from and
  /// yields.
  template <class Visit>
  void each_read(Value value, const Visit& visit) const {
    for (const Value operand : nodes[value].operands()) visit(operand);
    if (!is_control(nodes[value].op)) return;
    const Control& parts = control(value);
    for (const Values* values : {&parts.initial, &parts.body.yields, &parts.otherwise.yields}) {
      for (const Value read : *values) visit(read);
    }
  }

  /// Likewise, and what all the nodes inside it read.
  template <class Visit>
  void each_read_within(Value value, const Visit& visit) const {
    each_read(value, visit);
    if (!is_control(nodes[value].op)) return;
    for (const Region* region : {&control(value).body, &control(value).otherwise})
      walk(*region, [&](Value inner) { each_read(inner, visit); });
  }

  /// A control's results, or the value of any other node.
  [[nodiscard]] Values defined_by(Value value) const {
    return is_control(nodes[value].op) ? control(value).results : Values{value};
  }
};

}  // namespace kernelc::ir
