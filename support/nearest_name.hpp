#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace kernelc {

/// The known name that `name` is most likely a misspelling of, if any is close enough to suggest.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name,
                                                      std::span<const std::string> known);

/// For the end of a message: the nearest name as a question, or else all that are known.
[[nodiscard]] std::string suggestion(std::string_view name, std::span<const std::string> known);

}  // namespace kernelc
