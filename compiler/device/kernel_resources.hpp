#pragma once

#include <span>
#include <string>
#include <vector>

namespace kernelc::device {

/// What one thread of a kernel needs.
struct KernelResources {
  std::string name;
  int registers = 0;
  int stack_bytes = 0;  ///< with the functions that it calls
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

/// Reads what `ptxas -v` wrote into a compilation's log. Sorted by name.
[[nodiscard]] std::vector<KernelResources> kernel_resources(const std::string& log);

/// A line of comment for each kernel.
[[nodiscard]] std::string as_comments(std::span<const KernelResources> kernels);

}  // namespace kernelc::device
