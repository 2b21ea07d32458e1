#include "compiler/toolchain/helper/back_end.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <array>
#include <memory>

namespace kernelc::helper {
namespace {

// Strips are in the order that they should run in, and hold little for LLVM to find. Its full pipeline would
// take twice as long over them, and its scheduler slows them by a sixth. Outlined functions are too long for
// it.
constexpr const char* few_passes =
    "function(sroa,simplifycfg),"
    "cgscc(inline,function(loop(loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg)),"
    "globaldce";
// The last two stop searches among loads and stores, whose time grows with the square of their number.
constexpr std::array options_that_keep_order = {"kernelc-compile", "-enable-misched=false", "-disable-lsr",
                                                "-combiner-store-merging=false",
                                                "-combiner-tokenfactor-inline-limit=4"};

std::unique_ptr<llvm::TargetMachine> machine_for(const llvm::Module& module, Isa isa) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (target == nullptr) throw std::runtime_error(error);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), info(isa).cpu, "", options, llvm::Reloc::PIC_));
}

void optimise(llvm::Module& module, llvm::TargetMachine& machine, bool keeps_order) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopVectorization = tuning.LoopInterleaving = false;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::ModulePassManager passes;
  if (!keeps_order) {
    passes = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  } else if (llvm::Error error = builder.parsePassPipeline(passes, few_passes)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

}  // namespace

BackEnd::BackEnd(Isa isa, CodeForm form, bool keeps_order)
    : isa_(isa), form_(form), keeps_order_(keeps_order) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  if (keeps_order)
    llvm::cl::ParseCommandLineOptions(options_that_keep_order.size(), options_that_keep_order.data());
}

std::string BackEnd::machine_code(llvm::Module& module) const {
  const std::unique_ptr<llvm::TargetMachine> machine = machine_for(module, isa_);
  optimise(module, *machine, keeps_order_);

  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  llvm::TargetLibraryInfoImpl library{llvm::Triple(module.getTargetTriple())};
  library.disableAllFunctions();
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
  const auto type =
      form_ == CodeForm::assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    throw std::runtime_error("this LLVM cannot write code for the target");
  passes.run(module);
  return std::string(code);
}

}  // namespace kernelc::helper
