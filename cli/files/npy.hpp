#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace kernelc::cli {

/// Fills the buffer unless the data end first, and says how many bytes came.
using ByteSource = std::function<std::size_t(std::span<std::byte>)>;

/// Reads NumPy's format to its end. Integers become `i64` and half precision `f32`, both exactly.
/// Throws `Error`, starting with `origin`, for other types and for data that are cut short or damaged.
[[nodiscard]] Array read_npy(const ByteSource& source, std::string_view origin);
[[nodiscard]] Array read_npy_file(const std::filesystem::path& path);

/// What precedes the array's own bytes in a .npy file.
[[nodiscard]] std::string npy_header(const Array& array);

}  // namespace kernelc::cli
