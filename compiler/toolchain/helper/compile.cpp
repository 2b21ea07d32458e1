#include "compiler/toolchain/helper/compile.hpp"

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <vector>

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

std::unique_ptr<clang::FrontendAction> action_for(CodeForm form) {
  if (form == CodeForm::assembly) return std::make_unique<clang::EmitAssemblyAction>();
  return std::make_unique<clang::EmitObjAction>();
}

}  // namespace

std::optional<std::string> compile_standard_input(Isa isa, CodeForm form) {
  clang::noteBottomOfStack();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  auto compiler = std::make_unique<clang::CompilerInstance>();
  if (!configure(*compiler, isa)) return std::nullopt;

  llvm::SmallString<0> code;
  compiler->setOutputStream(std::make_unique<llvm::raw_svector_ostream>(code));
  std::unique_ptr<clang::FrontendAction> action = action_for(form);
  const bool compiled = compiler->ExecuteAction(*action);

  // The process is about to end, which frees these faster than their destructors would.
  llvm::BuryPointer(std::move(action));
  llvm::BuryPointer(std::move(compiler));
  if (!compiled) return std::nullopt;
  return std::string(code);
}

}  // namespace kernelc::helper
