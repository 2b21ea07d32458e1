#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The firings of `when`s that wait for their time, or for their turn. Needs: the model has such a `when`.
///
/// It is a list in the order of firing. A whole pass over it is cheap beside the instant that needs one.
class Queue {
 public:
  /// A firing that has left the queue, to run.
  struct Firing {
    Term action;  ///< its position in the model's actions, or -1 if none is due
    Term time;
    Values captures;
  };

  [[nodiscard]] static bool is_needed(const dsl::Model& model);

  explicit Queue(Workspace& work);

  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  /// The time of the earliest, as progress; infinite if there is none.
  [[nodiscard]] Term next() const { return *next_; }

  // The equations must have been told the vars, and the switches thawed.

  /// Drops the firings of each action that is not persistent, unless `lasts` says that it has held on.
  void cancel(const std::function<Term(const dsl::Action&)>& lasts);
  void add(const dsl::Action& action, Term t, const Tensor& y);
  /// Of those that are due, takes the one with the highest priority.
  Firing take(Term t, const Tensor& y);

 private:
  using EntryTest = std::function<Term(Term entry)>;

  [[nodiscard]] Term field(Term entry, std::int64_t which) const;
  void set_field(Term entry, std::int64_t which, Value value);
  /// Gives a look-up, by entry, of a value of its action.
  EntryTest by_action(ir::Type type, const std::function<Term(const dsl::Action&)>& value_of);
  void for_each_entry(const std::function<void(Term entry)>& action);
  void keep_if(const EntryTest& stays);
  Term evaluate(const dsl::Expr& value, lower::Environment& moment);
  Term choose(const EntryTest& is_due, const EntryTest& priority);
  Term draw_below(Term count);

  Workspace& work_;
  std::vector<const dsl::Action*> actions_;  ///< those that queue
  std::int64_t capacity_;
  std::int64_t width_;
  Place entries_;  ///< a row for each: its action's position in `actions_`, its time, and its captures
  Cell count_;
  Cell next_;
  Cell draws_;
};

}  // namespace kernelc::solve
