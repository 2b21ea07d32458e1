#pragma once

#include <optional>
#include <span>
#include <vector>

#include "module/abi.hpp"
#include "runtime/caller_device.hpp"
#include "runtime/sample_count.hpp"

namespace kernelc {

/// A request's inputs in the types and layout that a module's code reads: in place where they already fit,
/// and otherwise converted on the host.
class BoundInputs {
 public:
  /// Counts the samples, and sets the sizes in `shared`.
  BoundInputs(const Description& description, const RunRequest& request, const CallerDevice* device,
              SampleCount& samples, abi::Shared& shared);
  /// Reads what `first` does, apart from its tables and splines.
  BoundInputs(const Description& description, const Description& first_description, const BoundInputs& first);

  /// Brings converted inputs up to date with the request's arrays. Throws `Error` if a value no longer fits.
  void read_again();
  /// Gives the module a table or a spline, which must outlive this.
  void bind_fitted(std::size_t position, const Array& values);
  void unbind_fitted(const Description& description);

  [[nodiscard]] std::span<const abi::Input> table() const { return table_; }
  [[nodiscard]] const std::vector<bool>& on_device() const { return on_device_; }
  /// False if a shared input stays on the GPU, as it does only where the host has nothing to fit or check.
  [[nodiscard]] bool host_can_share_work() const { return host_can_share_work_; }

 private:
  struct Conversion {
    Input input;  ///< on the host
    Array converted;
    std::span<const std::byte> on_device;  ///< where `fetched` comes from
    std::optional<Array> fetched;
  };

  /// Gives where the converted values lie.
  const void* add_conversion(const Input& input, DType type, const Shape& shape);
  void refresh(Conversion& conversion) const;

  const CallerDevice* device_;
  std::vector<abi::Input> table_;
  std::vector<bool> on_device_;
  std::vector<Conversion> conversions_;
  bool host_can_share_work_ = true;
};

}  // namespace kernelc
