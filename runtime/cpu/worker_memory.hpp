#pragma once

#include <algorithm>
#include <memory>

#include "module/abi.hpp"
#include "module/mode.hpp"
#include "runtime/array.hpp"
#include "support/free_memory.hpp"

namespace kernelc {

/// One thread's own memory for the module, aligned and zeroed.
class WorkerMemory {
 public:
  WorkerMemory(const abi::Module& module, const abi::Launch& launch)
      : bytes_(allocate(bytes_for(module, launch))), start_(bytes_.bytes().data()) {
    std::ranges::fill(bytes_.bytes(), std::byte{0});
    std::size_t space = bytes_.size();
    std::align(abi::worker_alignment, 1, start_, space);
  }

  [[nodiscard]] static std::int64_t bytes_for(const abi::Module& module, const abi::Launch& launch) {
    const bool has_batch = static_cast<Mode>(launch.mode) != Mode::persistent;
    return abi::worker_alignment + module.worker_bytes +
           (has_batch ? launch.claim / module.lanes * module.batch_bytes : 0);
  }

  [[nodiscard]] void* get() const { return start_; }

 private:
  static Array allocate(std::int64_t bytes) {
    require_memory(static_cast<double>(bytes), "the working arrays of one thread",
                   "each lane has its own copy of a `var` or a state, while all share an `array`");
    return {DType::u8, {bytes}};
  }

  Array bytes_;
  void* start_;
};

}  // namespace kernelc
