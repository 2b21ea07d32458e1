#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Goes through the times of an `at`, passing over those that are NaN or outside the span.
class Schedule {
 public:
  using TimeAt = std::function<Term(Value index)>;

  /// Times that are out of order make the sample invalid.
  Schedule(Workspace& work, Value first, Value end, TimeAt time_at);

  /// As progress; infinite once there is none left.
  [[nodiscard]] Term next() const { return *next_; }
  [[nodiscard]] Term is_due(Term time) const { return work_.has_reached(time, *next_); }
  /// Runs `action` for each time that is due, with its index and the time as given.
  void take_due(Term time, const std::function<void(Value index, Term given)>& action);

 private:
  [[nodiscard]] Term is_in_span(Term progress) const;
  void move_on();

  Workspace& work_;
  Value end_;
  TimeAt time_at_;
  Cell index_;
  Cell next_;
};

}  // namespace kernelc::solve
