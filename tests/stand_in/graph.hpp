#pragma once

#include <memory>
#include <set>
#include <span>
#include <variant>
#include <vector>

#include "tests/stand_in/grid.hpp"

namespace kernelc::stand_in {

/// Kernels and WHILE loops, and the edges between them.
class Graph {
 public:
  using Dependencies = std::span<const CUgraphNode>;

  /// `start` is the condition's value at each launch, if it has one.
  [[nodiscard]] CUgraphConditionalHandle add_condition(std::optional<unsigned> start);
  CUgraphNode add_kernel(Dependencies dependencies, Grid grid);
  CUgraphNode add_loop(Dependencies dependencies, CUgraphConditionalHandle handle,
                       std::shared_ptr<Graph> body);

  [[nodiscard]] bool has_conditions() const { return !conditions_.empty(); }
  /// A copy that later changes do not reach.
  [[nodiscard]] Graph instantiate() const;
  /// Runs the nodes in a shuffled order that the edges allow.
  void run(Device& device, const Unordered& unordered, Conditions& conditions) const;

 private:
  struct Loop {
    CUgraphConditionalHandle handle;
    std::shared_ptr<Graph> body;

    void run(Device& device, const Unordered& unordered, Conditions& conditions) const;
  };

  struct Node {
    std::shared_ptr<char> identity;  ///< its address is the node's handle
    std::set<std::size_t> ancestors;
    std::variant<Grid, Loop> work;
  };

  CUgraphNode add(Dependencies dependencies, std::variant<Grid, Loop> work);

  std::vector<Node> nodes_;
  Conditions conditions_;
  std::set<CUgraphConditionalHandle> unused_handles_;
};

}  // namespace kernelc::stand_in
