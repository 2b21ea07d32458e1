#pragma once

#include <deque>
#include <filesystem>
#include <vector>

#include "dsl/ast.hpp"
#include "dsl/diagnostics.hpp"

namespace kernelc::dsl {

/// Parsed files, each after those that it imports.
using Files = std::deque<ast::File>;

/// Reads and parses a file and all that it imports, each once. Throws `Error` if `root` cannot be read.
[[nodiscard]] Files load(const std::filesystem::path& root, Sources& sources, Diagnostics& diagnostics);

/// Likewise, but for a root whose text is at hand.
[[nodiscard]] Files load(SourceFile root, Sources& sources, Diagnostics& diagnostics);

/// Parses files that `sources` holds already, from the first. Their imports name the files in `imports`.
[[nodiscard]] Files reload(const std::vector<std::vector<FileId>>& imports, const Sources& sources,
                           Diagnostics& diagnostics);

/// Parses the files of dsl/std, but for one that the files in `sources` cannot need.
[[nodiscard]] Files load_library(Sources& sources, Diagnostics& diagnostics);

}  // namespace kernelc::dsl
