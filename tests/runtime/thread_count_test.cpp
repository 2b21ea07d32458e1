#include "runtime/cpu/thread_count.hpp"

#include <doctest/doctest.h>
#include <sched.h>

#include <future>

#include "runtime/cpu/cgroup_quota.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc {
namespace {

TEST_CASE("the least limit wins, and a quota is rounded up") {
  CHECK(thread_count_within(2048, std::nullopt, "") == 2048);
  CHECK(thread_count_within(8, 2.5, "") == 3);
  CHECK(thread_count_within(8, 0.01, "") == 1);
  CHECK(thread_count_within(8, 1e12, "") == 8);
  CHECK(thread_count_within(8, 4.0, "2") == 2);
  CHECK(thread_count_within(8, 4.0, "6") == 4);
  CHECK(thread_count_within(8, std::nullopt, "64") == 8);
  CHECK(thread_count_within(0, std::nullopt, "") == 1);
}

TEST_CASE("OMP_NUM_THREADS may be a list, and junk in it is no limit") {
  CHECK(thread_count_within(8, std::nullopt, "4,2") == 4);
  CHECK(thread_count_within(8, std::nullopt, " 3 , 1") == 3);
  for (const std::string_view junk : {" ", "0", "-2", "two", "2x", "2.5", ",2", "99999999999999999999"}) {
    CAPTURE(junk);
    CHECK(thread_count_within(8, std::nullopt, junk) == 8);
  }
}

TEST_CASE("the default reads the environment") {
  const testing::ScopedVariable limit("OMP_NUM_THREADS", "1");
  CHECK(default_thread_count() == 1);
}

TEST_CASE("the default reads the affinity mask") {
  const auto count_when_pinned = [] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 ? default_thread_count() : -1;
  };
  // On a thread of its own, so that the other tests keep their CPUs.
  CHECK(std::async(std::launch::async, count_when_pinned).get() == 1);
}

struct MadeUpSystem {
  testing::ScratchFolder root;

  [[nodiscard]] double quota() const { return cgroup_cpu_quota(root.path()).value_or(unlimited); }
  static constexpr double unlimited = -1;
};

TEST_CASE_FIXTURE(MadeUpSystem, "a system without cgroups has no quota") { CHECK(quota() == unlimited); }

TEST_CASE_FIXTURE(MadeUpSystem, "under cgroup v2 the tightest of a group and its ancestors counts") {
  root.write("proc/self/mountinfo",
             "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
             "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  root.write("proc/self/cgroup", "0::/jobs/job:7/step\n");
  root.write("sys/fs/cgroup/jobs/other/cpu.max", "1000 100000\n");
  root.write("sys/fs/cgroup/jobs/job:7/step/cpu.max", "max 100000\n");
  CHECK(quota() == unlimited);
  root.write("sys/fs/cgroup/jobs/job:7/cpu.max", "400000 100000\n");
  CHECK(quota() == 4);
  root.write("sys/fs/cgroup/jobs/cpu.max", "125000 50000\n");
  CHECK(quota() == 2.5);
  root.write("sys/fs/cgroup/jobs/job:7/step/cpu.max", "50000 100000\n");
  CHECK(quota() == 0.5);
}

TEST_CASE_FIXTURE(MadeUpSystem, "a container with its own cgroup namespace finds its limit at the top") {
  root.write("proc/self/mountinfo", "30 22 0:26 / /control\\040groups ro - cgroup2 cgroup rw\n");
  root.write("proc/self/cgroup", "0::/\n");
  root.write("control groups/cpu.max", "200000 100000\n");
  CHECK(quota() == 2);
  for (const std::string_view junk : {"", "junk", "100000", "100000 0"}) {
    CAPTURE(junk);
    root.write("control groups/cpu.max", junk);
    CHECK(quota() == unlimited);
  }
}

TEST_CASE_FIXTURE(MadeUpSystem, "under cgroup v1 the cpu controller counts, wherever it is mounted from") {
  root.write("proc/self/mountinfo",
             "31 22 0:27 /docker/abc /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
             "32 22 0:28 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
             "33 22 0:29 / /sys/fs/cgroup/unified ro - cgroup2 cgroup2 rw\n");
  root.write("proc/self/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/abc/inner\n0::/\n");
  const auto limit = [&](const std::string& group, std::string_view microseconds) {
    root.write("sys/fs/cgroup/cpu,cpuacct/" + group + "/cpu.cfs_quota_us", microseconds);
    root.write("sys/fs/cgroup/cpu,cpuacct/" + group + "/cpu.cfs_period_us", "100000\n");
  };
  limit("inner", "-1\n");
  CHECK(quota() == unlimited);
  limit(".", "300000\n");
  CHECK(quota() == 3);
  limit("inner", "150000\n");
  CHECK(quota() == 1.5);
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/docker/another\n");
  CHECK(quota() == unlimited);
}

}  // namespace
}  // namespace kernelc
