#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "module/description.hpp"
#include "runtime/array.hpp"

namespace kernelc::cli {

/// Values for one input of a model. Their shape is checked when they are bound, by the runtime.
struct GivenInput {
  const InputInfo* info;
  Array values;
  std::string origin;  ///< for messages: `--set k`, `inputs.csv`
};

/// Takes a warning, which has no prefix and no line break.
using Warn = std::function<void(std::string_view)>;

}  // namespace kernelc::cli
