#pragma once

#include "compiler/solve/events/time_order.hpp"

namespace kernelc::solve {

/// Goes through the times of an `at` in the order of the run, passing over those that are NaN or outside the
/// span.
class Schedule {
 public:
  using TimeAt = std::function<Term(Value index)>;
  using PassOver = std::function<void(Value index, bool may_yet_be_taken)>;

  /// Without `pass_over`, the times at the ends of a long list that lie outside the span cost next to
  /// nothing. If the times are out of order, `pass_over` gets every index at once, and some are then taken
  /// after all.
  Schedule(Workspace& work, Value first, Value end, TimeAt time_at, PassOver pass_over = nullptr);

  /// As progress; infinite once there is none left.
  [[nodiscard]] Term next() const { return *next_; }
  /// The first that has been neither taken nor passed over.
  [[nodiscard]] Term index() const { return select(are_disordered_, times_.end, *index_); }
  /// A cheap test, which says yes whenever a time is due at `time`.
  [[nodiscard]] Term may_be_due(Term time) const {
    return *next_ <= fma(time, work_.direction, times_.span_slack());
  }
  /// Runs `action` for each time that is due, with its index and the time as given.
  void take_due(Term time, const std::function<void(Value index, Term given)>& action);
  /// At the end, if the times are out of order: runs `action` for each that was not taken after all.
  void each_left_over(const std::function<void(Value index)>& action) const;

 private:
  struct Times {
    [[nodiscard]] Term span_slack() const;
    /// These take progress.
    [[nodiscard]] Term overlaps_span(Term earliest, Term latest) const;
    [[nodiscard]] Term is_in_span(Term progress) const { return overlaps_span(progress, progress); }
    [[nodiscard]] Term progress_at(Term index) const;

    Workspace& work;
    Term first;
    Term end;
    TimeAt time_at;
    Term are_known_in_order = work.truth(false);
  };

  [[nodiscard]] static Times trimmed(Times times);
  [[nodiscard]] Term find_disorder();
  [[nodiscard]] bool is_monotone_table() const;
  void move_past(Term index, const std::function<void(Term count)>& on_skipping);

  Workspace& work_;
  Times times_;
  PassOver pass_over_;
  Term are_disordered_;
  TimeOrder order_;
  Cell index_;
  Cell next_;
};

}  // namespace kernelc::solve
