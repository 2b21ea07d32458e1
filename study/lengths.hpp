#pragma once

#include <cstdint>
#include <vector>

namespace kernelc::study {

/// How many entries each sample of a run has, of one size that differs between them. An entry is a row of a
/// sample's own data; a run's rows are its samples.
class Lengths {
 public:
  /// `starts` has where each stored sample's entries begin, and where the last one's end. Each of those
  /// stands `repeat` times in the run, and after the last they start again.
  Lengths(std::vector<std::int64_t> starts, std::int64_t repeat);

  [[nodiscard]] std::int64_t of(std::int64_t sample) const;
  /// Of `samples` from the `first`, together.
  [[nodiscard]] std::int64_t total(std::int64_t first, std::int64_t samples) const {
    return before(first + samples) - before(first);
  }
  [[nodiscard]] std::int64_t stored_start(std::int64_t sample) const {
    return starts_[stored_sample(sample)];
  }
  [[nodiscard]] std::int64_t longest() const { return longest_; }
  [[nodiscard]] double mean() const;
  /// No so many consecutive samples have more.
  [[nodiscard]] std::int64_t most_in(std::int64_t samples) const;

 private:
  [[nodiscard]] std::int64_t stored() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::int64_t stored_sample(std::int64_t sample) const { return sample / repeat_ % stored(); }
  [[nodiscard]] std::int64_t before(std::int64_t sample) const;

  std::vector<std::int64_t> starts_;
  std::int64_t repeat_;
  std::int64_t longest_ = 0;
};

}  // namespace kernelc::study
