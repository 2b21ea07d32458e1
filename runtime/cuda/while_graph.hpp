#pragma once

#include <optional>
#include <span>

#include "runtime/cuda/resources.hpp"

namespace kernelc::cuda {

/// A CUDA graph that repeats some kernels on the device, with no word from the host, until they clear a flag.
class WhileGraph {
 public:
  /// Each kernel of `body` takes `job`. `set_condition` passes the flag at `go_on` to the graph.
  WhileGraph(const Gpu& gpu, std::span<const KernelCall> body, Address job, FunctionHandle set_condition,
             Address go_on);

  /// The body runs at least once.
  void launch(const Stream& stream) const { driver_.launch_graph(executable_->get(), stream.get()); }

 private:
  const Driver& driver_;
  Owned<GraphHandle, &Driver::destroy_graph> graph_;
  std::optional<Owned<ExecutableHandle, &Driver::destroy_executable>> executable_;
};

}  // namespace kernelc::cuda
