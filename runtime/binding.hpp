#pragma once

#include <deque>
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

  /// All but the fields that share out the rows.
  [[nodiscard]] const abi::Launch& launch() const { return launch_; }
  [[nodiscard]] std::vector<NamedArray> take_results() { return std::move(results_); }

 private:
  void bind_inputs(const Description& description, const RunRequest& request);
  void allocate_results(const Description& description, const RunRequest& request);

  std::deque<Array> converted_;
  std::vector<abi::Input> inputs_;
  std::vector<NamedArray> results_;
  std::vector<void*> result_data_;
  abi::Launch launch_{};
};

}  // namespace kernelc
