#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/stand_in/shim_abi.hpp"

namespace kernelc::stand_in {

struct Kernel {
  std::string name;
  const KernelEntry* entry;
  Link* link;
};

/// Loads a cubin's source as code for this CPU, if the pretended GPU and driver would load the cubin. Each
/// kernel keeps the code loaded.
[[nodiscard]] std::vector<std::shared_ptr<Kernel>> load_kernels(const void* image);

}  // namespace kernelc::stand_in
