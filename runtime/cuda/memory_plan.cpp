#include "runtime/cuda/memory_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "module/device_abi.hpp"
#include "runtime/cuda/driver.hpp"

namespace kernelc::cuda {
namespace {

std::int64_t parts_needed(std::int64_t total, std::int64_t part) { return (total + part - 1) / part; }

MemoryPlan lay_out(const MemoryNeeds& needs, std::int64_t rows) {
  constexpr std::size_t alignment = 256;
  MemoryPlan plan{.chunk_rows = rows,
                  .blocks = std::min(needs.most_blocks, parts_needed(rows, abi::block_threads))};
  const std::int64_t threads = plan.blocks * abi::block_threads;
  plan.slots =
      needs.mode == Mode::persistent ? threads : parts_needed(rows, abi::warp_threads) * abi::warp_threads;
  const auto reserve = [&](std::size_t bytes) {
    const std::size_t offset = plan.bytes;
    plan.bytes += (bytes + alignment - 1) / alignment * alignment;
    return offset;
  };

  plan.job = reserve(sizeof(abi::Job));
  plan.shared = reserve(sizeof(abi::Shared));
  plan.counters = reserve(sizeof(abi::Counters));
  plan.carried = reserve(plan.slots * needs.code.carried_bytes);
  plan.scratch = reserve(threads * needs.code.scratch_bytes);
  if (needs.lists_rows) plan.listed_rows = reserve(rows * sizeof(abi::Count));
  if (needs.mode == Mode::compacted || needs.mode == Mode::reordered) {
    plan.maps = {reserve(plan.slots * sizeof(unsigned)), reserve(plan.slots * sizeof(unsigned))};
  }
  const RowLayout& layout = needs.layout;
  const auto reserve_for = [&](const RowLayout::Column& column) {
    return reserve(column.room(needs.first, needs.first + needs.samples, rows));
  };
  for (int set = 0; set < (rows < needs.samples ? 2 : 1); ++set) {
    MemoryPlan::Buffers buffers{reserve(layout.inputs.size() * sizeof(abi::Input)),
                                reserve(layout.results.size() * sizeof(void*))};
    for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
      const bool is_placed = set > 0 && layout.inputs[i].shared > 0;
      buffers.inputs.push_back(is_placed ? plan.buffers[0].inputs[i] : reserve_for(layout.inputs[i]));
    }
    for (const RowLayout::Column& result : layout.results) buffers.results.push_back(reserve_for(result));
    plan.buffers.push_back(std::move(buffers));
  }
  return plan;
}

}  // namespace

MemoryPlan plan_memory(const MemoryNeeds& needs, std::size_t available) {
  // Chunks are kept equal, so that the last is not too small to fill the GPU.
  for (std::int64_t chunks = parts_needed(needs.samples, needs.most_rows);; chunks += chunks / 8 + 1) {
    MemoryPlan plan = lay_out(needs, parts_needed(needs.samples, chunks));
    if (plan.bytes <= available) return plan;
    if (plan.chunk_rows == 1) {
      throw OutOfDeviceMemory(
          fmt::format("the GPU is out of memory: this model needs at least {} bytes, and {} can be had",
                      plan.bytes, available));
    }
  }
}

}  // namespace kernelc::cuda
