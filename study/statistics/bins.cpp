#include "study/statistics/bins.hpp"

#include <algorithm>
#include <bit>

namespace kernelc::study {

std::uint64_t Bins::name_of(double value) const {
  return std::bit_cast<std::uint64_t>(value) >> bits_dropped_;
}

std::size_t Bins::first_slot_for(double value) const {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t name = name_of(value);
  return (name ^ (name >> 32)) * golden_ratio >> (64 - std::countr_zero(slots_.size()));
}

Bins::Bin& Bins::slot_for(double value) {
  const std::uint64_t name = name_of(value);
  std::size_t slot = first_slot_for(value);
  while (slots_[slot].count != 0 && name_of(slots_[slot].low) != name)
    slot = (slot + 1) & (slots_.size() - 1);
  return slots_[slot];
}

void Bins::add(std::span<const double> values) {
  slots_.resize(2 * most_);
  constexpr std::size_t lead = 12;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i + lead < values.size()) __builtin_prefetch(&slots_[first_slot_for(values[i + lead])]);
    const double value = values[i] + 0.0;  // -0 is 0
    Bin& bin = slot_for(value);
    if (bin.count != 0) {
      bin = {std::min(bin.low, value), std::max(bin.high, value), bin.count + 1};
    } else {
      bin = {value, value, 1};
      if (++used_ > most_) coarsen();
    }
  }
}

void Bins::coarsen() {
  std::vector<Bin> bins = in_order();
  while (bins.size() > most_) {
    ++bits_dropped_;
    std::size_t kept = 0;
    for (std::size_t i = 1; i < bins.size(); ++i) {
      if (name_of(bins[i].low) == name_of(bins[kept].low)) {
        bins[kept].high = bins[i].high;
        bins[kept].count += bins[i].count;
      } else {
        bins[++kept] = bins[i];
      }
    }
    bins.resize(kept + 1);
  }
  std::ranges::fill(slots_, Bin{});
  for (const Bin& bin : bins) slot_for(bin.low) = bin;
  used_ = bins.size();
}

std::vector<Bins::Bin> Bins::in_order() const {
  std::vector<Bin> bins;
  std::ranges::copy_if(slots_, std::back_inserter(bins), [](const Bin& bin) { return bin.count != 0; });
  std::ranges::sort(bins, {}, &Bin::low);
  return bins;
}

}  // namespace kernelc::study
