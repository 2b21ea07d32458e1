// How a model is told to be source or a built module.

#include <elf.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <fstream>
#include <sstream>

#include "compiler/compilation.hpp"
#include "runtime/model.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

// A pipe can be read only once, so it is not looked into.
bool is_module(const fs::path& file) {
  if (file.extension() == ".so") return true;
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;
  std::array<char, SELFMAG> start{};
  std::ifstream(file, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == ELFMAG;
}

std::string read_module(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream)
    throw Error(fmt::format("cannot read `{}`: {}", file.string(), std::generic_category().message(errno)));
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

}  // namespace

Model Model::timed(const LoadOptions& options, const std::function<Model()>& make) {
  if (options.isa && !runs_here(*options.isa)) {
    throw Error(fmt::format("this CPU does not run {} code; its best is {}", info(*options.isa).name,
                            info(best_isa()).name));
  }
  const auto start = std::chrono::steady_clock::now();
  Model model = make();
  model.compile_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  model.options_ = options;
  model.options_.interruption = {};
  model.options_.variant = normalised(options.variant, keepable_names(model.description()));
  return model;
}

Model Model::from_stored(std::string_view bytes, const std::string& subject, const LoadOptions& options) {
  StoredModel stored = decode_model(bytes, subject);
  if (auto* built = std::get_if<BuiltModule>(&stored))
    return from_built(std::make_shared<const BuiltModule>(std::move(*built)), subject, options);
  const auto& source = std::get<SavedSource>(stored);
  LoadOptions own = options;
  if (own.name.empty()) own.name = source.name;
  if (!own.precision) own.precision = source.precision;
  return from_source(std::make_shared<Compilation>(source.files, own.for_compiler()), own);
}

Model Model::load(const fs::path& file, const LoadOptions& options) {
  return first_of_family(options, [&] {
    if (is_module(file)) return from_stored(read_module(file), fmt::format("`{}`", file.string()), options);
    return from_source(std::make_shared<Compilation>(file, options.for_compiler()), options);
  });
}

Model Model::compile(const std::string& text, const LoadOptions& options) {
  return first_of_family(options, [&] {
    return from_source(std::make_shared<Compilation>("<text>", text, options.for_compiler()), options);
  });
}

Model Model::restore(std::string_view bytes, const LoadOptions& options) {
  return first_of_family(options, [&] { return from_stored(bytes, "the module", options); });
}

}  // namespace kernelc
