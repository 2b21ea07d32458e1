#pragma once

#include <cstdint>
#include <vector>

#include "module/device_code.hpp"
#include "module/mode.hpp"
#include "runtime/row_layout.hpp"

namespace kernelc::cuda {

/// How a run is cut into chunks, and where everything lies in its one allocation of device memory.
struct MemoryPlan {
  /// The inputs and results of one chunk.
  struct Buffers {
    std::size_t input_table;
    std::size_t result_table;
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> results;
  };

  std::int64_t chunk_rows = 0;
  std::int64_t blocks = 0;
  std::int64_t slots = 0;
  std::size_t bytes = 0;

  // Offsets.
  std::size_t job = 0;
  std::size_t shared = 0;
  std::size_t counters = 0;
  std::size_t carried = 0;
  std::size_t scratch = 0;
  std::size_t listed_rows = 0;
  std::vector<std::size_t> maps;
  /// Two if there are several chunks, so that one set is copied while the other is in use.
  std::vector<Buffers> buffers;
};

struct MemoryNeeds {
  const RowLayout& layout;
  const DeviceCode& code;
  Mode mode;
  std::int64_t samples;
  std::int64_t most_rows;    ///< in a chunk
  std::int64_t most_blocks;  ///< that the GPU holds at once
  bool lists_rows = false;
  std::int64_t first = 0;  ///< of the samples
};

/// The largest chunks that fit. Throws `OutOfDeviceMemory` if one sample does not.
[[nodiscard]] MemoryPlan plan_memory(const MemoryNeeds& needs, std::size_t available);

}  // namespace kernelc::cuda
