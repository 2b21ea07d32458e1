#include "study/files/placed_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/error.hpp"

namespace kernelc::study {

PlacedFile::PlacedFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("open");
  // A limit on file size then fails a write, and does not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
}

PlacedFile::PlacedFile(const std::filesystem::path& path, int flags)
    : PlacedFile(open(path.c_str(), flags | O_CLOEXEC, 0666), path.string()) {}

// Not /tmp, which is often kept in memory.
PlacedFile PlacedFile::temporary() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string path = folder + "/kernelc-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return {descriptor, fmt::format("a temporary file in {} (TMPDIR chooses the folder)", folder)};
}

PlacedFile::~PlacedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void PlacedFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count == 0) throw Error(fmt::format("{} is cut short", name_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void PlacedFile::write(std::int64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void PlacedFile::resize(std::int64_t bytes) {
  if (ftruncate(descriptor_, bytes) != 0) fail("write");
}

// Some file systems cannot sync a folder, or cannot lock.
void PlacedFile::sync() {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

bool PlacedFile::try_lock() { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void PlacedFile::fail(const char* action) const {
  throw Error(fmt::format("cannot {} {}: {}", action, name_, std::strerror(errno)));
}

}  // namespace kernelc::study
