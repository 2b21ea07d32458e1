#include "cli/signals.hpp"

#include <kernelc/commands.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace kernelc::cli {
namespace {

void say(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void tidy_up_and_end(int signal) {
  static std::atomic_flag has_spoken;
  const char* advice = kernelc_abandon();
  if (!has_spoken.test_and_set()) {
    say("kernelc: interrupted");
    if (advice != nullptr) {
      say("; ");
      say(advice);
    }
    say("\n");
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void watch_for_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What `nohup` or a shell set to be ignored stays ignored.
    struct sigaction present = {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler != SIG_IGN) std::signal(signal, tidy_up_and_end);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace kernelc::cli
