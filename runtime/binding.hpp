#pragma once

#include <optional>
#include <span>
#include <vector>

#include "module/abi.hpp"
#include "runtime/model.hpp"

namespace kernelc {

/// A request checked against a module's description: inputs in the types and layout that its code reads, and
/// room for the results. The request's arrays are used in place where they already fit, and must outlive
/// this.
class Binding {
 public:
  /// Throws `Error`, naming the input or result at fault.
  Binding(const Description& description, const RunRequest& request);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  /// Brings converted inputs up to date with the request's arrays. Throws `Error` if a value no longer fits.
  void read_inputs_again();
  /// Gives the module a table or a spline, which must outlive this.
  void bind_fitted(std::size_t position, const Array& values);

  /// All but the fields that share out the rows.
  [[nodiscard]] const abi::Launch& launch() const { return launch_; }
  [[nodiscard]] std::vector<NamedArray> take_results() { return std::move(results_); }

  /// After a run of a module with side steps: the sum of `accepted` and `rejected`, kept or not.
  [[nodiscard]] std::int64_t count_attempts() const;
  /// One flag for each sample. Empty unless the request counts them and the module has them.
  [[nodiscard]] std::span<const std::uint8_t> looks_stiff() const { return looks_stiff_; }

 private:
  /// An input, and what its array was like when it was bound.
  struct Given {
    Input input;
    DType type;
    std::size_t size;
    const void* data;
    std::optional<Array> converted;
  };

  void bind_inputs(const Description& description, const RunRequest& request);
  /// Where the module finds the input's values.
  const void* adopt(const Input& input, DType type, const Shape& shape);
  void allocate_results(const Description& description, const RunRequest& request);

  std::vector<Given> given_;
  std::vector<abi::Input> inputs_;
  std::vector<NamedArray> results_;
  std::vector<NamedArray> unseen_results_;  ///< not kept, but counted
  std::vector<void*> result_data_;
  std::vector<std::span<const std::int64_t>> attempts_;
  std::span<const std::uint8_t> looks_stiff_;
  abi::Launch launch_{};
  abi::Shared shared_{};
};

}  // namespace kernelc
