#pragma once

#include "dsl/ast.hpp"
#include "dsl/diagnostics.hpp"

namespace kernelc::dsl {

/// Reports each syntax error and goes on with the next statement, so the result is always usable.
[[nodiscard]] ast::File parse(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace kernelc::dsl
