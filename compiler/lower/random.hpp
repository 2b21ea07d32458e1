#pragma once

#include <string_view>

#include "compiler/ir/builder.hpp"

namespace kernelc::lower {

/// Draw number `count` of the name being declared: uniform on [0, 1), or standard normal.
/// The bits behind it are promised to stay the same in every release; docs/language.md spells them out.
[[nodiscard]] ir::Value draw(ir::Builder& build, ir::Type real, std::string_view name, ir::Value count,
                             bool is_normal);

}  // namespace kernelc::lower
