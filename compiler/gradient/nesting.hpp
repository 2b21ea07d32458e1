#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::gradient {

/// Where each value is defined, and each buffer touched, in the order of the text.
class Nesting {
 public:
  /// From the first place up to the last.
  struct Span {
    int first = 0;
    int last = -1;

    [[nodiscard]] bool holds(int place) const { return first <= place && place <= last; }
    [[nodiscard]] bool holds(Span other) const { return first <= other.first && other.last <= last; }
  };

  explicit Nesting(const ir::Function& function);

  [[nodiscard]] int place(ir::Value value) const { return place_[value]; }
  /// All that a control's regions define, with its parameters but not its results.
  [[nodiscard]] Span inside(ir::Value control) const { return {place_[control] + 1, last_[control]}; }
  /// Of nodes that follow one another.
  [[nodiscard]] Span span_of(const ir::Region& region) const;
  /// `Value::none` in the function's own body.
  [[nodiscard]] ir::Value around(ir::Value node) const { return around_[node]; }

  [[nodiscard]] Span accesses(ir::BufferId buffer) const { return accesses_[buffer]; }
  [[nodiscard]] ir::Value first_access(ir::BufferId buffer) const { return first_access_[buffer]; }
  [[nodiscard]] bool is_stored_in(ir::BufferId buffer, Span span) const;

 private:
  void number(const ir::Region& region, ir::Value around);

  const ir::Function& function_;
  int next_ = 0;
  ir::ValueMap<int> place_;
  ir::ValueMap<int> last_;
  ir::ValueMap<ir::Value> around_;
  std::vector<Span> accesses_;
  ir::Values first_access_;
  std::vector<std::vector<int>> stores_;
};

}  // namespace kernelc::gradient
