#include "compiler/toolchain/subprocess.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "support/memory_file.hpp"

namespace kernelc {
namespace {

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

pid_t spawn(std::string program, std::vector<std::string> arguments, const Redirections& redirections) {
  std::vector<char*> argv = {program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  check(posix_spawn(&child, program.c_str(), redirections.actions(), nullptr, argv.data(), environ));
  return child;
}

}  // namespace

FinishedProcess run_process(const std::filesystem::path& program, std::vector<std::string> arguments,
                            std::string_view input) {
  const MemoryFile source(input);
  const MemoryFile output;
  const MemoryFile errors;
  Redirections redirections;
  redirections.add(STDIN_FILENO, source);
  redirections.add(STDOUT_FILENO, output);
  redirections.add(STDERR_FILENO, errors);
  const pid_t child = spawn(program, std::move(arguments), redirections);

  FinishedProcess finished;
  int status = 0;
  // The only failure left is ECHILD: the child has ended, and its status went elsewhere.
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child) {
    if (WIFEXITED(status)) finished.exit_status = WEXITSTATUS(status);
    if (WIFSIGNALED(status)) finished.signal = WTERMSIG(status);
  }
  finished.output = output.content();
  finished.errors = errors.content();
  return finished;
}

}  // namespace kernelc
