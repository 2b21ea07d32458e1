#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"

namespace kernelc::cli {

ExitStatus execute(const CheckCommand& command) {
  Compilation compilation(command.model.file, command.model.options.for_compiler());
  compilation.check();
  print_diagnostics(compilation.warnings());
  return ExitStatus::success;
}

ExitStatus execute(const EmitCommand& command) {
  CompileOptions options = command.model.options.for_compiler();
  options.is_for_stiff = command.is_for_stiff;
  Compilation compilation(command.model.file, options);
  const std::string listing = command.listing == Listing::ir
                                  ? compilation.emit_ir(command.device.value_or(Device::cpu), command.pass)
                                  : compilation.emit(command.listing, command.architecture);
  print_diagnostics(compilation.warnings());
  print(listing);
  return ExitStatus::success;
}

}  // namespace kernelc::cli
