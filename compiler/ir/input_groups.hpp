#pragma once

#include <map>
#include <set>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// Finds the nodes that depend on inputs alone, and groups them by the inputs that they read. A branch or a
/// loop is such a node if all that is in it depends on nothing else from outside.
class InputGroups {
 public:
  /// The inputs that a run may give for each sample; so not its arrays.
  using Inputs = std::set<std::int64_t>;

  /// A region runs only if `condition`, which depends on `inputs` alone, equals `holds`.
  struct Guard {
    Value condition;
    bool holds;
    Inputs inputs;
  };

  struct Group {
    Inputs inputs;
    std::vector<Guard> guards;
    Region region;  ///< it yields the values that are read outside it
  };

  /// The nodes of a region in another order: the groups, each after those that it reads, and then the rest.
  struct Stretch {
    std::vector<std::size_t> groups;
    Values rest;
  };

  /// A `demand` whose condition depends on `inputs` alone.
  struct Demand {
    Value node;
    Inputs inputs;
    std::vector<Guard> guards;
  };

  /// Dead nodes and tasks are left out.
  InputGroups(const Function& function, const ValueMap<int>& uses);

  std::vector<Group> groups;
  /// The body has two, since nothing moves across the steps. Inside a group's branch or loop, the groups are
  /// of fewer inputs.
  std::map<const Region*, std::vector<Stretch>> stretches;
  std::vector<Demand> demands;

 private:
  static constexpr std::size_t inside = -1;  ///< not yet placed, or a constant
  static constexpr std::size_t per_sample = -2;

  [[nodiscard]] std::optional<Inputs> inputs_read(Value node, bool is_outermost) const;
  [[nodiscard]] bool follows_from_arrays(Value value) const;
  [[nodiscard]] std::optional<Inputs> inputs_of(Value value) const;
  /// `around` is the group that the nodes are part of, or `per_sample`.
  Stretch place(std::span<const Value> nodes, const std::vector<Guard>& guards, std::size_t around,
                bool is_outermost);
  void place_inside(Value control, const std::vector<Guard>& guards, std::size_t around);
  void note_read(Value value, std::size_t reader);

  const Function& function_;
  const ValueMap<int>& uses_;
  ValueMap<std::size_t> group_of_;
  ValueMap<bool> is_yielded_;
};

}  // namespace kernelc::ir
