#pragma once

#include <filesystem>

#include "study/files/npy_header.hpp"
#include "study/files/stored_array.hpp"

namespace kernelc::study {

/// An array in NumPy's format, whose header has been read. Throws `Error`, starting with `origin`, for data
/// that are cut short or damaged.
class NpyReader {
 public:
  NpyReader(ByteSource source, std::string origin);
  explicit NpyReader(const std::filesystem::path& path);

  [[nodiscard]] const Shape& shape() const { return layout_.shape; }
  /// Integers become `i64`, half precision `f32`, and extended precision `f64`.
  [[nodiscard]] DType own_type() const;

  // Each of these reads to the end. A value that does not fit `type` is an error that names `input`.

  [[nodiscard]] Array read_as(DType type, const std::string& input) &&;
  [[nodiscard]] StoredArray store_as(DType type, const std::string& input) &&;
  [[nodiscard]] Array read() &&;

 private:
  /// Takes a block of elements in the file's order, and the index of the first.
  using TakeBlock = std::function<void(const Array&, std::int64_t)>;

  void read_blocks(DType type, const std::string& input, const TakeBlock& take);
  [[noreturn]] void fail(std::string_view cause) const;

  ByteSource source_;
  std::string origin_;
  NpyLayout layout_;
};

}  // namespace kernelc::study
