#include "tests/stand_in/graph.hpp"

#include <algorithm>

namespace kernelc::stand_in {
namespace {

constexpr int most_turns = 100'000;

}  // namespace

CUgraphConditionalHandle Graph::add_condition(std::optional<unsigned> start) {
  // Wider than 32 bits, so that a handle that is cut short is not found.
  static CUgraphConditionalHandle last_handle = 0xC0DEULL << 32;
  conditions_[++last_handle].value = start;
  unused_handles_.insert(last_handle);
  return last_handle;
}

CUgraphNode Graph::add(Dependencies dependencies, std::variant<Grid, Loop> work) {
  const auto handle_of = [](const Node& node) { return reinterpret_cast<CUgraphNode>(node.identity.get()); };
  Node node = {std::make_shared<char>(), {}, std::move(work)};
  for (CUgraphNode dependency : dependencies) {
    const auto parent = std::ranges::find(nodes_, dependency, handle_of);
    require(parent != nodes_.end(), "a dependency is not a node of the same graph");
    require(std::ranges::count(dependencies, dependency) == 1, "a dependency is given twice");
    node.ancestors.insert(parent - nodes_.begin());
    node.ancestors.insert(parent->ancestors.begin(), parent->ancestors.end());
  }
  return handle_of(nodes_.emplace_back(std::move(node)));
}

CUgraphNode Graph::add_kernel(Dependencies dependencies, Grid grid) {
  return add(dependencies, std::move(grid));
}

CUgraphNode Graph::add_loop(Dependencies dependencies, CUgraphConditionalHandle handle,
                            std::shared_ptr<Graph> body) {
  require(unused_handles_.contains(handle),
          "a conditional node needs a handle of its own, from the same graph");
  CUgraphNode node = add(dependencies, Loop{handle, std::move(body)});
  unused_handles_.erase(handle);
  return node;
}

Graph Graph::instantiate() const {
  require(unused_handles_.empty(), "a conditional handle has no node");
  Graph copy = *this;
  for (Node& node : copy.nodes_) {
    if (auto* loop = std::get_if<Loop>(&node.work))
      loop->body = std::make_shared<Graph>(loop->body->instantiate());
  }
  return copy;
}

void Graph::Loop::run(Device& device, const Unordered& unordered, Conditions& conditions) const {
  Condition& condition = conditions.at(handle);
  for (int turn = 0;; ++turn) {
    if (!condition.value) {
      throw Fault(CUDA_ERROR_LAUNCH_FAILED,
                  "a WHILE's condition is undefined without CU_GRAPH_COND_ASSIGN_DEFAULT");
    }
    device.races.begin_operation(unordered);
    device.races.record(condition.history, Access::read);
    if (*condition.value == 0) return;
    if (turn == most_turns)
      throw Fault(CUDA_ERROR_LAUNCH_TIMEOUT, "a WHILE has not ended after {} turns", turn);
    body->run(device, unordered, conditions);
  }
}

void Graph::run(Device& device, const Unordered& unordered, Conditions& conditions) const {
  conditions.insert(conditions_.begin(), conditions_.end());
  std::map<std::size_t, StampRange> finished;
  const auto is_finished = [&](std::size_t node) { return finished.contains(node); };
  while (finished.size() < nodes_.size()) {
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (!is_finished(i) && std::ranges::all_of(nodes_[i].ancestors, is_finished)) ready.push_back(i);
    }
    const std::size_t next = device.shuffler.take(ready);
    Unordered beside = unordered;
    for (const auto& [other, stamps] : finished) {
      if (!nodes_[next].ancestors.contains(other)) beside.push_back(stamps);
    }
    const Stamp first = device.races.next_stamp();
    std::visit([&](const auto& work) { work.run(device, beside, conditions); }, nodes_[next].work);
    finished[next] = {first, device.races.next_stamp()};
  }
}

}  // namespace kernelc::stand_in
