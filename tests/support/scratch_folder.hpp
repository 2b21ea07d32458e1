#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kernelc::testing {

/// A new empty folder that goes, with what is in it, when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file, and the folders above it, and gives its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_whole(const std::filesystem::path& file);

}  // namespace kernelc::testing
