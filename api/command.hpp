#pragma once

#include <kernelc/commands.h>

#include "api/boundary.hpp"
#include "tools/tools.hpp"

namespace kernelc::c_api {

// What these give refers to the caller's arrays.

[[nodiscard]] std::vector<study::GivenOption> read_settings(const kernelc_setting* settings,
                                                            std::size_t count);
[[nodiscard]] tools::Call read_call(const kernelc_command* command);
[[nodiscard]] study::Study read_study(const kernelc_command& command, const tools::Call& call);

/// Stores a copy for `kernelc_text_free`.
void give_text(const std::string& text, char** place);

/// For a function whose result is text.
[[nodiscard]] kernelc_error* guarded_text(char** place, const auto& make) {
  return guarded([&] {
    *non_null(place, "the place for the text") = nullptr;
    give_text(make(), place);
  });
}

}  // namespace kernelc::c_api
