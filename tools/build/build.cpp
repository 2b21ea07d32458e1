#include <fmt/format.h>
#include <xxhash.h>

#include <deque>

#include "compiler/compilation.hpp"
#include "compiler/host/module_wrapper.hpp"
#include "study/files/atomic_file.hpp"
#include "study/files/file_uses.hpp"
#include "tools/build/build_request.hpp"
#include "tools/build/depfile.hpp"
#include "tools/build/earlier_build.hpp"
#include "tools/build/header.hpp"
#include "tools/build/manifest.hpp"

namespace kernelc::tools {
namespace {

namespace fs = std::filesystem;
using study::AtomicFile;

struct Product {
  BuiltFile kind;
  fs::path path;
  std::string content;
};

void refuse_to_lose_files(const std::vector<Product>& products, const SavedSource& source) {
  study::FileUses files;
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

std::string build(const Call& call) {
  BuildRequest request = read_build_request(call);
  request.options.is_ahead_of_time = true;
  Compilation compilation(call.file, request.options);
  const BuiltModule module = compilation.build_module(request.architectures, request.variants);
  call.listener.take_diagnostics(compilation.warnings());
  const std::string archive = encode(module);
  const Description description = Model::restore(archive, {}).description();

  const std::string name = request.module_name.empty() ? description.name : request.module_name;
  const fs::path library = request.folder / (name + ".so");
  // One program may compile in several modules of one name.
  const std::string symbol =
      module_symbol(name) +
      (request.source ? fmt::format("_{:016x}", XXH3_64bits(archive.data(), archive.size())) : "");
  std::vector<Product> products;
  if (request.depfile) {
    products.push_back({BuiltFile::depfile, *request.depfile,
                        render_depfile(library, compilation.source(), call.listener.warn)});
  }
  if (request.source)
    products.push_back({BuiltFile::source, *request.source, host::module_as_source(archive, symbol)});
  products.push_back(
      {BuiltFile::header, request.folder / (name + ".h"), render_header(name, symbol, description)});
  products.push_back(
      {BuiltFile::manifest, request.folder / (name + ".toml"), render_manifest(module, description)});
  // The library comes last, so that a build system takes a failed build for one that is still to do.
  products.push_back({BuiltFile::library, library, host::wrap_module(archive, symbol, name + ".so")});

  // What a path such as `new/../link` names is known only once the folder is there.
  make_folder(request.folder);
  refuse_to_lose_files(products, compilation.source());
  std::deque<AtomicFile> drafts;
  for (const Product& product : products) {
    drafts.emplace_back(product.path).write(product.content);
    drafts.back().close();
  }
  for (AtomicFile& draft : drafts) draft.commit();
  return "";
}

}  // namespace kernelc::tools
