#include "compiler/toolchain/subprocess.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>
#include <utility>

#include "support/memory_file.hpp"

namespace kernelc {
namespace {

using Milliseconds = std::chrono::milliseconds;

// The same on every architecture. The headers that the wheel is built with are too old to name it.
constexpr long pidfd_open_call = 434;

void check(int error) {
  if (error != 0) throw std::system_error(error, std::generic_category());
}

class Redirections {
 public:
  Redirections() { check(posix_spawn_file_actions_init(&actions_)); }
  ~Redirections() { posix_spawn_file_actions_destroy(&actions_); }
  Redirections(const Redirections&) = delete;
  Redirections& operator=(const Redirections&) = delete;

  void add(int stream, const MemoryFile& file) {
    check(posix_spawn_file_actions_adddup2(&actions_, file.descriptor(), stream));
  }
  [[nodiscard]] const posix_spawn_file_actions_t* actions() const { return &actions_; }

 private:
  posix_spawn_file_actions_t actions_{};
};

pid_t spawn(std::string program, std::vector<std::string> arguments, std::vector<std::string> variables,
            const Redirections& redirections) {
  std::vector<char*> argv = {program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  for (char** own = environ; own != nullptr && *own != nullptr; ++own) environment.push_back(*own);
  environment.push_back(nullptr);
  pid_t child = 0;
  check(
      posix_spawn(&child, program.c_str(), redirections.actions(), nullptr, argv.data(), environment.data()));
  return child;
}

/// A running process, which does not outlive this.
class Child {
 public:
  explicit Child(pid_t id) : id_(id), ending_(static_cast<int>(syscall(pidfd_open_call, id, 0))) {}
  ~Child() {
    if (!has_ended_) {
      kill(id_, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
    }
    if (ending_ >= 0) close(ending_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Where the system cannot wake us at its end, we have to look more often.
  [[nodiscard]] Milliseconds nap() const { return Milliseconds(ending_ >= 0 ? 50 : 2); }

  bool ends_within_a_nap(FinishedProcess& finished) {
    pollfd ending{.fd = ending_, .events = POLLIN};
    // A signal must not shorten it, since naps are the measure of time.
    const auto until = std::chrono::steady_clock::now() + nap();
    for (auto left = nap(); left.count() > 0 && poll(&ending, 1, static_cast<int>(left.count())) < 0;)
      left = std::chrono::ceil<Milliseconds>(until - std::chrono::steady_clock::now());

    int status = 0;
    // The only failure is ECHILD: the child has ended, and its status went elsewhere.
    const pid_t reaped = waitpid(id_, &status, WNOHANG);
    if (reaped == id_ && WIFEXITED(status)) finished.exit_status = WEXITSTATUS(status);
    if (reaped == id_ && WIFSIGNALED(status)) finished.signal = WTERMSIG(status);
    has_ended_ = reaped != 0;
    return has_ended_;
  }

  /// Since the last call. Where that cannot be known, it has.
  bool has_computed() {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(id_, &clock) != 0 || clock_gettime(clock, &used) != 0) return true;
    const std::pair now(used.tv_sec, used.tv_nsec);
    return std::exchange(used_, now) != now;
  }

 private:
  pid_t id_;
  int ending_;
  bool has_ended_ = false;
  std::pair<time_t, long> used_;
};

// Naps are counted in place of the clock, which would run on while the whole job is suspended.
void wait_for(pid_t id, const Patience& patience, FinishedProcess& finished) {
  Child child(id);
  Milliseconds total{};
  Milliseconds idle{};
  while (!child.ends_within_a_nap(finished)) {
    if (patience.interruption) patience.interruption();
    total += child.nap();
    idle = child.has_computed() ? Milliseconds{} : idle + child.nap();
    if (idle >= patience.idle || total >= patience.total) {
      finished.given_up_after = total;
      return;
    }
  }
}

}  // namespace

FinishedProcess run_process(const std::filesystem::path& program, std::vector<std::string> arguments,
                            std::string_view input, const Patience& patience,
                            std::vector<std::string> variables) {
  const MemoryFile source(input);
  const MemoryFile output;
  const MemoryFile errors;
  Redirections redirections;
  redirections.add(STDIN_FILENO, source);
  redirections.add(STDOUT_FILENO, output);
  redirections.add(STDERR_FILENO, errors);

  FinishedProcess finished;
  wait_for(spawn(program, std::move(arguments), std::move(variables), redirections), patience, finished);
  finished.output = output.content();
  finished.errors = errors.content();
  return finished;
}

}  // namespace kernelc
