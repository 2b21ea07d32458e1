#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Something whose sign matters, at one point of a step.
struct Watch {
  Term distance;    ///< from its root; not negative until that is passed
  Term rate;        ///< of that, by progress
  Term is_crossed;  ///< this decides; the other two only guide the search
  Term is_watched;
};

/// Walks along a step that has passed, up to the first root of any watch. Each point that it asks for is a
/// side step from the step's start, so roots lie on the method's own solution. All times here are progress.
class RootSearch {
 public:
  struct Verdict {
    Term is_clear;  ///< nothing is left to find before this point, so the walk has moved up to it
    Term is_root;   ///< it is clear, and just past a root
    Term next;      ///< the point to look at next, unless that was the end or a root
    /// A watch that was on its root at the start turned back at once: a bounce too small to follow.
    Term is_smothered;
  };

  RootSearch(Workspace& work, std::size_t watches);

  /// The watches at the start of the coming step. Those of a clear point are kept without this.
  void stand_at(const std::vector<Watch>& watches);
  void begin(Term start, Term end);
  Verdict examine(Term point, const std::vector<Watch>& watches);

  [[nodiscard]] Term is_closing_in() const { return *is_bracketed_; }
  [[nodiscard]] Term distance_behind(std::size_t watch) const { return *distances_[watch]; }
  [[nodiscard]] Term behind() const { return *low_; }
  /// Roots that are closer than this, many times over, have piled up.
  [[nodiscard]] Term crowded_gap() const;

 private:
  struct Dip {
    Term place;
    Term depth;
  };

  [[nodiscard]] Term tolerance() const { return *resolution_ * *patience_; }
  [[nodiscard]] Term trusts_estimates() const;
  [[nodiscard]] Term root_estimate(std::size_t which, Term point, const Watch& watch) const;
  [[nodiscard]] Dip dip(std::size_t which, Term point, const Watch& watch) const;
  [[nodiscard]] Term next_after(Term point, const std::vector<Watch>& watches) const;

  Workspace& work_;
  // The first root lies after `low_`; and not after `high_`, if it is bracketed.
  Cell low_;
  Cell high_;
  Cell end_;
  Cell is_bracketed_;
  Cell resolution_;
  Cell patience_;  ///< grows as estimates fail, as they do where rounding makes a watch flat
  Cell tries_;
  std::vector<Cell> distances_;
  std::vector<Cell> rates_;
};

}  // namespace kernelc::solve
