#pragma once

#include <string>
#include <string_view>

namespace kernelc {

/// A file with no name, which needs no writable folder and leaves nothing behind. Its descriptor closes on
/// exec and is never a standard stream's. Everything here throws `std::system_error`.
class MemoryFile {
 public:
  /// The file's offset is left at its start.
  explicit MemoryFile(std::string_view content = {});
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// A path by which this process can open the file.
  [[nodiscard]] std::string path() const;
  /// Such a path that no other file has while this one is open or mapped. The dynamic loader knows a library
  /// by its path, and would take a new one for an old one whose descriptor had the same number.
  [[nodiscard]] std::string unique_path() const;
  [[nodiscard]] std::string content() const;

 private:
  explicit MemoryFile(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace kernelc
