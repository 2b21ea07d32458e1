#pragma once

#include "runtime/binding.hpp"

namespace kernelc {

/// The gradient by one input as a caller gets it: of the input's own type, and of the shape that it was given
/// in.
class Gradient {
 public:
  /// It goes into `room`, or else into an array of its own. Throws `Error` if that does not suit.
  Gradient(std::string name, const InputInfo& info, const Input* given, const Output* room);

  /// Whether each sample has a dense row of it to itself.
  [[nodiscard]] bool is_per_sample() const { return is_per_sample_; }
  [[nodiscard]] const View& values() const { return values_; }
  /// Null unless sums of so many f64s can be made where the gradient lies.
  [[nodiscard]] double* as_sums(std::int64_t count) const;

  /// From the sums for the input as it is bound. `starts` are those of its rows, if samples have their own.
  void take(std::span<const double> sums, std::span<const abi::Count> starts, const CallerDevice* device);

  /// Empty if the caller gave the room.
  std::optional<NamedArray> own;

 private:
  template <class Real>
  void write(std::span<const double> sums, std::span<const abi::Count> starts, std::span<Real> to) const;

  const InputInfo& info_;
  View values_;
  bool is_per_sample_;
};

}  // namespace kernelc
