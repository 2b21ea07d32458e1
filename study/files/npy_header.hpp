// The format is described in NumPy's `numpy.lib.format`.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "study/batch.hpp"

namespace kernelc::study {

/// Fills the buffer unless the data end first, and says how many bytes came.
using ByteSource = std::function<std::size_t(std::span<std::byte>)>;

struct NpyLayout {
  char kind = 'f';        ///< `b`, `i`, `u`, `f` or `c`
  std::size_t width = 8;  ///< of a real number, of which a complex one has two
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

/// Throws `Error`, starting with `origin`, for types that are not numbers and for a damaged header.
[[nodiscard]] NpyLayout read_npy_header(const ByteSource& source, std::string_view origin);

/// What precedes an array's own bytes in a .npy file.
[[nodiscard]] std::string npy_header(DType type, const Shape& shape);
/// For some rows of a column, which may be text.
[[nodiscard]] std::string npy_header(const Column& column, std::int64_t rows);

}  // namespace kernelc::study
