#include "study/files/unfinished.hpp"

#include <unistd.h>

#include <array>
#include <atomic>

namespace kernelc::study {
namespace {

// A signal handler can reach only what is global.
std::array<std::atomic<const char*>, 64> unfinished_files;
std::atomic<const char*> advice_on_signal;

}  // namespace

void remove_on_signal(const char* path) {
  for (std::atomic<const char*>& place : unfinished_files) {
    if (const char* vacant = nullptr; place.compare_exchange_strong(vacant, path)) return;
  }
}

void keep_on_signal(const char* path) {
  for (std::atomic<const char*>& place : unfinished_files) {
    if (place == path) place = nullptr;
  }
}

void say_on_signal(const char* advice) { advice_on_signal = advice; }

const char* abandon_unfinished() noexcept {
  for (const char* path : unfinished_files) {
    if (path != nullptr) unlink(path);
  }
  return advice_on_signal;
}

}  // namespace kernelc::study
