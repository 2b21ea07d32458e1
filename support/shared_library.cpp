#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <mutex>

namespace kernelc {
namespace {

std::mutex loading;

void lock() { loading.lock(); }
void unlock() { loading.unlock(); }

[[maybe_unused]] const int fork_waits = pthread_atfork(lock, unlock, unlock);

}  // namespace

void* open_shared_library(const char* path, int flags) {
  const std::lock_guard guard(loading);
  return dlopen(path, flags);
}

int close_shared_library(void* handle) {
  const std::lock_guard guard(loading);
  return dlclose(handle);
}

}  // namespace kernelc
