#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kernelc::cache {

/// $KERNELC_CACHE_DIR, else $XDG_CACHE_HOME/kernelc, else ~/.cache/kernelc; nothing if there is no home.
[[nodiscard]] std::optional<std::filesystem::path> default_folder();

/// $KERNELC_CACHE_LIMIT, else 512 MiB. Throws `Error` if that is no size.
[[nodiscard]] std::int64_t default_limit();

struct Usage {
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
};

/// A folder of entries, each named by the hash of its key. Any number of processes may share it.
class Store {
 public:
  explicit Store(std::filesystem::path folder, std::int64_t limit = default_limit());

  /// An entry that is absent, damaged, stored for another key or open to other users is a miss.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  /// The entry appears whole or not at all, and those that were used longest ago go until the rest fit in the
  /// limit. Throws `std::system_error` if it cannot be written, and `Error` if it should not be.
  void insert(std::string_view key, std::string_view payload) const;

  [[nodiscard]] Usage usage() const;
  /// Removes the entries, and what killed writers left, and nothing else. Says which entries went.
  /// Throws `std::system_error`.
  Usage clear() const;

 private:
  std::filesystem::path folder_;
  std::int64_t limit_;
};

}  // namespace kernelc::cache
