#include "study/files/atomic_file.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "study/files/npz_writer.hpp"
#include "study/files/unfinished.hpp"
#include "tests/study/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
namespace fs = std::filesystem;

/// The wait status of a child process that exits with what `action` returns.
template <class Action>
int status_of_child(const Action& action) {
  const pid_t child = fork();
  if (child == 0) _exit(action());
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

TEST_CASE("the destination changes only on commit, and keeps its permissions and links") {
  const ScratchFolder folder;
  const fs::path path = folder.write("x.csv", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("x.csv", folder.path() / "link.csv");
  AtomicFile file(folder.path() / "link.csv");
  file.write("new");
  CHECK(read_whole(path) == "old");
  file.commit();
  CHECK(read_whole(path) == "new");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(files_in(folder.path()) == Names{"link.csv", "x.csv"});
}

TEST_CASE("an unfinished file leaves no trace") {
  const ScratchFolder folder;
  const fs::path path = folder.write("x.npz", "old");

  SUBCASE("when it is abandoned") { AtomicFile(path).write("new"); }
  SUBCASE("when a signal ends the process") {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      const int status = status_of_child([&] {
        std::signal(signal, [](int caught) {
          std::ignore = abandon_unfinished();
          std::signal(caught, SIG_DFL);
          std::raise(caught);
        });
        AtomicFile file(path);
        file.write("new");
        return std::raise(signal);
      });
      CHECK((WIFSIGNALED(status) && WTERMSIG(status) == signal));
    }
  }
  SUBCASE("when the space runs out") {
    std::vector<NamedArray> arrays;
    arrays.push_back({"x", make_array(DType::f64, {100000}, Reals(100000))});
    const int status = status_of_child([&] {
      const rlimit limit = {50000, 50000};
      setrlimit(RLIMIT_FSIZE, &limit);
      std::signal(SIGXFSZ, SIG_IGN);
      AtomicFile file(path);
      return refusal([&] { write_npz(file, arrays); }).ends_with("x.npz: File too large") ? 0 : 1;
    });
    CHECK(status == 0);
  }
  CHECK(files_in(folder.path()) == Names{"x.npz"});
  CHECK(read_whole(path) == "old");
}

TEST_CASE("a destination that cannot be written is known beforehand") {
  const ScratchFolder folder;
  fs::create_directory(folder.path() / "folder.csv");
  check_mentions(refusal([&] { check_writable(folder.path() / "folder.csv"); }), "not a regular file");
  check_mentions(refusal([&] { check_writable(folder.path() / "no/x.csv"); }), "folder does not exist");
  check_mentions(refusal([&] { check_writable(folder.path() / std::string(300, 'x')); }), "too long");
  check_writable(folder.path() / "x.csv");
  CHECK(files_in(folder.path()) == Names{"folder.csv"});
}

}  // namespace
}  // namespace kernelc::study
