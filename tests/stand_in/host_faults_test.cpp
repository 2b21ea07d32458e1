// Faults planted in the host's calls, each beside a sound control, and the settings that shape the answers.

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <utility>

#include "tests/stand_in/client.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* host_source = "KERNEL increment(unsigned* value) { ++*value; }";

struct Host : Client {
  Host() : Client(host_source) {}
};

/// Whether a process that reads the address is killed for it.
bool reading_crashes(CUdeviceptr address) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGSEGV, SIG_DFL);
    _exit(*reinterpret_cast<const volatile char*>(address));  // NOLINT(performance-no-int-to-ptr)
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

TEST_CASE_FIXTURE(Host, "each thread needs a current context") {
  CHECK_NOTHROW(allocate(1));
  CHECK_CAUGHT(std::async(std::launch::async, [&] { allocate(1); }).get(), "no context is current");
  CU(cuCtxPopCurrent, 4000, nullptr);
  CHECK_CAUGHT(allocate(1), "no context is current");
}

TEST_CASE_FIXTURE(Host, "the host cannot read device memory") {
  const CUdeviceptr value = zeros(1);
  synchronize();
  CHECK(reading_crashes(value));
  CHECK_FALSE(reading_crashes(CUdeviceptr(pinned(1))));
}

TEST_CASE_FIXTURE(Host, "a result is not there until the host waits for its copy") {
  const CUdeviceptr value = zeros(1);
  unsigned* result = pinned(1);
  CUevent computed = nullptr;
  CU(cuEventCreate, 2000, &computed, CU_EVENT_DISABLE_TIMING);
  launch("increment", {}, {value});
  CU(cuEventRecord, 2000, computed, stream);
  CU(cuMemcpyDtoHAsync, 3020, result, value, sizeof *result, stream);
  CHECK(*result != 1);
  CU(cuEventSynchronize, 2000, computed);
  CU(cuStreamSynchronize, 2000, new_stream());
  CHECK(*result != 1);
  synchronize();
  CHECK(*result == 1);
}

TEST_CASE_FIXTURE(Host, "an upload reads its source when it runs") {
  const CUdeviceptr value = allocate(1);
  unsigned* staged = pinned(1);
  *staged = 1;
  CU(cuMemcpyHtoDAsync, 3020, value, staged, sizeof *staged, stream);
  *staged = 2;
  CHECK(download(value, 1)[0] == 2);
}

TEST_CASE_FIXTURE(Host, "a copy stays within pinned memory and within its allocation") {
  unsigned pageable = 0;
  CHECK_NOTHROW(CU(cuMemcpyHtoDAsync, 3020, allocate(2), pinned(2), 8, stream));
  CHECK_CAUGHT(CU(cuMemcpyHtoDAsync, 3020, allocate(1), &pageable, 4, stream), "needs pinned memory");
  CHECK_CAUGHT(CU(cuMemcpyDtoHAsync, 3020, pinned(1), zeros(2), 8, stream), "needs pinned memory");
  CHECK_CAUGHT(CU(cuMemcpyHtoDAsync, 3020, allocate(1), pinned(2), 8, stream), "out of bounds");
}

TEST_CASE_FIXTURE(Host, "work on two streams races unless something orders it") {
  const CUdeviceptr value = zeros(1);
  CUevent zeroed = nullptr;
  CU(cuEventCreate, 2000, &zeroed, 0);
  CU(cuEventRecord, 2000, zeroed, stream);
  CUstream first = std::exchange(stream, new_stream());
  SUBCASE("an event") { CU(cuStreamWaitEvent, 3020, stream, zeroed, 0); }
  SUBCASE("the host") { CU(cuEventSynchronize, 2000, zeroed); }
  launch("increment", {}, {value});
  CHECK(download(value, 1)[0] == 1);

  // The race is seen although the host waits for one stream, and only then for the other.
  launch("increment", {}, {value});
  CU(cuMemsetD8Async, 3020, value, 0, 4, first);
  synchronize();
  CHECK_CAUGHT(CU(cuStreamSynchronize, 2000, first), "no stream, event or graph edge puts first");
}

TEST_CASE_FIXTURE(Host, "the null stream is ordered only with blocking streams") {
  stream = nullptr;
  const CUdeviceptr first = zeros(1);
  stream = new_stream(CU_STREAM_DEFAULT);
  launch("increment", {}, {first});
  CHECK(download(first, 1)[0] == 1);

  stream = nullptr;
  const CUdeviceptr second = zeros(1);
  stream = new_stream(CU_STREAM_NON_BLOCKING);
  launch("increment", {}, {second});
  CHECK_CAUGHT(synchronize(), "read of unwritten memory");
}

TEST_CASE_FIXTURE(Host, "what has been freed cannot be used") {
  const CUdeviceptr value = allocate(1);
  CU(cuMemFree, 3020, value);
  CHECK_CAUGHT(CU(cuMemFree, 3020, value), "not that of a live allocation");
  const long long objects = stand_in_count("live_objects");
  CU(cuStreamDestroy, 4000, stream);
  CHECK(stand_in_count("live_objects") == objects - 1);
  CHECK_CAUGHT(synchronize(), "not that of a live stream");
}

TEST_CASE_FIXTURE(Host, "memory runs out at its limit, whatever is reported, and is counted") {
  const ScopedVariable memory("KERNELC_STAND_IN_MEMORY", "1000");
  const auto reported_free = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    CU(cuMemGetInfo, 3020, &free, &total);
    return free;
  };
  const long long before = stand_in_count("live_bytes");
  CHECK(stand_in_count("peak_bytes") >= before);
  const CUdeviceptr most = allocate<char>(600);
  CHECK(reported_free() == 400);

  const ScopedVariable claim("KERNELC_STAND_IN_REPORTED_FREE", "5000");
  CHECK(reported_free() == 5000);
  CHECK_CAUGHT(allocate<char>(401), "CUDA_ERROR_OUT_OF_MEMORY");
  allocate<char>(400);
  CU(cuMemFree, 3020, most);
  CHECK(stand_in_count("peak_bytes") == before + 1000);
  CHECK(stand_in_count("peak_bytes") == before + 400);
}

TEST_CASE_FIXTURE(Host, "a cubin loads only on its architecture, and with its source at hand") {
  const auto load = [] {
    CUmodule module = nullptr;
    CU(cuModuleLoadData, 2000, &module, compile_to_cubin(host_source).data());
  };
  CHECK_NOTHROW(load());
  const ScratchFolder empty;
  const ScopedVariable folder("KERNELC_STAND_IN_DIR", empty.path().c_str());
  CHECK_CAUGHT(load(), "no source is recorded");
  const ScopedVariable architecture("KERNELC_STAND_IN_ARCH", "120");
  CHECK_CAUGHT(load(), "a cubin for sm_90 does not run on sm_120");
}

TEST_CASE("a machine may have no device") {
  const ScopedVariable devices("KERNELC_STAND_IN_DEVICES", "0");
  CHECK_CAUGHT(CU(cuInit, 2000, 0), "CUDA_ERROR_NO_DEVICE");
}

TEST_CASE("entry points follow the version that is asked for") {
  const ScopedVariable driver_version("KERNELC_STAND_IN_DRIVER_VERSION", "12040");
  const auto is_offered = [](const char* name, int version) {
    const auto find = reinterpret_cast<PFN_cuGetProcAddress_v12000>(stand_in_symbol("cuGetProcAddress_v2"));
    void* function = &version;
    throw_unless_success(find(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr));
    return function != nullptr;
  };
  CHECK(is_offered("cuGraphConditionalHandleCreate", 12040));
  CHECK_FALSE(is_offered("cuGraphConditionalHandleCreate", 12000));
  CHECK_FALSE(is_offered("cuMemAlloc_v2", 12040));
  CHECK_CAUGHT(is_offered("cuInit", 12050), "above the driver's");
}

}  // namespace
}  // namespace kernelc::testing
