#include "compiler/toolchain/helper/compile.hpp"

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <memory>
#include <vector>

#include "compiler/toolchain/helper/back_end.hpp"
#include "compiler/toolchain/helper/clang_arguments.hpp"

namespace kernelc::helper {
namespace {

void create_diagnostics(clang::CompilerInstance& compiler) {
#if LLVM_VERSION_MAJOR == 20 || LLVM_VERSION_MAJOR == 21
  compiler.createDiagnostics(*llvm::vfs::getRealFileSystem());
#else
  compiler.createDiagnostics();
#endif
}

bool configure(clang::CompilerInstance& compiler, Isa isa) {
  const std::vector<std::string> arguments = clang_arguments(isa);
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());

#if LLVM_VERSION_MAJOR >= 22
  compiler.createVirtualFileSystem();
#endif
  // Reading the arguments needs diagnostics, and the arguments then say how diagnostics are to be made.
  create_diagnostics(compiler);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), argv, compiler.getDiagnostics())) {
    return false;
  }
  create_diagnostics(compiler);
  return true;
}

}  // namespace

std::optional<std::string> compile_standard_input(Isa isa, CodeForm form) {
  clang::noteBottomOfStack();
  auto compiler = std::make_unique<clang::CompilerInstance>();
  if (!configure(*compiler, isa)) return std::nullopt;

  auto action = std::make_unique<clang::EmitLLVMOnlyAction>();
  if (!compiler->ExecuteAction(*action)) return std::nullopt;
  std::unique_ptr<llvm::Module> module = action->takeModule();
  std::string code = machine_code(*module, isa, form);

  // The process is about to end, which frees these faster than their destructors would.
  llvm::BuryPointer(std::move(module));
  llvm::BuryPointer(std::move(action));
  llvm::BuryPointer(std::move(compiler));
  return code;
}

}  // namespace kernelc::helper
