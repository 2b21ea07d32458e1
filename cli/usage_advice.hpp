#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kernelc::cli {

[[nodiscard]] bool names_model(std::string_view word);

/// What to do about a word that a command, such as `kernelc run`, does not take. `known` holds its options
/// and subcommands.
[[nodiscard]] std::string advice_on(std::string_view word, std::string_view command,
                                    std::span<const std::string> known);

}  // namespace kernelc::cli
