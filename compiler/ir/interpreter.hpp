#pragma once

#include "compiler/ir/evaluate.hpp"
#include "module/abi.hpp"
#include "module/description.hpp"

namespace kernelc::ir {

/// Runs a function one sample and one node at a time: the referee for the passes and the back ends.
/// Throws `std::logic_error` if a node reads what was never written or leaves an array.
void interpret(const Function& function, const Description& description, const abi::Launch& launch,
               MathsFamily family);

/// Likewise, in place of `abi::Module::prepare`.
void interpret_task(const Function& function, const Description& description, const abi::Launch& launch,
                    MathsFamily family, int task);

}  // namespace kernelc::ir
