#include "tests/stand_in/races.hpp"

#include <algorithm>

#include "tests/stand_in/fault.hpp"

namespace kernelc::stand_in {
namespace {

constexpr std::uint32_t atomic_flag = 1U << 31;
/// Others made the same access, concurrently with the one that is named.
constexpr std::uint32_t shared_flag = 1U << 30;
constexpr std::uint32_t stamp_mask = shared_flag - 1;

}  // namespace

void RaceDetector::begin_operation(const Unordered& unordered) {
  unordered_ = unordered;
  operation_ = next_;
  begin_block(1);
}

void RaceDetector::begin_block(unsigned threads) {
  block_ = next_;
  pass_barrier(threads);
}

void RaceDetector::pass_barrier(unsigned threads) {
  if (threads > stamp_mask - next_) {
    throw Fault(CUDA_ERROR_NOT_SUPPORTED, "the stand-in follows at most 2^30 threads in a context");
  }
  current_ = since_barrier_ = next_;
  next_ += threads;
}

bool RaceDetector::is_concurrent(std::uint32_t record) const {
  const Stamp stamp = record & stamp_mask;
  if (stamp >= since_barrier_) return stamp != current_ || (record & shared_flag) != 0;
  if (stamp >= operation_) return stamp < block_;
  return std::ranges::any_of(unordered_,
                             [&](StampRange range) { return stamp >= range.first && stamp < range.end; });
}

std::uint32_t RaceDetector::joined(std::uint32_t record) const {
  return is_concurrent(record) ? record | shared_flag : current_;
}

void RaceDetector::report(const char* earlier_access, std::uint32_t record) const {
  const bool is_same_kernel = (record & stamp_mask) >= operation_;
  throw Fault(CUDA_ERROR_LAUNCH_FAILED, "race with a {} by {}", earlier_access,
              is_same_kernel ? "another thread" : "work that no stream, event or graph edge puts first");
}

void RaceDetector::record(History& history, Access access) const {
  const bool are_both_atomic = access == Access::atomic && (history.writer & atomic_flag) != 0;
  if (!are_both_atomic && is_concurrent(history.writer)) report("write", history.writer);
  if (access == Access::read) {
    history.reader = joined(history.reader);
    return;
  }
  if (is_concurrent(history.reader)) report("read", history.reader);
  history.writer = access == Access::atomic ? joined(history.writer) | atomic_flag : current_;
}

}  // namespace kernelc::stand_in
