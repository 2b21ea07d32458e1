#include "runtime/cpu/parallel.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace kernelc {
namespace {

/// Whether each number below `threads` worked once, in a team of that size, with the caller as number 0.
bool is_whole_team(int threads) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<int> calls(threads);
  in_parallel(threads, [&](int thread, int team_size) {
    if (team_size == threads && (thread == 0) == (std::this_thread::get_id() == caller)) ++calls.at(thread);
  });
  return calls == std::vector(threads, 1);
}

TEST_CASE("a team may grow and shrink, and its threads may have gone to sleep") {
  for (const int threads : {2, 1, 5, 2, 3, 9, 4}) CHECK(is_whole_team(threads));
  std::this_thread::sleep_for(3 * spinning_time());
  CHECK(is_whole_team(9));
}

TEST_CASE("callers at the same time each have a whole team, run after run") {
  const auto many_runs = [] {
    int whole = 0;
    for (int run = 0; run < 300; ++run) whole += is_whole_team(2 + run % 3) ? 1 : 0;
    return whole;
  };
  std::vector<std::future<int>> callers(4);
  for (auto& caller : callers) caller = std::async(std::launch::async, many_runs);
  for (auto& caller : callers) CHECK(caller.get() == 300);
}

TEST_CASE("the caller may start a team from within one") {
  std::atomic<int> whole = 0;
  in_parallel(3, [&](int thread, int /*team_size*/) { whole += thread > 0 || is_whole_team(2) ? 1 : 0; });
  CHECK(whole == 3);
  CHECK(is_whole_team(3));
}

}  // namespace
}  // namespace kernelc
