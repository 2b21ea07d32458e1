#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "module/description.hpp"
#include "study/files/npy.hpp"
#include "study/files/stored_array.hpp"

namespace kernelc::study {

/// What all samples share is in memory, and a row for each sample is stored. Either has the input's type.
/// A shape that is neither counts as shared, for the runtime to refuse. A param with rows is stored until its
/// lengths are known.
using InputValues = std::variant<Array, StoredArray>;

[[nodiscard]] InputValues values_for(const InputInfo& input, StoredArray stored);
[[nodiscard]] InputValues values_for(const InputInfo& input, NpyReader file);

struct GivenInput {
  const InputInfo* info;
  InputValues values;
  std::string origin;  ///< for messages: `--set k`, `inputs.csv`
  /// The option that reads it from a file; empty if it was written out.
  std::vector<std::string> option;
};

/// Takes a warning, which has no prefix and no line break.
using Warn = std::function<void(std::string_view)>;

}  // namespace kernelc::study
