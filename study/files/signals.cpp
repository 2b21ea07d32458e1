#include "study/files/signals.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <stdexcept>

namespace kernelc::study {
namespace {

// A signal handler can reach only what is global.
constexpr const char* usual_words = "kernelc: interrupted\n";
std::array<std::atomic<const char*>, 8> unfinished_files;
std::atomic<const char*> last_words = usual_words;

void tidy_up_and_end(int signal) {
  for (const char* path : unfinished_files) {
    if (path != nullptr) unlink(path);
  }
  if (const char* message = last_words.exchange(nullptr)) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message, std::strlen(message));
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

void remove_on_signal(const char* path) {
  for (std::atomic<const char*>& place : unfinished_files) {
    if (const char* vacant = nullptr; place.compare_exchange_strong(vacant, path)) return;
  }
  throw std::logic_error("too many output files are open at once");
}

void keep_on_signal(const char* path) {
  for (std::atomic<const char*>& place : unfinished_files) {
    if (place == path) place = nullptr;
  }
}

void say_on_signal(const char* message) { last_words = message != nullptr ? message : usual_words; }

}  // namespace kernelc::study
