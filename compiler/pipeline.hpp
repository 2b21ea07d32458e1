#pragma once

#include <functional>
#include <string_view>

#include "compiler/ir/function.hpp"
#include "module/isa.hpp"

namespace kernelc {

using PassObserver = std::function<void(std::string_view pass, const ir::Function& result)>;

/// Runs the passes that make a sample's function ready to print as code for the lanes of `isa`.
[[nodiscard]] ir::Function optimise_for_cpu(ir::Function function, Isa isa,
                                            const PassObserver& observe = nullptr);

/// Likewise for a GPU, where a thread is a sample.
[[nodiscard]] ir::Function optimise_for_gpu(ir::Function function, const PassObserver& observe = nullptr);

}  // namespace kernelc
