#include "support/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace kernelc {
namespace {

[[noreturn]] void fail(int error, const char* what) {
  throw std::system_error(error, std::generic_category(), what);
}

int create_descriptor() {
  const int created = memfd_create("kernelc", MFD_CLOEXEC);
  if (created < 0) fail(errno, "cannot create a file in memory");
  if (created > STDERR_FILENO) return created;
  // The process has closed a standard stream. In its place, this file would be lost to a redirection.
  const int moved = fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int error = errno;
  close(created);
  if (moved < 0) fail(error, "cannot create a file in memory");
  return moved;
}

}  // namespace

MemoryFile::MemoryFile(std::string_view content) : MemoryFile(create_descriptor()) {
  for (off_t offset = 0; !content.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor_, content.data(), content.size(), offset));
    if (count < 0) fail(errno, "cannot write a file in memory");
    content.remove_prefix(count);
    offset += count;
  }
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

// The bits of the inode's number are spelled as steps that lead nowhere.
std::string MemoryFile::unique_path() const {
  struct stat file = {};
  if (fstat(descriptor_, &file) != 0) fail(errno, "cannot examine a file in memory");
  std::string path = "/proc/self/fd/";
  for (ino_t bits = file.st_ino; bits != 0; bits >>= 1) path += (bits & 1) != 0 ? "./" : "/";
  return path + std::to_string(descriptor_);
}

std::string MemoryFile::content() const {
  std::string content;
  std::array<char, 16384> block;
  while (true) {
    const auto offset = static_cast<off_t>(content.size());
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, block.data(), block.size(), offset));
    if (count < 0) fail(errno, "cannot read a file in memory");
    if (count == 0) return content;
    content.append(block.data(), count);
  }
}

}  // namespace kernelc
