#pragma once

#include <filesystem>

namespace kernelc {

/// The folder of the program or shared library that holds this code, with links followed; empty if unknown.
/// The rest of an installation is found from there, so it can be moved.
[[nodiscard]] std::filesystem::path own_folder();

/// A handle of that program or library, with which `dlsym` searches it and the libraries that it links.
[[nodiscard]] void* own_handle();

}  // namespace kernelc
