#include "compiler/solve/problem/surfaces.hpp"

#include <unordered_set>

namespace kernelc::solve {
namespace {

using ir::Value;
using ir::Values;

template <class T>
bool overlap(const std::set<T>& a, const std::set<T>& b) {
  return std::ranges::any_of(a, [&](const T& item) { return b.contains(item); });
}

/// Finds what each switch reads and what it changes, in time that follows the size of those.
class SwitchTracer {
 public:
  struct Reach {
    std::set<std::int64_t> affected_elements;
    std::set<std::size_t> switches;
    std::set<std::size_t> nested;
    std::size_t size = 0;  ///< in nodes
  };

  SwitchTracer(const lower::Routine& equations, const Switches& switches)
      : equations_(equations),
        flow_(equations.function()),
        feels_state_(followers_of(1)),
        users_(flow_.size(), {}),
        nodes_(switches.nodes()) {
    for (const auto& [which, node] : nodes_) numbers_[node] = which;
    for (std::size_t i = 0; i < flow_.size(); ++i) {
      for (const ir::Edge& edge : flow_.inputs_of(static_cast<Value>(i)))
        users_[edge.from].push_back(static_cast<Value>(i));
    }
  }

  [[nodiscard]] const std::map<std::size_t, Value>& nodes() const { return nodes_; }

  [[nodiscard]] ir::ValueMap<bool> followers_of(std::size_t argument) const {
    return flow_.smooth_dependents([&](Value value) { return equations_.reads_argument(value, argument); });
  }

  [[nodiscard]] std::set<std::int64_t> elements_read_by(std::size_t which) const {
    const Value argument = equations_.function()[nodes_.at(which)][1];
    if (!feels_state_[argument]) return {};
    return elements_among(equations_.argument(1),
                          closure({argument},
                                  [&](Value value, Values& pending) {
                                    for (const ir::Edge& edge : flow_.inputs_of(value)) {
                                      if (feels_state_[edge.from]) pending.push_back(edge.from);
                                    }
                                  }),
                          true);
  }

  /// Whether it only picks one of the two values that it compares, as `if x > 0 then x else 0` does.
  [[nodiscard]] bool only_bends(std::size_t which) const {
    const ir::Function& function = equations_.function();
    const ir::Node& test = function[function[nodes_.at(which)][0]];
    const auto picks = [&](Value user) {
      const ir::Node& node = function[user];
      return node.op == ir::Op::select &&
             std::minmax(node.slots[1], node.slots[2]) == std::minmax(test.slots[0], test.slots[1]);
    };
    return std::ranges::all_of(users_[nodes_.at(which)], [&](Value user) {
      return function[user].op != ir::Op::outcome || std::ranges::all_of(users_[user], picks);
    });
  }

  [[nodiscard]] Reach reach_of(const std::set<std::size_t>& switches) const {
    Values starts;
    for (const std::size_t which : switches)
      std::ranges::copy(users_[nodes_.at(which)], std::back_inserter(starts));
    const std::unordered_set<Value> reached = closure(starts, [&](Value value, Values& pending) {
      pending.insert(pending.end(), users_[value].begin(), users_[value].end());
    });
    const lower::Tensor& slope = equations_.result(0);
    const bool reaches_buffer = slope.stored && reached.contains(flow_.value_of(slope.stored->buffer));
    Reach reach{elements_among(slope, reached, reaches_buffer), {}, {}, reached.size()};
    const ir::Function& function = equations_.function();
    for (const Value value : reached) {
      if (static_cast<std::size_t>(value) >= function.nodes.size() || !is_control(function[value].op))
        continue;
      function.walk({{value}}, [&](Value inner) {
        if (function[inner].op == ir::Op::discontinuity && numbers_.contains(inner))
          reach.nested.insert(numbers_.at(inner));
      });
    }
    for (const auto& [which, node] : nodes_) {
      if (reached.contains(node)) reach.switches.insert(which);
    }
    return reach;
  }

 private:
  static std::unordered_set<Value> closure(Values pending,
                                           const std::function<void(Value, Values&)>& follow) {
    std::unordered_set<Value> reached;
    while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      if (reached.insert(value).second) follow(value, pending);
    }
    return reached;
  }

  static std::set<std::int64_t> elements_among(const lower::Tensor& vector,
                                               const std::unordered_set<Value>& values, bool has_buffer) {
    std::set<std::int64_t> elements;
    if (vector.stored && has_buffer) elements.insert(SurfaceFamily::whole_state);
    for (std::int64_t i = 0; i < std::ssize(vector.elements); ++i) {
      if (values.contains(vector.elements[i])) elements.insert(i);
    }
    return elements;
  }

  const lower::Routine& equations_;
  ir::Dataflow flow_;
  ir::ValueMap<bool> feels_state_;
  ir::ValueMap<Values> users_;
  std::map<std::size_t, Value> nodes_;
  std::map<Value, std::size_t> numbers_;
};

// `a < b` and `b < a` have one surface, and no more can meet than there are elements to read.
std::size_t most_surfaces(const SurfaceFamily& family, const ir::Function& function, const Switches& switches,
                          const SwitchTracer& tracer) {
  std::set<std::pair<Value, Value>> distinct;
  for (const std::size_t event_function : family.functions) {
    const Value argument = function[tracer.nodes().at(switches.switch_of(event_function))][1];
    const ir::Node& node = function[argument];
    distinct.emplace(node.op == ir::Op::subtract ? std::min(node[0], node[1]) : argument,
                     node.op == ir::Op::subtract ? std::max(node[0], node[1]) : argument);
  }
  return family.read_elements.contains(SurfaceFamily::whole_state)
             ? distinct.size()
             : std::min(distinct.size(), family.read_elements.size());
}

SurfaceFamily merged(const std::vector<SurfaceFamily>& families) {
  SurfaceFamily all;
  for (const SurfaceFamily& family : families) {
    all.functions.insert(family.functions.begin(), family.functions.end());
    all.members.insert(family.members.begin(), family.members.end());
    all.dependents.insert(family.dependents.begin(), family.dependents.end());
    all.nested.insert(family.nested.begin(), family.nested.end());
    all.read_elements.insert(family.read_elements.begin(), family.read_elements.end());
    all.affected_elements.insert(family.affected_elements.begin(), family.affected_elements.end());
    all.reads_time |= family.reads_time;
    all.capacity += family.capacity;
  }
  return all;
}

}  // namespace

bool SurfaceFamily::feels(const SurfaceFamily& other) const {
  return overlap(read_elements, other.affected_elements);
}

std::vector<SurfaceFamily> find_surfaces(const lower::Routine& equations, const Switches& switches,
                                         const lower::Discontinuities& marks) {
  if (!switches.has_one_of_state()) return {};
  const SwitchTracer tracer(equations, switches);
  const ir::ValueMap<bool> feels_time = tracer.followers_of(0);
  std::map<std::size_t, std::set<std::int64_t>> reads;
  std::map<std::set<std::int64_t>, SurfaceFamily> by_elements;
  for (const auto& [which, node] : tracer.nodes()) {
    const std::set<std::int64_t>& elements = reads[which] = tracer.elements_read_by(which);
    if (!marks.jumps.contains(node) || tracer.only_bends(which) ||
        !overlap(elements, tracer.reach_of({which}).affected_elements))
      continue;
    by_elements[elements].reads_time |= feels_time[equations.function()[node][1]];
    for (std::size_t i = 0; i < switches.event_function_count(); ++i) {
      if (switches.switch_of(i) == which) by_elements[elements].functions.insert(i);
    }
  }

  // Each surface that can be slid on takes another copy of what its switches reach, at every stage. What
  // comes out of a buffer is shared with no other copy.
  std::size_t size = 0;
  equations.function().walk(equations.function().body, [&](Value) { ++size; });
  const auto cost_of_slot = [&](const SurfaceFamily& family) {
    return 4 * family.members.size() +
           (equations.result(0).stored ? size : tracer.reach_of(family.members).size);
  };
  std::vector<SurfaceFamily> families;
  std::size_t nodes_to_copy = 0;
  for (auto& [elements, family] : by_elements) {
    family.read_elements = elements;
    for (const auto& [which, own] : reads) {
      if (std::ranges::includes(own, elements)) family.members.insert(which);
    }
    const SwitchTracer::Reach reach = tracer.reach_of(family.members);
    family.affected_elements = reach.affected_elements;
    family.dependents = reach.switches;
    family.nested = reach.nested;
    family.capacity = most_surfaces(family, equations.function(), switches, tracer);
    nodes_to_copy += family.capacity * cost_of_slot(family);
    families.push_back(std::move(family));
  }

  constexpr std::size_t cheap = 2000;
  if (nodes_to_copy <= (equations.result(0).stored ? cheap : std::max(3 * size, cheap))) return families;
  SurfaceFamily all = merged(families);
  all.capacity = std::min(all.capacity, std::max<std::size_t>(cheap / cost_of_slot(all), 2));
  return {all};
}

}  // namespace kernelc::solve
