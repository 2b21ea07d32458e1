#pragma once

#include <map>

#include "runtime/gradient/gradient.hpp"
#include "runtime/gradient/share_sum.hpp"
#include "runtime/prepared_run.hpp"

namespace kernelc {

/// Runs a gradient's program on a window of samples at a time, so that their shares stay in a cache.
class GradientRun {
 public:
  /// `program` is that variant of a model. The arguments are as for `Model::vjp`, and must outlive this.
  GradientRun(const Model& program, const RunRequest& request, std::span<const Input> cotangents,
              const CallerDevice* device);

  [[nodiscard]] RunResult run() &&;

 private:
  /// A result of the program that lies in an array for all the samples.
  struct ByRow {
    std::size_t position;
    View all;
    RowLayout::Column column;
  };

  [[nodiscard]] RunRequest for_windows(const RunRequest& request);
  void place_by_row(const ResultInfo& result, const View& all);
  void add_cotangent(const Input& given);
  void add_result(const std::string& name, const Output* room);
  void add_gradient(const std::string& name, const Output* room);
  void add_sum(std::size_t input);
  [[nodiscard]] std::int64_t window_from(std::int64_t row) const;
  /// Says where the next starts.
  std::int64_t run_window(std::int64_t row);
  void restart();
  void count(const RunResult& window, std::int64_t row);
  /// Takes the gradients by tables and splines on to their sources.
  void pull_back_tables();

  const Description& description_;
  const CallerDevice* device_;
  ThreadLimit threads_;
  std::int64_t row_ = 0;  ///< of the window that is running
  PreparedRun windows_;
  Binding& binding_;
  std::vector<ByRow> by_row_;
  std::vector<Array> cotangents_;  ///< those that had to be converted
  // By the positions of their inputs.
  std::map<std::size_t, Gradient> gradients_;
  std::map<std::size_t, ShareSum> sums_;
  Array statuses_;
  RunResult result_;
};

}  // namespace kernelc
