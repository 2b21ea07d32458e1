#pragma once

#include "study/study.hpp"

namespace kernelc::study {

/// The code that a study asks for. Its `kept` may hold names that turn out to need none.
[[nodiscard]] Variant variant_for(const Study& study);

}  // namespace kernelc::study
