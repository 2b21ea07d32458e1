#pragma once

#include <string>

#include "compiler/toolchain/helper/compile.hpp"

namespace llvm {
class Module;
}

namespace kernelc::helper {

/// A process has only one, since LLVM's options are global. Several threads may use it.
class BackEnd {
 public:
  BackEnd(Isa isa, CodeForm form, bool keeps_order);

  /// Optimises what Clang has made of a source, and gives its machine code.
  [[nodiscard]] std::string machine_code(llvm::Module& module) const;

 private:
  Isa isa_;
  CodeForm form_;
  bool keeps_order_;
};

}  // namespace kernelc::helper
