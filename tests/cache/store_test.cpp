#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <set>
#include <system_error>
#include <vector>

#include "cache/cache.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::cache {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

std::set<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// Runs `body` in a new process, whose exit status is 0 if it gives true.
pid_t start_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  REQUIRE(child > 0);
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

/// From here on, a write that takes a file past 100 bytes fails, and calls `handler`.
void limit_file_size(void (*handler)(int)) {
  std::signal(SIGXFSZ, handler);
  const rlimit limit = {100, 100};
  setrlimit(RLIMIT_FSIZE, &limit);
}

struct EmptyStore {
  testing::ScratchFolder scratch;
  fs::path folder = scratch.path() / "parent/cache";
  Store store{folder};
  std::string large = std::string(200'000, 'x');

  [[nodiscard]] fs::path only_file() const {
    const std::set<fs::path> files = files_in(folder);
    REQUIRE(files.size() == 1);
    return *files.begin();
  }

  void die_while_inserting(std::string_view key) const {
    const int status = wait_for(start_child([&] {
      limit_file_size([](int) { raise(SIGKILL); });
      store.insert(key, large);
      return true;
    }));
    REQUIRE(WIFSIGNALED(status));
  }
};

TEST_CASE_FIXTURE(EmptyStore, "any bytes come back under their own key only") {
  store.insert("a\0b"sv, "\0\xff\n"sv);
  store.insert("", "");
  CHECK((Store(folder).find("a\0b"sv) == "\0\xff\n"sv));
  CHECK((store.find("") == ""));
  CHECK_FALSE(store.find("a"));
  CHECK_FALSE(store.find("a\0c"sv));
}

TEST_CASE_FIXTURE(EmptyStore, "only an insertion creates the folder, and it is private") {
  CHECK_FALSE(store.find("key"));
  CHECK(store.usage().entries == 0);
  CHECK(store.clear().entries == 0);
  CHECK_FALSE(fs::exists(folder));
  store.insert("key", "payload");
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(EmptyStore, "a damaged entry is a miss, and can be replaced") {
  store.insert("key", "payload");
  const fs::path file = only_file();
  const std::string intact = testing::read_whole(file);
  const auto misses_with = [&](const std::string& content) {
    scratch.write(file, content);
    return !store.find("key");
  };
  REQUIRE_FALSE(misses_with(intact));
  for (std::size_t i = 0; i < intact.size(); ++i) {
    CAPTURE(i);
    CHECK(misses_with(intact.substr(0, i)));
    std::string flipped = intact;
    flipped[i] ^= 1;
    CHECK(misses_with(flipped));
  }
  CHECK(misses_with(intact + '\0'));
  store.insert("key", "payload");
  CHECK((store.find("key") == "payload"));
}

TEST_CASE_FIXTURE(EmptyStore, "an intact entry under another's name is a miss") {
  store.insert("key", "s and a payload");
  const std::string other = testing::read_whole(only_file());
  store.clear();
  store.insert("keys", " and a payload");
  scratch.write(only_file(), other);
  CHECK_FALSE(store.find("keys"));
}

TEST_CASE_FIXTURE(EmptyStore, "a pipe in an entry's place is a miss, not a wait") {
  store.insert("key", "payload");
  const fs::path file = only_file();
  fs::remove(file);
  REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
  CHECK_FALSE(store.find("key"));
}

TEST_CASE_FIXTURE(EmptyStore, "eight processes fill one store at once, and none ever sees half an entry") {
  const auto fill = [&] {
    for (int round = 0; round < 40; ++round) {
      const std::string key = std::to_string(round % 4);
      store.insert(key, key + large);
      if (store.find(key) != key + large) return false;
    }
    return true;
  };
  std::vector<pid_t> children(8);
  for (pid_t& child : children) child = start_child(fill);
  die_while_inserting("0");
  for (const pid_t child : children) CHECK(wait_for(child) == 0);
  CHECK(store.usage().entries == 4);
  CHECK((store.find("0") == "0" + large));
}

TEST_CASE_FIXTURE(EmptyStore, "what a killed writer leaves is no entry, and is cleared once it is old") {
  die_while_inserting("key");
  CHECK_FALSE(store.find("key"));
  CHECK(store.usage().entries == 0);
  store.clear();
  fs::last_write_time(only_file(), fs::file_time_type::clock::now() - 2h);
  store.clear();
  CHECK(fs::is_empty(folder));
}

TEST_CASE_FIXTURE(EmptyStore,
                  "a write that runs out of room throws, keeps the old entry and leaves nothing") {
  store.insert("key", "old");
  const pid_t child = start_child([&] {
    limit_file_size(SIG_IGN);
    try {
      store.insert("key", large);
    } catch (const std::system_error& error) {
      return error.code() == std::errc::file_too_large;
    }
    return false;
  });
  CHECK(wait_for(child) == 0);
  CHECK((store.find("key") == "old"));
  CHECK(files_in(folder).size() == 1);
}

TEST_CASE_FIXTURE(EmptyStore, "a folder that cannot be made is named in the error") {
  const Store blocked(scratch.write("file", "") / "cache");
  CHECK_THROWS_WITH_AS(blocked.insert("key", "payload"), doctest::Contains("file/cache"), std::system_error);
  CHECK_FALSE(blocked.find("key"));
  CHECK(blocked.usage().entries == 0);
}

// Permissions do not bind root.
TEST_CASE_FIXTURE(EmptyStore, "a read-only folder still gives hits" * doctest::skip(geteuid() == 0)) {
  store.insert("key", "payload");
  fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
  CHECK((store.find("key") == "payload"));
  CHECK_THROWS_AS(store.insert("other", "payload"), std::system_error);
  CHECK_THROWS_AS(store.clear(), std::system_error);
  fs::permissions(folder, fs::perms::owner_all);
}

TEST_CASE_FIXTURE(EmptyStore, "a folder that was deleted is made again") {
  store.insert("key", "first");
  fs::remove_all(folder);
  CHECK_FALSE(store.find("key"));
  store.insert("key", "second");
  CHECK((store.find("key") == "second"));
}

TEST_CASE_FIXTURE(EmptyStore, "past the limit, the entries that were used longest ago go") {
  const Store small(folder, 3 * std::ssize(large) + 1000);
  const auto grow_older = [&] {
    for (const fs::path& file : files_in(folder)) fs::last_write_time(file, fs::last_write_time(file) - 1min);
  };
  for (const char* key : {"a", "b", "c"}) {
    small.insert(key, large);
    grow_older();
  }
  CHECK(small.find("a"));
  grow_older();
  const fs::path other = scratch.write(folder / "notes.txt", large);
  small.insert("d", large);
  CHECK_FALSE(small.find("b"));
  for (const char* key : {"a", "c", "d"}) CHECK(small.find(key));

  CHECK_THROWS_WITH(small.insert("e", large + large + large + large),
                    doctest::Contains("KERNELC_CACHE_LIMIT"));
  CHECK(small.usage().entries == 3);
  CHECK(fs::exists(other));
}

TEST_CASE_FIXTURE(EmptyStore, "processes that evict one another's entries see each whole or not at all") {
  const Store small(folder, 2 * std::ssize(large) + 1000);
  const auto churn = [&] {
    for (int round = 0; round < 100; ++round) {
      const std::string key = std::to_string((round + getpid()) % 7);
      if (small.find(key).value_or(key + large) != key + large) return false;
      small.insert(key, key + large);
    }
    return true;
  };
  std::vector<pid_t> children(8);
  for (pid_t& child : children) child = start_child(churn);
  for (const pid_t child : children) CHECK(wait_for(child) == 0);
  CHECK(small.usage().entries <= 2);
}

TEST_CASE_FIXTURE(EmptyStore, "nothing is read that others could have written") {
  store.insert("key", "payload");
  for (const fs::perms open : {fs::perms::group_write, fs::perms::others_write}) {
    for (const fs::path& path : {only_file(), folder}) {
      fs::permissions(path, open, fs::perm_options::add);
      CHECK_FALSE(store.find("key"));
      if (path == folder) CHECK_THROWS_WITH(store.insert("other", ""), doctest::Contains("chmod go-w"));
      fs::permissions(path, open, fs::perm_options::remove);
      CHECK(store.find("key"));
    }
  }
}

// Only root can give a file away.
TEST_CASE_FIXTURE(EmptyStore, "nothing is read that is another user's" * doctest::skip(geteuid() != 0)) {
  store.insert("key", "payload");
  for (const fs::path& path : {only_file(), folder}) {
    REQUIRE(chown(path.c_str(), 12345, 0) == 0);
    CHECK_FALSE(store.find("key"));
    REQUIRE(chown(path.c_str(), 0, 0) == 0);
    CHECK(store.find("key"));
  }
}

TEST_CASE_FIXTURE(EmptyStore, "usage and clear see the entries and nothing else") {
  store.insert("key", "payload");
  const auto bytes = static_cast<std::int64_t>(fs::file_size(only_file()));
  const std::string hash(32, 'a');
  const std::set<fs::path> others = {scratch.write(folder / "diary.entry", "mine"),
                                     scratch.write(folder / (hash + ".txt"), "mine"),
                                     scratch.write(folder / (hash + ".entry/inside"), "mine").parent_path()};
  CHECK(store.usage().entries == 1);
  CHECK(store.usage().bytes == bytes);
  const Usage removed = store.clear();
  CHECK(removed.entries == 1);
  CHECK(removed.bytes == bytes);
  CHECK(files_in(folder) == others);
}

}  // namespace
}  // namespace kernelc::cache
