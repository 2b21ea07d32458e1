#include "compiler/toolchain/helper/back_end.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/GVN.h>

#include <array>
#include <memory>
#include <vector>

#include "compiler/toolchain/helper_protocol.hpp"

namespace kernelc::helper {
namespace {

// A step holds little for LLVM to find, and its full pipeline would take twice as long. Outlined functions
// are too long for it.
constexpr const char* few_passes =
    "function(mem2reg,sroa,simplifycfg),"
    "cgscc(inline,function(loop(loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate))),"
    "globaldce";
// The last two stop searches among loads and stores, whose time grows with the square of their number.
constexpr std::array options_with_few_passes = {"kernelc-compile", "-disable-lsr",
                                                "-combiner-store-merging=false",
                                                "-combiner-tokenfactor-inline-limit=4"};
// Strips are in the order that they should run in, and LLVM's scheduler slows them by a sixth.
constexpr const char* option_that_keeps_order = "-enable-misched=false";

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

void optimise(llvm::Module& module, llvm::TargetMachine& machine, Isa isa, bool takes_few_passes) {
  // Functions that differ in this each get a description of the CPU, which takes a millisecond to make.
  for (llvm::Function& function : module) function.removeFnAttr("min-legal-vector-width");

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
  if (!takes_few_passes) {
    passes = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  } else if (llvm::Error error = builder.parsePassPipeline(passes, few_passes)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  passes.run(module, modules);

  // Set only now, this spares just the work on machine code, which is the dearer half.
  for (llvm::Function& function : module) {
    if (function.getSection() == llvm::StringRef(helper_protocol::quick_section))
      function.addFnAttr(llvm::Attribute::OptimizeNone);
  }

  // With 32 registers, it pays to keep what was loaded once. With 16, that only leads to spills.
  if (!takes_few_passes || isa != Isa::avx512) return;
  llvm::FunctionPassManager reuse_loads;
  reuse_loads.addPass(llvm::GVNPass());
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !function.hasOptNone()) reuse_loads.run(function, functions);
  }
}

}  // namespace

BackEnd::BackEnd(Isa isa, CodeForm form, Directions directions)
    : isa_(isa), form_(form), directions_(directions) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  if (!directions.takes_few_passes) return;
  std::vector<const char*> options(options_with_few_passes.begin(), options_with_few_passes.end());
  if (directions.keeps_order) options.push_back(option_that_keeps_order);
  llvm::cl::ParseCommandLineOptions(static_cast<int>(options.size()), options.data());
}

std::string BackEnd::machine_code(llvm::Module& module) const {
  const std::unique_ptr<llvm::TargetMachine> machine = machine_for(module, isa_);
  optimise(module, *machine, isa_, directions_.takes_few_passes);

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
