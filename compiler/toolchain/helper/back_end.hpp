#pragma once

#include <string>

#include "compiler/toolchain/helper/compile.hpp"

namespace llvm {
class Module;
}

namespace kernelc::helper {

/// Optimises what Clang has made of a source, and gives its machine code.
[[nodiscard]] std::string machine_code(llvm::Module& module, Isa isa, CodeForm form);

}  // namespace kernelc::helper
