#include <fmt/format.h>

#include "cli/build/header.hpp"
#include "cli/build/manifest.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/files/atomic_file.hpp"
#include "compiler/host/module_wrapper.hpp"

namespace kernelc::cli {
namespace {

namespace fs = std::filesystem;

std::string for_make(const fs::path& path) {
  std::string escaped;
  for (const char c : fs::absolute(path).string()) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

std::string render_dependencies(const fs::path& module, const SavedSource& source) {
  std::string rule = for_make(module) + ':';
  for (const SavedSource::File& file : source.files) rule += ' ' + for_make(file.path);
  return rule + '\n';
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
  // The library comes last, so that a build system takes a failed build for one that is still to do.
  std::vector<std::pair<fs::path, std::string>> files = {
      {command.folder / (name + ".h"), render_header(name, description)},
      {command.folder / (name + ".toml"), render_manifest(module, description)},
      {library, host::wrap_module(archive, module_symbol(name), name + ".so")}};
  if (command.depfile)
    files.insert(files.begin(), {*command.depfile, render_dependencies(library, compilation.source())});

  make_folder(command.folder);
  for (const auto& [path, content] : files) check_writable(path);
  for (const auto& [path, content] : files) {
    AtomicFile file(path);
    file.write(content);
    file.commit();
  }
  return ExitStatus::success;
}

}  // namespace kernelc::cli
