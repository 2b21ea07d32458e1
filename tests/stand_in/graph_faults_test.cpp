// Faults planted in a graph with a WHILE node, each one change away from the sound graph.

#include <doctest/doctest.h>

#include "tests/stand_in/client.hpp"
#include "tests/support/scoped_variable.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* graph_source = R"(
extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);
KERNEL advance(unsigned* turns) { ++*turns; }
KERNEL decide(unsigned long long handle, const unsigned* turns, unsigned long long period) {
  cudaGraphSetConditional(handle, *turns % period != 0);
}
)";

struct Loop : Client {
  Loop() : Client(graph_source) {}

  void build() {
    CU(cuGraphCreate, 10000, &graph, 0);
    CU(cuGraphConditionalHandleCreate, 12030, &handle, graph, context, 1, handle_flags);
    parameters.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    parameters.conditional = {handle, CU_GRAPH_COND_TYPE_WHILE, 1, nullptr, context};
    CUgraphNode node = nullptr;
    CU(cuGraphAddNode, 12030, &node, graph, nullptr, nullptr, 0, &parameters);
    CUgraph body = parameters.conditional.phGraph_out[0];
    std::vector<CUgraphNode> before_deciding = {add_kernel(body, {}, "advance", {}, {turns})};
    if (!has_edge) before_deciding.clear();
    add_kernel(body, before_deciding, "decide", {1, deciders}, {handle, turns, period});
    instantiate();
  }

  void instantiate() { CU(cuGraphInstantiateWithFlags, 11040, &instantiation, graph, 0); }

  unsigned run() {
    if (instantiation == nullptr) build();
    CU(cuGraphLaunch, 10000, instantiation, stream);
    return download(turns, 1)[0];
  }

  unsigned handle_flags = CU_GRAPH_COND_ASSIGN_DEFAULT;
  bool has_edge = true;
  unsigned deciders = 1;
  unsigned long long period = 10;
  CUgraphNodeParams parameters = {};

  CUdeviceptr turns = zeros(1);
  CUgraph graph = nullptr;
  CUgraphConditionalHandle handle = 0;
  CUgraphExec instantiation = nullptr;
};

TEST_CASE_FIXTURE(Loop, "a sound WHILE starts afresh at each launch, and outlives its graph") {
  const long long graph_launches = stand_in_count("graph_launches");
  const long long kernel_launches = stand_in_count("kernel_launches");
  CHECK(run() == 10);
  CU(cuGraphDestroy, 10000, graph);
  CHECK(run() == 20);
  CHECK(stand_in_count("graph_launches") == graph_launches + 2);
  CHECK(stand_in_count("kernel_launches") == kernel_launches);
}

TEST_CASE_FIXTURE(Loop, "an endless WHILE is stopped") {
  period = 1ULL << 40;
  CHECK_CAUGHT(run(), "a WHILE has not ended");
}

TEST_CASE_FIXTURE(Loop, "a WHILE needs its default flag") {
  handle_flags = 0;
  CHECK_CAUGHT(run(), "CU_GRAPH_COND_ASSIGN_DEFAULT");
}

TEST_CASE_FIXTURE(Loop, "a missing edge is a race") {
  has_edge = false;
  CHECK_CAUGHT(run(), "no stream, event or graph edge puts first");
}

TEST_CASE_FIXTURE(Loop, "two threads may not decide") {
  deciders = 2;
  CHECK_CAUGHT(run(), "only one thread may set a condition");
}

TEST_CASE_FIXTURE(Loop, "a node's parameters start as zeros") {
  parameters.reserved2 = 1;
  CHECK_CAUGHT(build(), "must be zero");
}

TEST_CASE_FIXTURE(Loop, "a condition cannot be set from outside its graph") {
  build();
  launch("decide", {}, {handle, turns, period});
  CHECK_CAUGHT(synchronize(), "is not a condition of a graph");
}

TEST_CASE_FIXTURE(Loop, "instantiation is once at a time, and with every handle used") {
  build();
  CHECK_CAUGHT(instantiate(), "one instantiation at a time");
  CU(cuGraphExecDestroy, 10000, instantiation);
  CHECK_NOTHROW(instantiate());
  CU(cuGraphExecDestroy, 10000, instantiation);
  CU(cuGraphConditionalHandleCreate, 12030, &handle, graph, context, 1, handle_flags);
  CHECK_CAUGHT(instantiate(), "has no node");
}

TEST_CASE_FIXTURE(Loop, "a module that sets conditions does not load before CUDA 12.4") {
  const ScopedVariable version("KERNELC_STAND_IN_DRIVER_VERSION", "12030");
  CUmodule module = nullptr;
  CHECK_CAUGHT(CU(cuModuleLoadData, 2000, &module, compile_to_cubin(graph_source).data()), "CUDA 12.4");
  CHECK_NOTHROW(CU(cuModuleLoadData, 2000, &module, compile_to_cubin("KERNEL idle() {}").data()));
}

}  // namespace
}  // namespace kernelc::testing
