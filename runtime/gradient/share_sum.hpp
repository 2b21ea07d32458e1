#pragma once

#include <utility>

#include "runtime/binding.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "runtime/gradient/block_sums.hpp"
#include "runtime/prepared_run.hpp"

namespace kernelc {

/// Adds up the samples' shares of the gradient by one input or table, a window of samples at a time. Each
/// element gets them in a fixed order, so neither the threads nor the windows change a bit.
class ShareSum {
 public:
  /// The sums go to `place`, if there is one.
  ShareSum(const Description& description, std::size_t input, const Binding& binding, double* place,
           const ThreadLimit& threads);

  [[nodiscard]] std::span<double> sums() const { return sums_; }
  /// Those of the samples' rows, and the end of the last one's, if each has its own of the input.
  [[nodiscard]] std::span<const abi::Count> starts() const { return starts_; }
  [[nodiscard]] std::int64_t bytes_per_sample() const;
  /// Whether it has yet to learn how much room a sample needs.
  [[nodiscard]] bool may_grow() const { return room_size_ && !is_dense_; }

  /// If no sample has a share, it leaves the sums **blank**: unwritten, for a spline's gradient to fill.
  void clear();
  void fill_if_blank();
  /// Says whether they are blank. The caller must then write them all.
  [[nodiscard]] bool take_if_blank() { return std::exchange(is_blank_, false); }
  /// Gives the program room for the shares of so many samples.
  void place(std::int64_t samples, PreparedRun& run);

  enum class Redo { nothing, window, run };
  /// After a window has run. Makes more room if a sample lacked it.
  [[nodiscard]] Redo review(std::int64_t samples);
  /// Adds the shares of the window, which starts at that row.
  void add(std::int64_t row, std::span<const std::uint8_t> is_undefined);
  /// After the last window: NaN, if a sample that has a say in it has no gradient.
  void finish();

 private:
  template <class Real>
  void add_dense(std::int64_t row, std::int64_t samples);
  template <class Real>
  void add_listed(std::int64_t row, std::int64_t samples);
  /// The sums that a sample's share goes to.
  [[nodiscard]] std::span<double> own_sums(std::int64_t row) const;

  const ThreadLimit& threads_;
  DType type_;
  std::optional<Array> own_;
  std::span<double> sums_;
  std::span<const abi::Count> starts_;
  std::int64_t row_width_ = 0;
  std::int64_t most_own_ = 0;  ///< of any sample's `own_sums`
  bool is_spoiled_ = false;
  bool is_blank_ = true;

  // Positions among the results. An input that no sample reads has none.
  std::optional<std::size_t> share_;
  std::optional<std::size_t> places_;
  std::optional<std::size_t> count_;
  std::optional<std::size_t> room_size_;  ///< the named size that is `room_`, if any
  std::int64_t room_ = 0;
  std::int64_t width_ = 1;  ///< how many entries each place is of
  bool is_dense_ = true;
  std::optional<BlockSums> blocks_;  ///< for short dense shares
  std::optional<Array> shares_;
  std::optional<Array> listed_;
  std::optional<Array> counts_;
};

}  // namespace kernelc
