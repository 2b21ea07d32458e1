#pragma once

#include "compiler/replay/evidence.hpp"
#include "module/status.hpp"

namespace kernelc::replay {

/// One line that says why the sample ended as it did.
[[nodiscard]] std::string diagnose(const Sample& sample, const Evidence& evidence, Status status);

}  // namespace kernelc::replay
