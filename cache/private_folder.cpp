#include "cache/private_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace kernelc::cache {
namespace {

namespace fs = std::filesystem;

bool is_ours(const struct stat& status) { return status.st_uid == geteuid() || status.st_uid == 0; }
bool is_open_to_others(const struct stat& status) { return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0; }

/// What is judged is what was opened, so nobody can swap it in between.
class Opened {
 public:
  Opened(int folder, const fs::path& name, int flags)
      : descriptor(openat(folder, name.c_str(), flags | O_CLOEXEC)) {}
  ~Opened() {
    if (descriptor >= 0) close(descriptor);
  }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;

  [[nodiscard]] std::optional<struct stat> status_if_trusted() const {
    struct stat status = {};
    if (fstat(descriptor, &status) != 0 || !is_ours(status) || is_open_to_others(status)) return std::nullopt;
    return status;
  }

  const int descriptor;
};

}  // namespace

void create_private_folder(const fs::path& folder) {
  fs::path so_far;
  for (const fs::path& part : folder) {
    so_far /= part;
    if (access(so_far.c_str(), F_OK) == 0 || mkdir(so_far.c_str(), S_IRWXU) == 0) continue;
    if (const int error = errno; error != EEXIST)
      throw std::system_error(error, std::generic_category(), "cannot create " + so_far.string());
  }
}

std::optional<std::string> distrust_of(const fs::path& folder) {
  struct stat status = {};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  constexpr const char* remedy = "set KERNELC_CACHE_DIR to a folder of your own";
  if (!is_ours(status)) return fmt::format("{} belongs to another user; {}", folder.string(), remedy);
  if (!is_open_to_others(status)) return std::nullopt;
  return fmt::format("others can write to {}; close it with `chmod go-w`, or {}", folder.string(), remedy);
}

std::optional<std::string> read_trusted(const fs::path& file) {
  const Opened folder(AT_FDCWD, file.parent_path() / ".", O_RDONLY | O_DIRECTORY);
  if (!folder.status_if_trusted()) return std::nullopt;
  // Opening a pipe would wait.
  const Opened entry(folder.descriptor, file.filename(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  const std::optional<struct stat> status = entry.status_if_trusted();
  if (!status || !S_ISREG(status->st_mode)) return std::nullopt;

  std::string bytes(status->st_size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(entry.descriptor, &bytes[done], bytes.size() - done));
    if (count <= 0) return std::nullopt;
    done += count;
  }
  return bytes;
}

}  // namespace kernelc::cache
