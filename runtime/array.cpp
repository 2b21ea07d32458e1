#include "runtime/array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "module/abi.hpp"
#include "support/free_memory.hpp"

namespace kernelc {
namespace {

constexpr std::size_t cache_line = 64;

/// `malloc` starts every large array at the same place in a page. A sample's elements of all its results
/// would then compete for one set of the cache, so each starts a line further on than the last.
std::size_t next_lead(std::size_t bytes) {
  constexpr std::size_t page = 4096;
  static std::atomic<std::size_t> count;
  return bytes >= 16 * page ? count++ * cache_line % page : 0;
}

std::byte* allocate(std::size_t bytes, std::size_t lead) {
  void* memory = nullptr;
  if (posix_memalign(&memory, cache_line, lead + std::max<std::size_t>(bytes, abi::least_array_bytes)) != 0)
    return nullptr;
  std::byte* data = static_cast<std::byte*>(memory) + lead;
  std::memset(data, 0, abi::least_array_bytes);
  ask_for_huge_pages(data, bytes);
  return data;
}

}  // namespace

Array::Array(DType type, Shape shape) : type_(type), shape_(std::move(shape)) {
  bool overflow = false;
  for (const std::int64_t extent : shape_) overflow |= __builtin_mul_overflow(size_, extent, &size_);
  std::ptrdiff_t byte_count = 0;
  overflow |= __builtin_mul_overflow(size_, size_of(type), &byte_count);
  const auto purpose = [&] { return "an array of shape " + to_string(shape_); };
  if (const double bytes = bytes_needed(type, shape_); bytes >= least_bytes_weighed)
    require_memory(bytes, purpose());
  const std::size_t lead = next_lead(byte_count);
  if (!overflow) data_ = {allocate(byte_count, lead), Free{lead}};
  if (!data_) throw NotEnoughMemory("not enough memory for " + purpose());
}

void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

double bytes_needed(DType type, const Shape& shape) {
  auto bytes = static_cast<double>(size_of(type));
  for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
  return bytes;
}

void Array::reshape(Shape shape) {
  if (std::cmp_not_equal(element_count(shape), size_)) throw std::logic_error("reshape changes the size");
  shape_ = std::move(shape);
}

}  // namespace kernelc
