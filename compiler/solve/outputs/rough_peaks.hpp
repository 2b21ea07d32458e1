#pragma once

#include "compiler/solve/noise/bridge.hpp"

namespace kernelc::solve {

/// Looks for values of some heights that beat their records, along a step with noise.
class RoughPeaks {
 public:
  using Records = std::function<Term(std::size_t which)>;
  using Take = std::function<void(Term is_exact, Term t, const std::vector<Term>& heights)>;

  RoughPeaks(Workspace& work, Bridge& bridge, Bridge::Function heights, Records records);

  [[nodiscard]] Term may_beat_records(const std::vector<Term>& at_end) const {
    return may_beat_records(at_start_, at_end, bridge_.width());
  }

  /// Hands each point that it reads to `take`, which may raise the records.
  void search(Term end, const Take& take) const;

 private:
  void search_down_to(Term finest, Term end, const Take& take) const;
  [[nodiscard]] Term may_beat_records(const std::vector<Term>& first, const std::vector<Term>& last,
                                      Term width) const;

  Workspace& work_;
  Bridge& bridge_;
  Bridge::Function heights_;
  Records records_;
  std::vector<Term> at_start_;
  std::vector<Term> variances_;
};

}  // namespace kernelc::solve
