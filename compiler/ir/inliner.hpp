#pragma once

#include <functional>
#include <map>
#include <set>

#include "compiler/ir/rewriter.hpp"

namespace kernelc::ir {

/// What the inputs and the results of an inlined function stand for, by their positions.
struct Linkage {
  /// Inputs that are given, and lie in these buffers. The rest stay inputs.
  std::map<std::int64_t, BufferId> inputs;
  std::set<std::int64_t> absent_inputs;
  /// Results that go to buffers, or to other positions. The rest are dropped.
  std::map<std::int64_t, BufferId> stored_results;
  std::map<std::int64_t, std::int64_t> results;
  /// One copy should have the tasks and the demands.
  bool is_principal = false;
  Value seed = Value::none;  ///< in place of the run's
  /// Hears of each call of a `dsl::Maths` function, once it is copied.
  std::function<void(const Node& call, Value result)> see_maths;
};

/// Makes one sample's program a part of another, with its `steps` as an ordinary loop.
class Inliner : private Rewriter {
 public:
  Inliner(const Function& function, Builder& into, Linkage linkage);

  /// Copies what does not depend on the buffers of the inputs, so that a loop need not repeat it.
  void copy_invariants();
  /// Copies all but that. It may be called again, with another linkage that changes only those inputs.
  void copy() { copy(linkage_); }
  void copy(const Linkage& linkage);

 private:
  Value rewrite(Value old, const Node& node) override;
  Values rewrite_loop(Value old) override;

  /// What depends on the linked inputs.
  struct Dependents {
    ValueMap<bool> nodes;  ///< of the body's own
    std::vector<bool> buffers;
  };
  [[nodiscard]] Dependents find_dependents() const;

  Linkage linkage_;
  const Linkage* in_force_ = &linkage_;
  ValueMap<bool> is_copied_;
  std::vector<bool> is_dependent_buffer_;
};

}  // namespace kernelc::ir
