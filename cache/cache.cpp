#include "cache/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "cache/entry_format.hpp"
#include "cache/private_folder.hpp"
#include "support/error.hpp"

namespace kernelc::cache {
namespace {

namespace fs = std::filesystem;

// An entry is written as HASH.XXXXXX.draft, then renamed to HASH.entry.
constexpr std::string_view entry_suffix = ".entry";
constexpr std::string_view draft_suffix = ".draft";

// Writing takes milliseconds, so a draft this old has lost its writer, even by another machine's clock.
constexpr auto draft_lifetime = std::chrono::hours(1);

[[noreturn]] void fail(const char* action, const fs::path& path) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string(action) + " " + path.string());
}

/// A file that no reader looks at, and that goes again unless it is published.
class Draft {
 public:
  explicit Draft(const fs::path& stem)
      : path_(stem.string().append(".XXXXXX").append(draft_suffix)),
        descriptor_(mkostemps(path_.data(), draft_suffix.size(), O_CLOEXEC)) {
    if (descriptor_ < 0) fail("cannot write in", stem.parent_path());
  }
  ~Draft() {
    close(descriptor_);
    if (!published_) unlink(path_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void append(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
      if (count < 0) fail("cannot write", path_);
      bytes.remove_prefix(count);
    }
  }

  // There is no fsync: what a power cut damages fails its checksum, and is built again.
  void publish_as(const fs::path& name) {
    if (rename(path_.c_str(), name.c_str()) != 0) fail("cannot write", name);
    published_ = true;
  }

 private:
  std::string path_;
  int descriptor_;
  bool published_ = false;
};

struct StoredFile {
  fs::path path;
  std::int64_t bytes;
  fs::file_time_type written;
};

/// Only files named as the store names them count: the folder may be one that holds other things too.
std::vector<StoredFile> list_files(const fs::path& folder, std::string_view suffix, std::error_code& error) {
  std::vector<StoredFile> files;
  for (fs::directory_iterator item(folder, error), end; item != end; item.increment(error)) {
    const std::string name = item->path().filename();
    if (!starts_with_hash(name) || !name.ends_with(suffix)) continue;
    // Either fails if another process has just removed the file; the size also fails for a folder.
    std::error_code no_size;
    std::error_code no_time;
    const auto bytes = static_cast<std::int64_t>(item->file_size(no_size));
    const fs::file_time_type written = item->last_write_time(no_time);
    if (!no_size && !no_time) files.push_back({item->path(), bytes, written});
  }
  return files;
}

fs::path entry_path(const fs::path& folder, std::string_view key) {
  return folder / hash_key(key).append(entry_suffix);
}

void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const StoredFile& draft : list_files(folder, draft_suffix, ignored)) {
    if (fs::file_time_type::clock::now() - draft.written > draft_lifetime) fs::remove(draft.path, ignored);
  }
}

// This takes no lock. A reader has the whole entry in memory before it uses any, and one that comes too late
// has a miss.
void evict(const fs::path& folder, std::int64_t limit, const fs::path& newest) {
  std::error_code ignored;
  std::vector<StoredFile> entries = list_files(folder, entry_suffix, ignored);
  // Another machine's clock may be ahead.
  std::ranges::sort(entries, std::greater(),
                    [&](const StoredFile& entry) { return std::pair(entry.path == newest, entry.written); });
  std::int64_t bytes = 0;
  for (const StoredFile& entry : entries) {
    bytes += entry.bytes;
    if (bytes > limit) fs::remove(entry.path, ignored);
  }
}

}  // namespace

Store::Store(fs::path folder, std::int64_t limit) : folder_(std::move(folder)), limit_(limit) {}

std::optional<std::string> Store::find(std::string_view key) const {
  const fs::path path = entry_path(folder_, key);
  const std::optional<std::string> entry = read_trusted(path);
  if (!entry) return std::nullopt;
  // Many file systems keep no time of reading, so a use counts as a write. A read-only one refuses.
  utimensat(AT_FDCWD, path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  return decode_entry(key, *entry);
}

void Store::insert(std::string_view key, std::string_view payload) const {
  create_private_folder(folder_);
  if (const std::optional<std::string> cause = distrust_of(folder_)) throw Error(*cause);
  const std::string entry = encode_entry(key, payload);
  if (std::ssize(entry) > limit_) throw Error("it is larger than KERNELC_CACHE_LIMIT");
  Draft draft(folder_ / hash_key(key));
  draft.append(entry);
  draft.publish_as(entry_path(folder_, key));
  evict(folder_, limit_, entry_path(folder_, key));
  remove_abandoned_drafts(folder_);
}

Usage Store::usage() const {
  Usage usage;
  std::error_code ignored;
  for (const StoredFile& entry : list_files(folder_, entry_suffix, ignored)) {
    ++usage.entries;
    usage.bytes += entry.bytes;
  }
  return usage;
}

Usage Store::clear() const {
  Usage removed;
  std::error_code error;
  for (const StoredFile& entry : list_files(folder_, entry_suffix, error)) {
    if (!fs::remove(entry.path)) continue;
    ++removed.entries;
    removed.bytes += entry.bytes;
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error(error, "cannot read " + folder_.string());
  }
  remove_abandoned_drafts(folder_);
  return removed;
}

}  // namespace kernelc::cache
