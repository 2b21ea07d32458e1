#pragma once

#include <functional>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// One way that a value comes to depend on another. Buffers take part through their stores and loads.
struct Edge {
  enum class Kind {
    operand,  ///< `from` is its operand number `position`
    copy,     ///< it takes the value of `from`, through a yield or a buffer
    control,  ///< `from` decides whether, or how often, it happens
  };

  Value from;
  Kind kind;
  int position = 0;
};

/// The dependence graph of a function, on which the analyses are reachability problems.
class Dataflow {
 public:
  explicit Dataflow(const Function& function);

  /// The function's values, and after them one for each buffer, which its stores flow into and its loads out
  /// of.
  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  [[nodiscard]] const std::vector<Edge>& inputs_of(Value value) const { return inputs_[value]; }

  /// The sources and all that depends on them, short of going through a `barrier`.
  [[nodiscard]] ValueMap<bool> dependents(const std::function<bool(Value)>& is_source,
                                          const std::function<bool(Value)>& is_barrier = nullptr) const;

  /// Likewise, through reals that change smoothly with the sources.
  [[nodiscard]] ValueMap<bool> smooth_dependents(const std::function<bool(Value)>& is_source) const;
  /// The targets, and all that they depend on without leaving `within`.
  [[nodiscard]] ValueMap<bool> sources_of(Values targets, const ValueMap<bool>& within) const;
  [[nodiscard]] Value value_of(BufferId buffer) const {
    return static_cast<Value>(function_.nodes.size() + buffer);
  }

  /// For each value, how many uses of it matter to a result; 0 means that it is dead.
  [[nodiscard]] ValueMap<int> count_uses() const;

 private:
  void connect(const Region& region);
  void connect_control(Value value);
  void link(Value from, Value to, Edge::Kind kind, int position = 0);

  const Function& function_;
  Values enclosing_;
  ValueMap<std::vector<Edge>> inputs_;
};

}  // namespace kernelc::ir
