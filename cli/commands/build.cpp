#include <fmt/format.h>
#include <xxhash.h>

#include <deque>

#include "cli/build/depfile.hpp"
#include "cli/build/earlier_build.hpp"
#include "cli/build/header.hpp"
#include "cli/build/manifest.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "compiler/host/module_wrapper.hpp"
#include "study/files/atomic_file.hpp"
#include "study/files/file_uses.hpp"

namespace kernelc::cli {
namespace {

namespace fs = std::filesystem;

struct Product {
  BuiltFile kind;
  fs::path path;
  std::string content;
};

void refuse_to_lose_files(const std::vector<Product>& products, const SavedSource& source) {
  FileUses files;
  for (const SavedSource::File& file : source.files) files.reads(file.path, "the model's source");
  for (const Product& product : products) {
    files.writes(product.path, fmt::format("the {}", name_of(product.kind)));
    require_replaceable(product.path, product.kind);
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
  std::vector<Product> products;
  if (command.depfile) {
    products.push_back(
        {BuiltFile::depfile, *command.depfile, render_depfile(library, compilation.source(), print_warning)});
  }
  if (command.source)
    products.push_back({BuiltFile::source, *command.source, host::module_as_source(archive, symbol)});
  products.push_back(
      {BuiltFile::header, command.folder / (name + ".h"), render_header(name, symbol, description)});
  products.push_back(
      {BuiltFile::manifest, command.folder / (name + ".toml"), render_manifest(module, description)});
  // The library comes last, so that a build system takes a failed build for one that is still to do.
  products.push_back({BuiltFile::library, library, host::wrap_module(archive, symbol, name + ".so")});

  // What a path such as `new/../link` names is known only once the folder is there.
  make_folder(command.folder);
  refuse_to_lose_files(products, compilation.source());
  std::deque<AtomicFile> drafts;
  for (const Product& product : products) {
    drafts.emplace_back(product.path).write(product.content);
    drafts.back().close();
  }
  for (AtomicFile& draft : drafts) draft.commit();
  return ExitStatus::success;
}

}  // namespace kernelc::cli
