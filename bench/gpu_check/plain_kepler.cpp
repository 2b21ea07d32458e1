#include "bench/gpu_check/plain_kepler.hpp"

#include <cstring>

namespace kernelc::gpu_check {
namespace {

/// In the order of the kernel's arguments.
std::vector<NamedArray> make_results(std::int64_t orbits) {
  std::vector<NamedArray> results;
  for (const char* name : {"r", "v"}) results.push_back({name, Array(DType::f64, {orbits, 3})});
  for (const char* name : {"accepted", "rejected"}) results.push_back({name, Array(DType::i64, {orbits})});
  results.push_back({"status", Array(DType::u8, {orbits})});
  return results;
}

}  // namespace

PlainKepler::PlainKepler(const cuda::Gpu& gpu, const std::string& cubin, std::int64_t orbits)
    : gpu_(gpu),
      orbits_(orbits),
      module_(gpu, cubin),
      kernel_(find_kernel(gpu, module_, "plain_kepler")),
      stream_(gpu) {
  for (const NamedArray& result : make_results(orbits))
    columns_.emplace_back(gpu, result.values.bytes().size());
}

void PlainKepler::upload(const Array& values, const Column& column) const {
  const std::span bytes = values.bytes();
  std::memcpy(column.pinned.get(), bytes.data(), bytes.size());
  gpu_.driver().copy_to_device(column.device.get(), column.pinned.get(), bytes.size(), stream_.get());
}

RunResult PlainKepler::run(const Array& r, const Array& v) const {
  constexpr unsigned threads = 128;
  const cuda::Driver& driver = gpu_.driver();
  upload(r, columns_[0]);
  upload(v, columns_[1]);
  const auto address = [&](std::size_t i) { return columns_[i].device.get(); };
  launch(gpu_, stream_, {kernel_, static_cast<unsigned>((orbits_ + threads - 1) / threads), threads}, orbits_,
         address(0), address(1), address(2), address(3), address(4));

  RunResult run = {.results = make_results(orbits_), .samples = orbits_, .device = Device::cuda};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    driver.copy_to_host(columns_[i].pinned.get(), address(i), run.results[i].values.bytes().size(),
                        stream_.get());
    driver.record_event(columns_[i].arrived.get(), stream_.get());
  }
  // Each array is copied out while the next is on its way.
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::span bytes = run.results[i].values.bytes();
    driver.wait_for_event(columns_[i].arrived.get());
    std::memcpy(bytes.data(), columns_[i].pinned.get(), bytes.size());
  }
  return run;
}

}  // namespace kernelc::gpu_check
