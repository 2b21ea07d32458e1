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
    /// A watch that an action sent back turned again before its root: a bounce too small to follow.
    Term is_smothered;
  };

  RootSearch(Workspace& work, std::size_t watches);

  /// The watches at the start of the coming step. Those of a clear point are kept without this.
  void stand_at(const std::vector<Watch>& watches);
  /// Before `stand_at`, at an instant: notes which watches have just passed a root and are heading back.
  void note_bounces(Term is_instant, Term has_acted, const std::vector<Watch>& watches);
  void begin(Term start, Term end);
  /// Whether a watch bends so much on the way to `point` that its ends say little about it.
  [[nodiscard]] Term is_wild(std::size_t which, Term point, const Watch& watch) const;
  /// How far off the next root is, at the rates of the last clear point.
  [[nodiscard]] Term way_to_root() const;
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

  /// The cubic in the share of the way to a point that has a watch's values and rates at both ends.
  struct Cubic {
    Term linear;
    Term square;
    Term cube;
  };

  [[nodiscard]] Cubic cubic(std::size_t which, Term point, const Watch& watch) const;
  [[nodiscard]] Term has_crossed(std::size_t which, const Watch& watch) const;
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
  std::vector<Cell> are_bouncing_;
};

}  // namespace kernelc::solve
