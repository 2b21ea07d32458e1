#pragma once

#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace kernelc::study {

/// As `--set` takes it, and reads it back exactly: `2.5`, `[[1,2],[3,4]]`.
[[nodiscard]] std::string literal_of(const Array& values);

/// The word, in quotes if a shell would make anything else of it. Control characters are escaped.
[[nodiscard]] std::string for_shell(std::string_view word);

}  // namespace kernelc::study
