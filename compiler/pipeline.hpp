#pragma once

#include <functional>
#include <string_view>

#include "compiler/ir/function.hpp"
#include "module/isa.hpp"

namespace kernelc {

using PassObserver = std::function<void(std::string_view pass, const ir::Function& result)>;

/// Shows the result of a pass, and verifies it if $KERNELC_VERIFY_IR is set, as it is in the tests.
void finish_pass(std::string_view name, const ir::Function& result, const PassObserver& observe);

/// Replaces the derivatives of a function as lowered, which is shown to `observe` first, as `lower`.
[[nodiscard]] ir::Function resolve_derivatives(ir::Function function, const PassObserver& observe = nullptr);

/// Runs the passes that make a sample's function ready to print as code for the lanes of `isa`.
[[nodiscard]] ir::Function optimise_for_cpu(ir::Function function, Isa isa,
                                            const PassObserver& observe = nullptr);

/// Its three parts. Only the first changes any bit of a result.
[[nodiscard]] ir::Function settle_rounding_for_cpu(ir::Function function, Isa isa,
                                                   const PassObserver& observe = nullptr);
[[nodiscard]] ir::Function drop_copies(ir::Function function, const PassObserver& observe = nullptr);
[[nodiscard]] ir::Function spread_over_lanes(ir::Function function, const PassObserver& observe = nullptr);
/// In place of the last, for code that runs one sample at a time. It too changes no bit.
[[nodiscard]] ir::Function spread_over_iterations(ir::Function function, int lanes,
                                                  const PassObserver& observe = nullptr);

/// The passes for a GPU, where a thread is a sample.
[[nodiscard]] ir::Function optimise_for_gpu(ir::Function function, const PassObserver& observe = nullptr);

}  // namespace kernelc
