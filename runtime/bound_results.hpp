#pragma once

#include <set>
#include <span>
#include <vector>

#include "module/abi.hpp"
#include "runtime/bound_rows.hpp"
#include "runtime/caller_device.hpp"
#include "runtime/row_layout.hpp"

namespace kernelc {

/// Where a run's results go: into the request's outputs, or into new arrays.
class BoundResults {
 public:
  BoundResults(const Description& description, const RunRequest& request, const CallerDevice* device,
               std::span<const abi::Input> inputs, const BoundRows& rows);
  /// Writes where `first` does, which also does the counting. Only the scratch is its own.
  BoundResults(const Description& description, const BoundResults& first, const BoundRows& rows);

  [[nodiscard]] std::span<void* const> table() const { return table_; }
  [[nodiscard]] const std::vector<bool>& on_device() const { return on_device_; }
  /// The new arrays that the request keeps. They must outlive this.
  [[nodiscard]] std::vector<NamedArray> take_kept() { return std::move(kept_); }

  /// Writes where `first` does now.
  void follow(const BoundResults& first);
  /// For a result that the request does not keep. Null drops it.
  void place(std::size_t position, void* data, bool is_on_device = false);

  /// Takes over what another run of the same samples has left in its scratch.
  void copy_scratch(const BoundResults& other) const;

  /// After a run, and before the two below: copies what they read from the GPU, if it lies there.
  void fetch();
  [[nodiscard]] std::span<const std::uint8_t> statuses() const { return statuses_; }
  /// Counts the statuses and the samples that look stiff, and the attempts if a tally cannot.
  void count(RunResult& run) const;

 private:
  /// The host's copy of an output on the GPU that has to be counted.
  struct Mirror {
    std::span<const std::byte> on_device;
    Array copy;
  };

  [[nodiscard]] std::size_t position_of(std::string_view name) const;
  [[nodiscard]] Shape shape_at(std::size_t position) const;
  void allocate_scratch();
  void adopt(const Output& output);
  void require_room_for(const std::set<std::size_t>& positions) const;
  void allocate(std::size_t position, std::vector<NamedArray>& owner);
  template <class T>
  [[nodiscard]] std::span<const T> for_counting(std::size_t position);

  const Description& description_;
  const CallerDevice* device_;
  std::int64_t samples_;
  const BoundRows& rows_;
  std::vector<void*> table_;
  std::vector<bool> on_device_;
  std::vector<bool> is_placed_;
  std::vector<NamedArray> kept_;
  std::vector<NamedArray> only_counted_;
  std::vector<NamedArray> scratch_;
  std::vector<Mirror> mirrors_;
  std::span<const std::uint8_t> statuses_;
  std::span<const std::uint8_t> looks_stiff_;
  std::span<const std::uint8_t> converged_;
  std::vector<std::span<const std::int64_t>> attempts_;
};

}  // namespace kernelc
