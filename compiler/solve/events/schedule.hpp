#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Goes through the times of an `at`, passing over those that are NaN or outside the span.
class Schedule {
 public:
  using TimeAt = std::function<Term(Value index)>;
  using PassOver = std::function<void(Value index)>;

  /// Times that are out of order make the sample invalid.
  Schedule(Workspace& work, Value first, Value end, TimeAt time_at, PassOver pass_over = nullptr);

  /// As progress; infinite once there is none left.
  [[nodiscard]] Term next() const { return *next_; }
  /// The first that has been neither taken nor passed over.
  [[nodiscard]] Term index() const { return *index_; }
  /// A cheap test, which says yes whenever a time is due at `time`.
  [[nodiscard]] Term may_be_due(Term time) const {
    return *next_ <= fma(time, work_.direction, span_slack());
  }
  /// Runs `action` for each time that is due, with its index and the time as given.
  void take_due(Term time, const std::function<void(Value index, Term given)>& action);

 private:
  [[nodiscard]] Term span_slack() const;
  [[nodiscard]] Term is_in_span(Term progress) const;
  [[nodiscard]] Term progress_at(Term index);
  void check_order();
  void move_to(Term index, const lower::Flow::Action& on_passing);

  Workspace& work_;
  Term first_;
  Term end_;
  TimeAt time_at_;
  PassOver pass_over_;
  Cell index_;
  Cell next_;
};

}  // namespace kernelc::solve
