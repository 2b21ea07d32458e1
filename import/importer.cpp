#include "import/importer.hpp"

#include <strings.h>

#include "compiler/toolchain/helper_program.hpp"
#include "import/protocol.hpp"

namespace kernelc::import {

bool is_sbml(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  return strcasecmp(extension.c_str(), ".xml") == 0 || strcasecmp(extension.c_str(), ".sbml") == 0;
}

Translation translate_sbml(const std::filesystem::path& file) {
  const HelperProgram helper(sbml_program_name);
  const FinishedProcess run = helper.run({file.string()}, "", {});
  if (run.exit_status == file_refused) throw Error(run.errors);
  if (!HelperProgram::succeeded(run))
    throw Error("cannot import `" + file.string() + "`: " + helper.explain_failure(run));
  return nlohmann::json::parse(run.output);
}

}  // namespace kernelc::import
