// Built modules of format 1 hold device code that no test can run without a GPU. If the runtime's structures
// change, it must still hand such modules these.

#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

#include "module/device_abi.hpp"

namespace kernelc::abi {

using Offsets = std::vector<std::size_t>;

TEST_CASE("device code of format 1 finds each field where it was") {
  CHECK(Offsets{offsetof(Job, launch), offsetof(Job, carried), offsetof(Job, slots), offsetof(Job, scratch),
                offsetof(Job, maps), offsetof(Job, counters), offsetof(Job, budget),
                offsetof(Job, reorders)} == Offsets{0, 72, 80, 88, 96, 112, 120, 128});
  CHECK(Offsets{offsetof(Counters, next_row), offsetof(Counters, finished), offsetof(Counters, steps),
                offsetof(Counters, lane_steps), offsetof(Counters, rounds), offsetof(Counters, listed),
                offsetof(Counters, span), offsetof(Counters, go_on),
                sizeof(Counters)} == Offsets{0, 8, 16, 24, 32, 40, 48, 68, 72});
  CHECK(block_threads == 128);
  CHECK(steps_per_round == 16);
}

}  // namespace kernelc::abi
