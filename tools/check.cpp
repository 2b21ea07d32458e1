#include "compiler/compilation.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {

std::string check(const Call& call) {
  Compilation compilation(call.file, read_options(call, {"name", "precision"}).load.for_compiler());
  compilation.check();
  call.listener.take_diagnostics(compilation.warnings());
  return "";
}

}  // namespace kernelc::tools
