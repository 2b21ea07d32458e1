#pragma once

#include <functional>
#include <vector>

#include "runtime/binding.hpp"

namespace kernelc {

/// What comes before a run's samples, always on the host: its tables, its splines and its shared work.
class Fitting {
 public:
  /// Runs one task of `abi::Module::prepare` on the binding's launch.
  using TaskRunner = std::function<void(int task)>;

  /// Fits every table and spline, gives them to the binding, and does the shared work. `threads` is as in
  /// `RunRequest`.
  Fitting(const Description& description, Binding& binding, int threads, TaskRunner run_task);

  /// Throws `Error` if the module refuses the values that the shared inputs have now.
  void do_shared_work() const;

 private:
  [[nodiscard]] Shape ask_extents(std::size_t position) const;
  void run_or_refuse(int task) const;
  void fit_table(std::size_t position);
  void fit_spline(std::size_t position, int threads);

  const Description& description_;
  Binding& binding_;
  TaskRunner run_task_;
  std::vector<Array> fitted_;
};

}  // namespace kernelc
