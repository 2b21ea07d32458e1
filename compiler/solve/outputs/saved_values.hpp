#pragma once

#include <deque>

#include "compiler/lower/interface.hpp"
#include "compiler/solve/events/schedule.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// If so, the times are a result too, which a plot needs.
[[nodiscard]] bool has_several_times(const dsl::Saved& saved);

/// The shape of a saved output's result, in which the count of the times may be a named size.
[[nodiscard]] Shape result_shape(const dsl::Saved& saved, lower::Lowering& lowering,
                                 lower::Environment& params);

/// Those that an output is saved at as they stand. Its values would say little without them.
[[nodiscard]] std::set<const dsl::Variable*> params_that_are_times(const dsl::Model& model);

/// The outputs that are taken `at` given times. They go straight to the results, each element once; a sample
/// keeps a copy only of those that later outputs read.
class SavedValues {
 public:
  SavedValues(Workspace& work, lower::Interface& interface);

  /// Takes those that are due where the sample stands, between steps.
  void take_at(const Point& point);
  /// Takes those at `t0` again, if they read an `x'`, with the equations as they are now.
  void revise_start(const Point& start);
  [[nodiscard]] Term may_be_due(Term t) const;
  /// Whether any is yet to be taken.
  [[nodiscard]] Term are_ahead() const;
  /// Takes those that are due up to `end`, which lies in the step.
  void take_along(const Interpolant& path, Term end);
  /// Marks those that the sample did not reach as missing.
  void finish(std::unordered_map<const dsl::Variable*, Tensor>& observed);

 private:
  struct Output {
    const dsl::Variable& variable;
    std::optional<Place> copy;
    std::optional<lower::RowBuffer> rows;  ///< in place of the copy, if the data decide its length
    /// From the copy. `revise_start` may write it twice, and a gradient would count both.
    bool is_written_last = false;
  };
  /// Outputs at the same times share the search for those, and the states there.
  struct Group {
    std::vector<Output> outputs;
    Term count;
    Schedule::TimeAt time_at;
    Schedule schedule;
  };

  void add_group(const dsl::Expr& written_times);
  [[nodiscard]] Term within_span(Term given) const;
  void take(std::span<const Output> outputs, Value index, Term given, const Point& point);
  void write_missing(std::span<const Output> outputs, Value index, bool may_yet_be_taken);

  Workspace& work_;
  lower::Interface& interface_;
  std::deque<Group> groups_;
};

}  // namespace kernelc::solve
