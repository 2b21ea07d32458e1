#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Goes through times that are out of order, by time and then by index. A sample has no room to sort a list
/// of any length, so this merges the list's rising and falling runs, with a cursor in each. If there are too
/// many, it cuts the list into blocks, and keeps a cursor on the next time of each.
class TimeOrder {
 public:
  /// As progress; infinite for a time that does not count, and for an index outside the list.
  using ProgressAt = std::function<Term(Term index)>;

  struct Entry {
    Term progress;
    Term index;
  };

  /// Lowers the search for runs, where the times `are_disordered`. A list that `is_monotone` then only
  /// has to be read from its end.
  TimeOrder(Workspace& work, Term first, Term end, ProgressAt progress_at, Term are_disordered,
            bool is_monotone);

  /// The entry after `last`, or else an infinite one. Needs: `last` never goes back.
  [[nodiscard]] Entry after(const Entry& last) const;

 private:
  /// A cursor as one int. `falls` is 0 or 1.
  [[nodiscard]] Term encode(Term index, Term falls) const;
  [[nodiscard]] Term find_runs() const;
  [[nodiscard]] Entry earliest(Term first, Term end, const std::function<Entry(Term)>& candidate) const;
  [[nodiscard]] Entry scan(Term first, Term end, const Entry& last) const;
  [[nodiscard]] Entry before(Term index) const;
  [[nodiscard]] Entry advance(Term cursor, const Entry& last) const;

  Workspace& work_;
  Term first_;
  Term end_;
  ProgressAt progress_at_;
  bool is_monotone_;
  std::optional<ir::BufferId> cursors_;  ///< none for a short or a monotone list
  Term runs_;
};

}  // namespace kernelc::solve
