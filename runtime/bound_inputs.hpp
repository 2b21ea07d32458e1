#pragma once

#include <optional>
#include <span>
#include <vector>

#include "module/abi.hpp"
#include "runtime/array_sizes.hpp"
#include "runtime/caller_device.hpp"
#include "runtime/sample_count.hpp"

namespace kernelc {

/// Throws `Error` if the input has neither its declared shape nor one more axis.
[[nodiscard]] bool is_per_sample(const Input& input, const InputInfo& info);

/// A request's inputs in the types and layout that a module's code reads: in place where they already fit,
/// and otherwise converted on the host.
class BoundInputs {
 public:
  /// Counts the samples, and sets the sizes in `shared`. Params with rows, and their lengths, are left to
  /// `BoundRows`.
  BoundInputs(const Description& description, const RunRequest& request, const CallerDevice* device,
              SampleCount& samples, abi::Shared& shared);
  /// Reads what `first` does, apart from its tables and splines.
  BoundInputs(const Description& description, const Description& first_description, const BoundInputs& first);

  /// Reads what `first` does now.
  void follow(const Description& first_description, const BoundInputs& first);

  /// Brings converted inputs up to date with the request's arrays. Throws `Error` if a value no longer fits.
  void read_again();
  void read_again(std::size_t position);

  /// Null if the request has no such input.
  [[nodiscard]] const Input* given(std::size_t position) const { return given_[position]; }
  void bind(std::size_t position, const abi::Input& input) { table_[position] = input; }
  // These give where the values lie.
  const void* add_conversion(std::size_t position, DType type, const Shape& shape);
  /// In place, if the input is dense already.
  const void* add_dense(std::size_t position, const Shape& shape);
  const void* add_zeros(DType type, const Shape& shape);

  /// Gives the module a table or a spline, which must outlive this.
  void bind_fitted(std::size_t position, const Array& values);
  void unbind_fitted(const Description& description);

  [[nodiscard]] std::span<const abi::Input> table() const { return table_; }
  [[nodiscard]] const std::vector<bool>& on_device() const { return on_device_; }
  /// False if a shared input stays on the GPU, as it does only where the host has nothing to fit or check.
  [[nodiscard]] bool host_can_share_work() const { return host_can_share_work_; }

  ArraySizes sizes;

 private:
  struct Conversion {
    std::size_t position;
    Input input;  ///< on the host
    Array converted;
    std::span<const std::byte> on_device;  ///< where `fetched` comes from
    std::optional<Array> fetched;
  };

  void refresh(Conversion& conversion) const;

  const Description& description_;
  std::span<const Output> outputs_;
  const CallerDevice* device_;
  std::vector<const Input*> given_;
  std::vector<abi::Input> table_;
  std::vector<bool> on_device_;
  std::vector<Conversion> conversions_;
  std::vector<Array> zeros_;
  bool host_can_share_work_ = true;
};

}  // namespace kernelc
