#include <fmt/format.h>

#include "import/importer.hpp"
#include "study/files/atomic_file.hpp"
#include "study/files/file_uses.hpp"
#include "support/error.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {

std::string import_sbml(const Call& call) {
  std::optional<std::filesystem::path> destination;
  static_cast<void>(read_options(call, {}, {{"out", [&](const std::string& path) { destination = path; }}}));
  if (destination && import::is_sbml(*destination))
    throw Error(fmt::format("`{}` would be taken for SBML; end its name in `.dsl`", destination->string()));
  const import::Translation translation = import::translate_sbml(call.file);
  for (const std::string& warning : translation.warnings) call.listener.warn(warning);
  if (!destination) return translation.source;

  study::FileUses files;
  files.reads(call.file, "the model");
  for (const std::string& file : translation.other_files) files.reads(file, "a part of the model");
  files.writes(*destination, "the imported source");
  study::AtomicFile draft(*destination);
  draft.write(translation.source);
  draft.commit();
  return "";
}

}  // namespace kernelc::tools
