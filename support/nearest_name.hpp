#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kernelc {

/// The known name that `name` is most likely a misspelling of, if any is close enough to suggest.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name,
                                                      std::span<const std::string> known);

}  // namespace kernelc
