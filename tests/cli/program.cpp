#include "tests/cli/program.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "study/files/npz_reader.hpp"
#include "study/text/characters.hpp"

namespace kernelc::testing {

Program::Program() {
  static const ScratchFolder shared_cache;
  environment["KERNELC_CACHE_DIR"] = shared_cache.path();
  folder.write("decay.dsl", R"(model decay {
  param k = 1
  param tag = uniform(0, 1)
  state x = 1
  x' = -k * x
  solve { t1 = 1; rtol = 1e-10; atol = 1e-12 }
}
)");
}

pid_t Program::start(std::string_view arguments, int out, int err) {
  Names words = {KERNELC_PROGRAM};
  for (const std::string_view word : study::split(arguments, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const std::filesystem::path out_file = captures_.write("out", "");
  const std::filesystem::path err_file = captures_.write("err", "");

  const pid_t process = fork();
  if (process < 0) throw std::runtime_error("cannot start a process");
  if (process > 0) return process;
  dup2(out >= 0 ? out : open(out_file.c_str(), O_WRONLY), STDOUT_FILENO);
  dup2(err >= 0 ? err : open(err_file.c_str(), O_WRONLY), STDERR_FILENO);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  std::signal(SIGINT, SIG_DFL);  // a test run in the background inherits it ignored
  if (chdir(folder.path().c_str()) == 0) execv(argv[0], argv.data());
  _exit(127);
}

Outcome Program::finish(pid_t process) {
  int status = 0;
  rusage usage = {};
  REQUIRE(wait4(process, &status, 0, &usage) == process);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_whole(captures_.path() / "out"),
          .err = read_whole(captures_.path() / "err"),
          .peak_bytes = usage.ru_maxrss * 1024};
}

Outcome Program::run(std::string_view arguments) { return finish(start(arguments)); }

Outcome Program::succeed(std::string_view arguments) {
  Outcome outcome = run(arguments);
  REQUIRE_MESSAGE(outcome.status == 0, std::string(arguments), ": ", outcome.err);
  return outcome;
}

void Program::use_empty_cache() { environment["KERNELC_CACHE_DIR"] = captures_.path() / "cache"; }

std::string Program::text_of(const std::string& file) const { return read_whole(folder.path() / file); }

Names Program::names_in(const std::string& npz) const {
  return study::NpzReader(folder.path() / npz).names();
}

Array Program::array_in(const std::string& npz, std::string_view name) const {
  const study::NpzReader archive(folder.path() / npz);
  const auto found = std::ranges::find(archive.names(), name);
  REQUIRE(found != archive.names().end());
  return archive.open(found - archive.names().begin()).read();
}

}  // namespace kernelc::testing
