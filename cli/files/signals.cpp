#include "cli/files/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

namespace kernelc::cli {
namespace {

// A signal handler can reach only what is global.
std::atomic<const char*> unfinished_file = nullptr;
std::atomic<const char*> last_words = nullptr;

void tidy_up_and_end(int signal) {
  if (const char* path = unfinished_file.load()) unlink(path);
  if (const char* message = last_words.exchange(nullptr)) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message, std::strlen(message));
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void watch_for_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What `nohup` or a shell set to be ignored stays ignored.
    struct sigaction present = {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler != SIG_IGN) std::signal(signal, tidy_up_and_end);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

void remove_on_signal(const char* path) {
  watch_for_signals();
  unfinished_file = path;
}

void say_on_signal(const char* message) {
  watch_for_signals();
  last_words = message;
}

}  // namespace kernelc::cli
