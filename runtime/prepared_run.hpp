#pragma once

#include <memory>

#include "runtime/model.hpp"

namespace kernelc {

class Binding;

/// A request that `Model::prepare` has checked and given memory, to be run any number of times, by one thread
/// at a time. It may outlive the model and the request, but not the request's arrays.
///
/// Every run reads the values that those arrays have then: in place, or by converting them anew where their
/// type or layout does not suit. Tables and splines are fitted again if their arrays have changed.
class PreparedRun {
 public:
  PreparedRun(PreparedRun&&) noexcept;
  PreparedRun& operator=(PreparedRun&&) noexcept;
  ~PreparedRun();

  /// The next run overwrites the result. After an `Error` its values mean nothing, but another run may
  /// follow.
  const RunResult& run();
  /// One part of a larger run: the first `samples` rows, drawing as from sample `first`. Only per-sample
  /// inputs that are read in place may have changed, and params with rows and their lengths. All parts run on
  /// one device.
  const RunResult& run_part(std::int64_t first, std::int64_t samples);
  /// Likewise, but reads the inputs from `row` on. The results still start at their first row.
  const RunResult& run_window(std::int64_t row, std::int64_t samples);
  /// Makes it an error if the GPU that was chosen proves too small, where the CPU would have taken over.
  void stay_on_device();
  /// Its arrays and its device are known before the first run, and the arrays stay where they are. With no
  /// device named, `run` moves to the GPU once the runs so far would have repaid that.
  [[nodiscard]] const RunResult& result() const;

  // For a gradient, which places some results itself, and has tasks of its own.
  [[nodiscard]] Binding& binding();
  void run_task(int task);
  /// Gives a named size another value.
  void resize(std::size_t size, std::int64_t extent);
  /// Those of a table, or of the source of a spline.
  [[nodiscard]] Shape extents_of(std::size_t input) const;

 private:
  friend class Model;
  class State;

  explicit PreparedRun(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace kernelc
