#include "study/lengths.hpp"

#include <algorithm>

namespace kernelc::study {

Lengths::Lengths(std::vector<std::int64_t> starts, std::int64_t repeat)
    : starts_(std::move(starts)), repeat_(repeat) {
  for (std::int64_t i = 0; i < stored(); ++i) longest_ = std::max(longest_, starts_[i + 1] - starts_[i]);
}

std::int64_t Lengths::of(std::int64_t sample) const {
  return starts_[stored_sample(sample) + 1] - stored_start(sample);
}

std::int64_t Lengths::before(std::int64_t sample) const {
  if (stored() == 0) return 0;
  const std::int64_t laps = sample / repeat_ / stored();
  return (laps * starts_.back() + stored_start(sample)) * repeat_ + sample % repeat_ * of(sample);
}

double Lengths::mean() const {
  return static_cast<double>(starts_.back()) / static_cast<double>(std::max<std::int64_t>(stored(), 1));
}

// As a window slides, its total turns only where one of its ends passes from a stored sample to the next.
std::int64_t Lengths::most_in(std::int64_t samples) const {
  const std::int64_t lap = stored() * repeat_;
  std::int64_t most = 0;
  for (std::int64_t edge = 0; edge < lap; edge += repeat_)
    most = std::max({most, total(edge, samples), total(edge + lap - samples % lap, samples)});
  return most;
}

}  // namespace kernelc::study
