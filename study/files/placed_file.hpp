#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

namespace kernelc::study {

/// An open file that is read and written at given places. Throws `Error` with its name and the cause.
class PlacedFile {
 public:
  /// `flags` are those of `open`.
  PlacedFile(const std::filesystem::path& path, int flags);
  /// One with no name, which vanishes with the process.
  static PlacedFile temporary();

  PlacedFile(PlacedFile&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  PlacedFile& operator=(PlacedFile&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(name_, other.name_);
    return *this;
  }
  ~PlacedFile();

  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  void write(std::int64_t offset, std::span<const std::byte> bytes);
  void resize(std::int64_t bytes);
  /// Returns once what was written would survive a loss of power.
  void sync();
  /// False if another process holds the lock. It lasts until the file is closed, or the process ends.
  [[nodiscard]] bool try_lock();

 private:
  PlacedFile(int descriptor, std::string name);
  [[noreturn]] void fail(const char* action) const;

  int descriptor_;
  std::string name_;
};

}  // namespace kernelc::study
