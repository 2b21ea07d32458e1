#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace kernelc::study {

/// A file that is written beside its destination and takes its place on `commit`. Until then the
/// destination is untouched, and an exception or a signal that is watched for leaves nothing behind.
/// Throws `Error` with the destination and the cause.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path destination);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  /// As `fseek`.
  void seek(std::int64_t offset, int whence);
  [[nodiscard]] std::int64_t position() const;
  /// Does all of `commit` that needs room on the disk, so that several files can appear together.
  void close();
  void commit();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path destination_;  ///< as the user wrote it
  std::filesystem::path target_;       ///< with symbolic links followed
  std::string temporary_;              ///< empty once committed
  std::FILE* file_ = nullptr;
};

/// Throws what writing there would, so that a long run is not spent for nothing.
void check_writable(const std::filesystem::path& destination);

}  // namespace kernelc::study
