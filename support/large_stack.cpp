#include "support/large_stack.hpp"

#include <pthread.h>

#include <algorithm>
#include <future>
#include <system_error>

namespace kernelc {

void run_on_large_stack(const std::function<void()>& work, int levels) {
  // Address space only: pages are touched as they are needed.
  constexpr std::size_t bytes_for_a_level = 12 << 10;
  const std::size_t stack_bytes = std::max(levels, levels_on_large_stack) * bytes_for_a_level;
  using Task = std::packaged_task<void()>;
  Task task(work);
  std::future<void> outcome = task.get_future();
  const auto run = [](void* pending) -> void* {
    (*static_cast<Task*>(pending))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (failure != 0)
    throw std::system_error(failure, std::generic_category(), "cannot start the compiler's thread");
  pthread_join(thread, nullptr);
  outcome.get();
}

}  // namespace kernelc
