// The way from a cubin back to its source, and on to code for this CPU. Processes may share the folder.
#pragma once

#include <filesystem>
#include <string_view>

#include "tests/stand_in/cubin.hpp"

namespace kernelc::stand_in {

void record_source(const Cubin& cubin, std::string_view source);

/// The path of a shared library, built from the cubin's source behind the shim unless it is there already.
[[nodiscard]] std::filesystem::path build_for_cpu(const Cubin& cubin);

}  // namespace kernelc::stand_in
