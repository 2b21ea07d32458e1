#include "study/files/atomic_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include "study/files/unfinished.hpp"
#include "support/error.hpp"
#include "support/thread_id.hpp"

namespace kernelc::study {

AtomicFile::AtomicFile(std::filesystem::path destination) : destination_(std::move(destination)) {
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(destination_, error);
  if (error) fail(error.message());

  // A rename would replace these without complaint.
  struct stat existing = {};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) fail("it exists and is not a regular file");
  if (exists && access(target_.c_str(), W_OK) != 0) fail_with_errno();

  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  temporary_ = target_.parent_path() / fmt::format(".kernelc-{}-{:x}.partial", thread_id(), now);
  remove_on_signal(temporary_.c_str());
  file_ = std::fopen(temporary_.c_str(), "wbxe");
  if (file_ == nullptr) {
    keep_on_signal(temporary_.c_str());
    if (errno == ENOENT) fail("its folder does not exist");
    fail_with_errno();
  }
  if (exists) fchmod(fileno(file_), existing.st_mode & ACCESSPERMS);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  keep_on_signal(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail_with_errno();
}

void AtomicFile::seek(std::int64_t offset, int whence) {
  if (fseeko(file_, offset, whence) != 0) fail_with_errno();
}

std::int64_t AtomicFile::position() const { return ftello(file_); }

// Without the sync, a loss of power could leave the new name on an empty file. Some file systems have none.
void AtomicFile::close() {
  if (std::fflush(file_) != 0 || (fdatasync(fileno(file_)) != 0 && errno != EINVAL)) fail_with_errno();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_with_errno();
}

void AtomicFile::commit() {
  if (file_ != nullptr) close();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
  keep_on_signal(temporary_.c_str());
  temporary_.clear();
}

void AtomicFile::fail(std::string_view cause) const {
  throw Error(fmt::format("cannot write {}: {}", destination_.string(), cause));
}

void AtomicFile::fail_with_errno() const { fail(std::strerror(errno)); }

void check_writable(const std::filesystem::path& destination) { const AtomicFile trial(destination); }

}  // namespace kernelc::study
