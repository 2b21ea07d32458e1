#pragma once

#include <string_view>
#include <vector>

#include "module/description.hpp"

namespace kernelc::study {

/// The inputs that a heading was probably meant for, though it names none: `T_0`, `mass_kg`, `mas`, `ρ`.
[[nodiscard]] std::vector<const InputInfo*> inputs_nearly_named(const Description& model,
                                                                std::string_view heading);

}  // namespace kernelc::study
