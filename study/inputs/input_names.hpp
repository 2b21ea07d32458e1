#pragma once

#include <span>
#include <string>
#include <string_view>

#include "study/inputs/given_input.hpp"

namespace kernelc::study {

/// The input that an option names. Throws `Error`, with the nearest name, if there is none.
[[nodiscard]] const InputInfo& require_input(const Description& model, std::string_view name,
                                             std::string_view option);

/// Whether a run of the model may write a column of this name.
[[nodiscard]] bool is_result(const Description& model, std::string_view name);

/// For a table none of whose `names` is an input, which would otherwise run one sample of the defaults.
[[noreturn]] void refuse_table_of_no_input(const Description& model, std::span<const std::string> names,
                                           std::string_view file);

/// Warns of the names in a file that are no inputs. The model's own results share one warning, since a
/// results file is a fair input.
void warn_of_ignored_names(const Description& model, std::span<const std::string> names,
                           std::string_view file, const Warn& warn);

}  // namespace kernelc::study
