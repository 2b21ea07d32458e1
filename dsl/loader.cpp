#include "dsl/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>

#include "dsl/limits.hpp"
#include "dsl/parser.hpp"
#include "support/error.hpp"

namespace kernelc::dsl {

std::string_view library_source(std::string_view name);

namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_as_too_large(const std::string& path) {
  throw Error(fmt::format("`{}` is larger than {} MiB", path, limits::source_bytes >> 20));
}

SourceFile read_source(const fs::path& path) {
  std::error_code has_no_size;
  const std::uintmax_t size = fs::file_size(path, has_no_size);
  if (!has_no_size && size > limits::source_bytes) refuse_as_too_large(path);
  std::ifstream stream(path, std::ios::binary);
  std::string text;
  text.reserve(has_no_size ? 0 : size);
  std::array<char, 1 << 14> chunk{};
  while (stream && text.size() <= limits::source_bytes) {
    stream.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (text.size() <= limits::source_bytes && !stream.eof()) {
    throw Error(fmt::format("cannot read `{}`: {}", path.string(), std::generic_category().message(errno)));
  }
  if (text.starts_with("\177ELF"))
    throw Error(fmt::format("`{}` is a built module or a program, and not source", path.string()));
  return {path.string(), std::move(text)};
}

fs::path identity(const fs::path& path) {
  std::error_code failed;
  fs::path real = fs::canonical(path, failed);
  return failed ? path : real;
}

// Checking std/dosing.dsl takes a millisecond. But for `stacked_times`, its functions need a `dose_table`.
bool may_use_dosing(const Sources& sources) {
  for (FileId id = 0; id < sources.size(); ++id) {
    const SourceFile& file = sources[id];
    const auto mentions = [&](std::string_view word) { return file.text.find(word) != std::string::npos; };
    if (!file.is_library && (mentions("dose_") || mentions("stacked_times"))) return true;
  }
  return false;
}

class Loader {
 public:
  Loader(Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  FileId load(SourceFile source) {
    if (source.text.size() > limits::source_bytes) refuse_as_too_large(source.path);
    const fs::path path = source.path;
    const FileId id = sources_.add(std::move(source));
    known_[identity(path)] = id;
    ast::File file = parse(sources_, id, diagnostics_);
    open_.push_back(id);
    for (ast::Item& item : file.items) {
      if (auto* import = std::get_if<ast::Import>(&item)) follow(*import, path);
    }
    open_.pop_back();
    files.push_back(std::move(file));
    return id;
  }

  Files files;

 private:
  void follow(ast::Import& import, const fs::path& importer) {
    std::error_code ignored;
    const fs::path path =
        (fs::is_symlink(importer, ignored) ? identity(importer) : importer).parent_path() / import.path;
    if (const auto known = known_.find(identity(path)); known != known_.end()) {
      if (std::ranges::find(open_, known->second) == open_.end()) {
        import.file = known->second;
      } else {
        diagnostics_.report({import.span, "import",
                             fmt::format("`{}` imports itself through this line", import.path),
                             "move what both files need into a third"});
      }
    } else if (open_.size() > limits::import_depth) {
      diagnostics_.report({import.span, "limit",
                           fmt::format("imports go more than {} deep", limits::import_depth),
                           "import the files side by side"});
    } else {
      try {
        // A pipe or a terminal would wait for ever.
        if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
          throw Error(fmt::format("cannot read `{}`: it is not a regular file", path.string()));
        import.file = load(read_source(path));
      } catch (const Error& error) {
        diagnostics_.report(
            {import.span, "import", error.what(), "the path starts from the importing file's folder"});
      }
    }
  }

  Sources& sources_;
  Diagnostics& diagnostics_;
  std::map<fs::path, FileId> known_;
  std::vector<FileId> open_;
};

}  // namespace

Files load(const fs::path& root, Sources& sources, Diagnostics& diagnostics) {
  return load(read_source(root), sources, diagnostics);
}

Files load(SourceFile root, Sources& sources, Diagnostics& diagnostics) {
  Loader loader(sources, diagnostics);
  loader.load(std::move(root));
  return std::move(loader.files);
}

Files reload(const std::vector<std::vector<FileId>>& imports, const Sources& sources,
             Diagnostics& diagnostics) {
  Files files;
  std::vector<bool> is_known(imports.size());
  const auto visit = [&](const auto& self, FileId id) -> void {
    is_known.at(id) = true;
    ast::File file = parse(sources, id, diagnostics);
    std::size_t followed = 0;
    for (ast::Item& item : file.items) {
      auto* import = std::get_if<ast::Import>(&item);
      if (import == nullptr) continue;
      import->file = imports[id].at(followed++);
      if (!is_known.at(*import->file)) self(self, *import->file);
    }
    files.push_back(std::move(file));
  };
  visit(visit, 0);
  return files;
}

Files load_library(Sources& sources, Diagnostics& diagnostics) {
  std::vector<std::string_view> names = {"maths.dsl",   "sizes.dsl",        "draws.dsl",
                                         "complex.dsl", "algebra.dsl",      "tables.dsl",
                                         "splines.dsl", "step_control.dsl", "tableaux.dsl"};
  if (may_use_dosing(sources)) names.emplace_back("dosing.dsl");
  Files files;
  for (const std::string_view name : names) {
    const FileId id = sources.add({fmt::format("std/{}", name), std::string(library_source(name)), true});
    files.push_back(parse(sources, id, diagnostics));
  }
  return files;
}

}  // namespace kernelc::dsl
