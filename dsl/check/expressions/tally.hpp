#pragma once

#include <algorithm>

#include "dsl/check/override.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// Adds up the `Uses` of the values and loops that are checked, for the function or the loop around them.
class Tally {
 public:
  void add(const Expr& value) { uses_.include(value.uses); }
  void add_turns(std::int64_t turns) { uses_.turns = std::max(uses_.turns, turns); }
  void add_open_loop() { uses_.open_loop = true; }
  [[nodiscard]] const Uses& total() const { return uses_; }

  /// Each starts from nothing, and what is added until its result goes is then dropped.
  Override<Uses> count_apart() { return {uses_, {}}; }
  Override<std::int64_t> count_turns_apart() { return {uses_.turns, 1}; }

 private:
  Uses uses_;
};

}  // namespace kernelc::dsl
