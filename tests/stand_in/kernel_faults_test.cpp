// Faults planted in device code, each beside a sound control.

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <numbers>

#include "tests/stand_in/client.hpp"
#include "tests/support/scoped_variable.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* kernel_source = R"(
using u64 = unsigned long long;
__constant__ unsigned table[] = {3, 5, 7, 11};
__device__ __forceinline__ unsigned number() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL count(unsigned* total) { atomicAdd(total, 1U); }
KERNEL count_plainly(unsigned* total) { ++*total; }
KERNEL count_and_peek(unsigned* total) { atomicAdd(total, 1U); total[1 + number()] = *total; }
KERNEL take_tickets(unsigned* tickets) { tickets[1 + number()] = atomicAdd(tickets, 1U); }
KERNEL __launch_bounds__(128) fill(unsigned* __restrict__ out, u64 size) {
  if (number() < size) out[number()] = table[number() % 4];
}
KERNEL mark(bool* flags) { flags[number()] = true; }

KERNEL reverse(unsigned* staged, unsigned* out, u64 waits) {
  staged[number()] = number();
  if (waits) __syncthreads();
  out[number()] = staged[gridDim.x * blockDim.x - 1 - number()];
}

KERNEL vote(unsigned* out, u64 voters) {
  if (threadIdx.x < voters) {
    const unsigned odd = __ballot_sync(~0U, threadIdx.x % 2);
    const unsigned fifth = __shfl_sync(~0U, threadIdx.x, 5);
    out[number()] = odd + fifth + __any_sync(~0U, threadIdx.x == 40);
  }
  __syncthreads();
}

struct Wide { double parts[16]; };
KERNEL copy_wide(Wide* to, const Wide* from) { *to = *from; }

__device__ __forceinline__ void swap_samples(unsigned* a, unsigned* b) {
  const unsigned kept = *a;
  *a = *b;
  *b = kept;
}
KERNEL swap(unsigned* a, unsigned* b) { swap_samples(a, b); }

KERNEL maths(double* out) {
  sincospi(number() / 4.0 + 1e6, &out[3 * number()], &out[3 * number() + 1]);
  out[3 * number() + 2] = rsqrt(4.0) + __umul64hi(1ULL << 63, 6) + __clzll(number());
}
)";

struct Kernels : Client {
  Kernels() : Client(kernel_source) {}
};

TEST_CASE_FIXTURE(Kernels, "a plain increment in place of an atomic one is a race") {
  const CUdeviceptr total = zeros(1);
  launch("count", {3, 50}, {total});
  CHECK(download(total, 1)[0] == 150);
  SUBCASE("within a block") { launch("count_plainly", {1, 2}, {total}); }
  SUBCASE("between blocks") { launch("count_plainly", {2, 1}, {total}); }
  CHECK_CAUGHT(synchronize(),
               "race with a write by another thread, at offset 0 of an allocation of 4 (in count_plainly");
}

TEST_CASE_FIXTURE(Kernels, "a plain read races with the atomics of other threads") {
  const CUdeviceptr total = zeros(3);
  launch("count_and_peek", {1, 1}, {total});
  CHECK(download(total, 2)[1] == 1);
  launch("count_and_peek", {1, 2}, {total});
  CHECK_CAUGHT(synchronize(), "race");
}

TEST_CASE_FIXTURE(Kernels, "neighbouring bytes do not race") {
  const CUdeviceptr flags = allocate<char>(7);
  launch("mark", {1, 7}, {flags});
  CHECK(download<char>(flags, 7) == std::vector<char>(7, 1));
}

TEST_CASE_FIXTURE(Kernels, "an overrun by one element is caught, and spoils the context") {
  const CUdeviceptr out = allocate(5);
  launch("fill", {1, 32}, {out, 5});
  CHECK(download(out, 5) == std::vector<unsigned>{3, 5, 7, 11, 3});
  launch("fill", {1, 32}, {out, 6});
  CHECK_CAUGHT(synchronize(),
               "out of bounds: 4 bytes at offset 20 of an allocation of 20 (in fill, block 0, thread 5)");
  CHECK_CAUGHT(allocate(1), "out of bounds");
}

TEST_CASE_FIXTURE(Kernels, "a copy of a whole structure is checked") {
  launch("copy_wide", {}, {allocate(32), zeros(32)});
  CHECK_NOTHROW(synchronize());
  launch("copy_wide", {}, {allocate(30), zeros(32)});
  CHECK_CAUGHT(synchronize(), "out of bounds");
}

TEST_CASE_FIXTURE(Kernels, "a misaligned word is caught") {
  launch("count", {}, {zeros(2) + 2});
  CHECK_CAUGHT(synchronize(), "misaligned");
}

TEST_CASE_FIXTURE(Kernels, "a kernel reaches only live device memory") {
  unsigned on_host = 0;
  auto address = CUdeviceptr(&on_host);
  SUBCASE("a host pointer") {}
  SUBCASE("a null pointer") { address = 0; }
  SUBCASE("freed memory") {
    address = zeros(1);
    CU(cuMemFree, 3020, address);
    CHECK(zeros(1) != address);
  }
  launch("count_plainly", {}, {address});
  CHECK_CAUGHT(synchronize(), "is not in device memory");
  CHECK(on_host == 0);
}

TEST_CASE_FIXTURE(Kernels, "a counter that was never set is caught") {
  SUBCASE("in an atomic") { launch("count", {}, {allocate(1)}); }
  SUBCASE("in a plain increment") { launch("count_plainly", {}, {allocate(1)}); }
  CHECK_CAUGHT(synchronize(), "read of unwritten memory");
}

TEST_CASE_FIXTURE(Kernels, "swap_samples may move unwritten bytes, which stay unwritten") {
  const CUdeviceptr first = zeros(1);
  const CUdeviceptr second = allocate(1);
  launch("swap", {}, {first, second});
  launch("count", {}, {second});
  CHECK(download(second, 1)[0] == 1);
  launch("count", {}, {first});
  CHECK_CAUGHT(synchronize(), "read of unwritten memory");
}

TEST_CASE_FIXTURE(Kernels, "a barrier orders the threads of one block") {
  const CUdeviceptr staged = zeros(4);
  const CUdeviceptr out = allocate(4);
  launch("reverse", {1, 4}, {staged, out, 1});
  CHECK(download(out, 4) == std::vector<unsigned>{3, 2, 1, 0});
  SUBCASE("a missing barrier") { launch("reverse", {1, 4}, {staged, out, 0}); }
  SUBCASE("two blocks") { launch("reverse", {2, 2}, {staged, out, 1}); }
  CHECK_CAUGHT(synchronize(), "race");
}

TEST_CASE_FIXTURE(Kernels, "a ballot that some of its lanes skip is a deadlock") {
  const CUdeviceptr out = allocate(64);
  launch("vote", {1, 64}, {out, 64});
  std::vector<unsigned> expected(32, 0xAAAAAAAA + 5);
  expected.resize(64, 0xAAAAAAAA + 37 + 1);
  CHECK(download(out, 64) == expected);
  launch("vote", {1, 64}, {out, 48});
  CHECK_CAUGHT(synchronize(), "deadlock: lanes 0x0000ffff");
}

TEST_CASE("the seed chooses the order of threads") {
  const auto tickets_with = [](const char* seed) {
    const ScopedVariable setting("KERNELC_STAND_IN_SEED", seed);
    Kernels client;
    const CUdeviceptr tickets = client.zeros(65);
    client.launch("take_tickets", {2, 32}, {tickets});
    return client.download(tickets + sizeof(unsigned), 64);
  };
  const std::vector<unsigned> tickets = tickets_with("1");
  CHECK_FALSE(std::ranges::is_sorted(tickets));
  CHECK(tickets == tickets_with("1"));
  CHECK(tickets != tickets_with("2"));
}

TEST_CASE_FIXTURE(Kernels, "sincospi is exact at eighths of a turn, far from zero") {
  const CUdeviceptr out = allocate<double>(24);
  launch("maths", {1, 8}, {out});
  const std::vector<double> values = download<double>(out, 24);
  constexpr double root = std::numbers::sqrt2 / 2;
  constexpr double sines[] = {0, root, 1, root, 0, -root, -1, -root};
  for (std::size_t i = 0; i < 8; ++i) {
    CHECK(values[3 * i] == sines[i]);
    CHECK(values[3 * i + 1] == sines[(i + 2) % 8]);
    CHECK(values[3 * i + 2] == 3.5 + std::countl_zero(i));
  }
}

}  // namespace
}  // namespace kernelc::testing
