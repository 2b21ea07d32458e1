#include <fmt/format.h>
#include <xxhash.h>

#include <deque>

#include "cli/build/depfile.hpp"
#include "cli/build/header.hpp"
#include "cli/build/manifest.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/files/atomic_file.hpp"
#include "compiler/host/module_wrapper.hpp"

namespace kernelc::cli {
namespace {

namespace fs = std::filesystem;

void refuse_if_source(const fs::path& output, const SavedSource& source) {
  std::error_code absent;
  for (const SavedSource::File& file : source.files) {
    if (fs::equivalent(output, file.path, absent))
      throw Error(fmt::format("cannot write {}: it is the model's source", output.string()));
  }
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot make the folder `{}`: {}", folder.string(), error.message()));
}

}  // namespace

ExitStatus execute(const BuildCommand& command) {
  Compilation compilation(command.model.file, command.model.options.for_compiler());
  const BuiltModule module = compilation.build_module(command.architectures);
  print_diagnostics(compilation.warnings());
  const std::string archive = encode(module);
  const Description description = Model::restore(archive, {}).description();

  const std::string name = command.module_name.empty() ? description.name : command.module_name;
  const fs::path library = command.folder / (name + ".so");
  // One program may compile in several modules of one name.
  const std::string symbol =
      module_symbol(name) +
      (command.source ? fmt::format("_{:016x}", XXH3_64bits(archive.data(), archive.size())) : "");
  // The library comes last, so that a build system takes a failed build for one that is still to do.
  std::vector<std::pair<fs::path, std::string>> files = {
      {command.folder / (name + ".h"), render_header(name, symbol, description)},
      {command.folder / (name + ".toml"), render_manifest(module, description)},
      {library, host::wrap_module(archive, symbol, name + ".so")}};
  if (command.source) files.insert(files.begin(), {*command.source, host::module_as_source(archive, symbol)});
  if (command.depfile)
    files.insert(files.begin(),
                 {*command.depfile, render_depfile(library, compilation.source(), print_warning)});

  make_folder(command.folder);
  std::deque<AtomicFile> drafts;
  for (const auto& [path, content] : files) {
    refuse_if_source(path, compilation.source());
    drafts.emplace_back(path).write(content);
    drafts.back().close();
  }
  for (AtomicFile& draft : drafts) draft.commit();
  return ExitStatus::success;
}

}  // namespace kernelc::cli
