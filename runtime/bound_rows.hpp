#pragma once

#include <deque>

#include "runtime/bound_inputs.hpp"

namespace kernelc {

/// Binds the params whose first extent is a named size. The module finds the rows of all samples end to end,
/// with where each sample's start.
class BoundRows {
 public:
  /// Settles the count of samples, which these params may be the only ones to give.
  BoundRows(const Description& description, const RunRequest& request, BoundInputs& inputs,
            SampleCount& samples, abi::Shared& shared);
  /// For a second program, which reads the first one's inputs.
  BoundRows(const Description& description, BoundInputs& inputs, const BoundRows& first);

  /// After `BoundInputs::read_again`. Throws `Error` if a length has changed.
  void read_again();
  /// For a part of a run, whose lengths and rows are new.
  void read_part(std::int64_t samples);

  [[nodiscard]] std::int64_t samples() const { return samples_; }
  /// With the sample axis first; or, if the request gives its lengths, the rows of all samples.
  [[nodiscard]] Shape shape_of(const ResultInfo& result) const;

 private:
  struct Size {
    std::size_t number = 0;
    std::vector<std::size_t> params;  ///< their positions
    std::optional<std::size_t> length;
    bool has_lengths = false;  ///< in the request
    abi::Count longest = 0;
    abi::Count room = 0;  ///< rows, in a param that is not shared
    std::vector<abi::Count> starts;
    std::vector<std::size_t> padded;
  };

  [[nodiscard]] std::size_t position_of(const InputInfo& info) const {
    return &info - description_.inputs.data();
  }
  void add_size(const InputInfo& start, SampleCount& samples);
  void bind_equal_lengths(Size& size);
  void bind_given_lengths(Size& size, bool has_spare_rows);
  [[nodiscard]] std::span<const abi::Count> lengths_of(const Size& size) const;
  void find_starts(Size& size, std::int64_t samples) const;
  void bind_param(std::size_t position, const Shape& shape, bool is_shared);
  void drop_padding(const Size& size, std::size_t position) const;

  const Description& description_;
  BoundInputs& inputs_;
  const abi::Shared& shared_;
  std::int64_t samples_ = 0;
  std::deque<Size> sizes_;
  /// For each size whose lengths the request gives, the rows of a result.
  std::vector<std::optional<abi::Count>> result_rows_;
};

}  // namespace kernelc
