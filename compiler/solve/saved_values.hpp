#pragma once

#include <deque>

#include "compiler/lower/interface.hpp"
#include "compiler/solve/schedule.hpp"

namespace kernelc::solve {

/// If so, the times are a result too, which a plot needs.
[[nodiscard]] bool has_several_times(const dsl::Saved& saved);

/// The outputs that are taken `at` given times. They go straight to the results; a sample keeps a copy only
/// of those that later outputs read.
class SavedValues {
 public:
  /// Marks them all as missing.
  SavedValues(Workspace& work, lower::Interface& interface);

  /// As progress.
  [[nodiscard]] Term next_time() const;
  void take_due(Term t, const Tensor& y, const Tensor& slope);
  void report(std::unordered_map<const dsl::Variable*, Tensor>& observed);

 private:
  struct Output {
    const dsl::Variable& variable;
    std::optional<Place> copy;
    Schedule schedule;
  };

  Workspace& work_;
  lower::Interface& interface_;
  std::deque<Output> outputs_;
};

/// The shape of a saved output's result, in which the count of the times may be a named size.
[[nodiscard]] Shape result_shape(const dsl::Saved& saved, lower::Lowering& lowering,
                                 lower::Environment& params);

/// The same point, as values of their own. Looking at it then has no say in how the solver's arithmetic is
/// rounded.
[[nodiscard]] std::pair<Term, Tensor> set_apart(Workspace& work, Term t, const Tensor& y);

}  // namespace kernelc::solve
