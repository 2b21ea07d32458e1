// The runner against a module written by hand, whose samples last as long as the test says.

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "runtime/cpu/runner.hpp"

namespace kernelc::testing {
namespace {

constexpr int lanes = 4;

enum class Pace { fast, slow };

/// A batch with no steps. Each vector of a slow one sleeps, and so is certain to prove long.
class Batch {
 public:
  Batch(abi::Count samples, Pace pace, int threads, double operations = 10)
      : visits_(samples),
        pace_(pace),
        runner_(module, {.start_and_finish = operations}, {.inputs = &input_, .samples = samples},
                Mode::persistent, threads) {}

  /// Requires that every row is visited once, and says how many threads there were.
  int run(const Progress& progress = {}) {
    std::ranges::fill(visits_, 0);
    const CpuRun run = runner_.run(progress);
    REQUIRE(run.tally.finished == std::ssize(visits_));
    REQUIRE(std::ranges::count(visits_, 1) == std::ssize(visits_));
    return run.threads;
  }

 private:
  struct Claim {
    abi::Count row;
    abi::Count end;
  };

  static bool advance(const abi::Launch* launch, void* worker, abi::Count budget, abi::Tally* tally) {
    Batch& batch = *static_cast<Batch*>(const_cast<void*>(launch->inputs->data));
    for (Claim& claim = *static_cast<Claim*>(worker); budget > 0; --budget) {
      if (claim.row >= claim.end) {
        claim.row = std::atomic_ref(*launch->next_row).fetch_add(launch->claim);
        claim.end = std::min(claim.row + launch->claim, launch->samples);
        if (claim.row >= claim.end) return false;
      }
      if (batch.pace_ == Pace::slow) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      for (int lane = 0; lane < lanes && claim.row < claim.end; ++lane, ++tally->finished)
        ++batch.visits_[claim.row++];
    }
    return true;
  }

  static constexpr abi::Module module = {.lanes = lanes, .worker_bytes = sizeof(Claim), .advance = advance};

  std::vector<int> visits_;
  Pace pace_;
  abi::Input input_ = {this};
  CpuRunner runner_;
};

}  // namespace

TEST_CASE("a batch that looks small gets a team once it has proved long, and keeps it") {
  Batch batch(101, Pace::slow, 3);
  for (int run = 0; run < 4; ++run) CHECK(batch.run() == 3);
}

TEST_CASE("a batch whose fixed work is large has a team") {
  CHECK(Batch(101, Pace::fast, 3, 1e6).run() == 3);
}

TEST_CASE("there are no more threads than vectors, or than were asked for") {
  CHECK(Batch(lanes, Pace::slow, 8, 1e6).run() == 1);
  CHECK(Batch(lanes + 1, Pace::slow, 8, 1e6).run() == 2);
  CHECK(Batch(101, Pace::slow, 1, 1e6).run() == 1);
  CHECK(Batch(0, Pace::slow, 8, 1e6).run() == 1);
}

TEST_CASE("a small batch stays on the calling thread") {
  // A run that the system interrupts looks long, so not every one can be required to.
  Batch batch(37, Pace::fast, 8);
  int alone = 0;
  for (int run = 0; run < 1000; ++run) alone += batch.run() == 1 ? 1 : 0;
  CHECK(alone > 0);
}

TEST_CASE("a short run has a team only while the threads are awake and have been of use") {
  using namespace std::chrono_literals;
  RunHistory history(1us);
  Clock::time_point now{1h};
  const auto record = [&](std::chrono::microseconds length, Seconds work, int threads) {
    history.record(now, now + length, work, threads);
    now += length;
  };
  const auto wants_team = [&] { return history.expected_work() >= history.least_work_for_a_team(now); };
  record(20us, 20us, 1);
  CHECK(!wants_team());
  record(20us, 20us, 1);
  CHECK(wants_team());
  now += 1s;
  CHECK(!wants_team());

  record(500us, 20us, 2);
  CHECK(wants_team());
  record(11us, 20us, 2);
  record(60us, 20us, 2);
  CHECK(wants_team());
  record(60us, 20us, 2);
  CHECK(!wants_team());
  now += 5ms;
  CHECK(wants_team());
}

TEST_CASE("a run that was abandoned leaves nothing behind for the next") {
  Batch batch(401, Pace::slow, 2);
  const Progress stop = [](std::int64_t finished, std::int64_t) {
    if (finished > 20) throw std::domain_error("enough");
  };
  CHECK_THROWS_AS(batch.run(stop), std::domain_error);
  CHECK(batch.run() == 2);
}

}  // namespace kernelc::testing
