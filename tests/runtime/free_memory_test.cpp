#include "support/free_memory.hpp"

#include <doctest/doctest.h>

#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

TEST_CASE("free memory is the least that the machine and the control groups leave") {
  const ScratchFolder root;
  root.write("proc/meminfo",
             "MemTotal: 1000 kB\nCached: 600 kB\nSwapFree: 10 kB\nAnonPages: 300 kB\nShmem: 100 kB\n");
  CHECK(free_memory(root.path()) == 610 * 1024);

  SUBCASE("v2") {
    root.write("proc/self/mountinfo", "30 23 0:26 / /groups rw - cgroup2 cgroup2 rw\n");
    root.write("proc/self/cgroup", "0::/job/task\n");
    root.write("groups/job/task/memory.max", "max\n");
    root.write("groups/job/memory.max", "50000\n");
    root.write("groups/job/memory.stat", "anon 8000\nfile 30000\nshmem 2000\n");
    CHECK(free_memory(root.path()) == 40'000 + 10 * 1024);
    root.write("groups/job/memory.swap.max", "0\n");
    CHECK(free_memory(root.path()) == 40'000);
  }
  SUBCASE("v1") {
    root.write("proc/self/mountinfo", "30 23 0:26 / /groups rw - cgroup cgroup rw,memory\n");
    root.write("proc/self/cgroup", "4:cpu:/other\n3:memory:/job\n");
    root.write("groups/job/memory.limit_in_bytes", "50000\n");
    root.write("groups/job/memory.memsw.limit_in_bytes", "51000\n");
    root.write("groups/job/memory.stat", "total_cache 30000\ntotal_rss 8000\n");
    CHECK(free_memory(root.path()) == 43'000);
  }
}

TEST_CASE("results that fit one by one, but not together, are refused before the run") {
  const Model model = compile("kernel k { output a = 1.5; output b = 2.5; output c = 3.5; output d = 4.5 }");
  Request request;
  request.count(static_cast<std::int64_t>(free_memory() / 2 / sizeof(double)));
  request.progress = [](std::int64_t, std::int64_t) { FAIL("it started"); };
  CHECK_THROWS_WITH_AS(std::ignore = model.run(request), doctest::Contains("--out DIR/"), NotEnoughMemory);
}

}  // namespace kernelc::testing
