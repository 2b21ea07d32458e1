#pragma once

#include <optional>
#include <vector>

#include "study/files/placed_file.hpp"

namespace kernelc::study {

/// Bytes that are appended and then read at any place. All but the last MiB lie in a temporary file, unless
/// none can be made.
class Spool {
 public:
  void append(std::span<const std::byte> bytes);
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  /// Gives up its file, if it has at most so many bytes.
  void move_to_memory(std::int64_t most_bytes);

 private:
  void make_room();

  std::optional<PlacedFile> file_;
  bool may_have_file_ = true;
  std::int64_t bytes_in_file_ = 0;
  std::vector<std::byte> rest_;
};

}  // namespace kernelc::study
