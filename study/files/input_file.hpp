#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>

namespace kernelc::study {

/// A file or pipe that is read once, from front to back. Throws `Error` with the path and the cause.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Fills the buffer unless the file ends first, and says how many bytes came.
  [[nodiscard]] std::size_t read(std::span<std::byte> buffer);

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// In any letter case; `extension` includes the dot.
[[nodiscard]] bool has_extension(const std::filesystem::path& path, std::string_view extension);

}  // namespace kernelc::study
