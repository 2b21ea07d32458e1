#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "tests/stand_in/device.hpp"
#include "tests/stand_in/module.hpp"

namespace kernelc::stand_in {

struct Condition {
  std::optional<unsigned> value;
  History history;
};

/// Those of a running graph, by handle.
using Conditions = std::map<unsigned long long, Condition>;

/// A kernel, with its shape and a copy of its arguments.
class Grid {
 public:
  Grid(const std::shared_ptr<Kernel>& kernel, const CUDA_KERNEL_NODE_PARAMS& launch);

  /// Runs the blocks one after another, and the threads of each by turns, all in shuffled order.
  void run(Device& device, const Unordered& unordered, Conditions& conditions) const;

 private:
  std::weak_ptr<Kernel> kernel_;
  unsigned blocks_;
  unsigned threads_;
  std::vector<std::vector<char>> arguments_;
};

}  // namespace kernelc::stand_in
