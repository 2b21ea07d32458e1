#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "runtime/binding.hpp"

namespace kernelc {

/// What comes before a run's samples, always on the host: its tables, its splines and its shared work.
class Fitting {
 public:
  /// Runs one task of `abi::Module::prepare` on the binding's launch.
  using TaskRunner = std::function<void(int task)>;

  /// Fits every table and spline, gives them to the binding, and does the shared work.
  Fitting(const Description& description, Binding& binding, const RunRequest& request, TaskRunner run_task);

  /// Fits them again if their arrays have changed. Throws `Error` if the new values are refused.
  void follow_arrays();

  /// Throws `Error` if the module refuses the values that the shared inputs have now.
  void do_shared_work() const;

  /// Those of a table, or of the source of a spline.
  [[nodiscard]] Shape ask_extents(std::size_t position) const;

 private:
  void run_or_refuse(int task) const;
  void fit();
  void choose_what_to_watch();
  [[nodiscard]] std::uint64_t hash_watched() const;
  void fit_table(std::size_t position);
  void fit_spline(std::size_t position);

  const Description& description_;
  Binding& binding_;
  TaskRunner run_task_;
  int threads_;
  std::vector<Array> fitted_;
  bool follows_arrays_ = false;
  /// What the fits may have read; empty if it costs less to fit again than to look for a change.
  std::vector<std::span<const std::byte>> watched_;
  std::optional<std::uint64_t> fitted_to_;  ///< the hash of `watched_`, while the fits are known to suit it
};

}  // namespace kernelc
