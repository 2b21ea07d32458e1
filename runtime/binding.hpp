#pragma once

#include <map>

#include "runtime/bound_inputs.hpp"
#include "runtime/bound_results.hpp"

namespace kernelc {

/// A request checked against a module's description, as the launch that its code takes. The request's arrays
/// must outlive this, and so must `device`, which is needed if any of them is on the GPU.
class Binding {
  abi::Shared shared_{};
  SampleCount samples_;

 public:
  /// Throws `Error`, naming the input or result at fault.
  Binding(const Description& description, const RunRequest& request, const CallerDevice* device = nullptr);
  /// The same arrays for another program of that model, which has its own tables and shared work. `first`
  /// must outlive this.
  Binding(const Description& description, const Description& first_description, const Binding& first);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  /// All but the fields that share out the rows.
  [[nodiscard]] const abi::Launch& launch() const { return launch_; }
  [[nodiscard]] Residence residence() const { return {inputs.on_device(), results.on_device()}; }
  /// Uses only the first `samples` rows of every array, of which row 0 draws as sample `first`.
  void select(std::int64_t first, std::int64_t samples);
  /// Uses only these rows, which ascend, and must outlive their use.
  void select(std::int64_t first, std::span<const abi::Count> listed);
  /// Makes the inputs start at `row`, and uses so many samples.
  void look_at(std::int64_t row, std::int64_t samples);
  [[nodiscard]] bool is_windowed() const { return whole_.has_value(); }
  /// For another program: reads and writes where `first` does now.
  void follow(const Description& first_description, const Binding& first);

  BoundInputs inputs;
  BoundRows rows;
  BoundResults results;

 private:
  /// The inputs as they were before `look_at`.
  struct Whole {
    std::vector<abi::Input> inputs;
    RowLayout layout;
    std::int64_t first;
  };

  const Description& description_;
  abi::Launch launch_;
  std::optional<Whole> whole_;
  std::map<std::size_t, std::vector<abi::Count>> window_starts_;
  std::optional<Array> strata_;
};

}  // namespace kernelc
