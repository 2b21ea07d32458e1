#pragma once

#include "compiler/solve/root_search.hpp"

namespace kernelc::solve {

/// The largest values so far of what `peak` is taken of. Inside a step, a maximum is a root of the rate.
class Peaks {
 public:
  explicit Peaks(Workspace& work);

  /// Takes in a point at which the solution starts afresh.
  void start_from(Term t, const Tensor& y, const Tensor& slope);
  void begin(Term start, Term end) { search_.begin(start, end); }
  /// Takes in a point of the step. If that is the step's end, it moves with `lag`, as far as derivatives go.
  RootSearch::Verdict examine(Term t, const Tensor& y, const Tensor& slope, Term is_end, Term lag);
  void report(std::unordered_map<const dsl::Variable*, Tensor>& observed);

 private:
  /// The rates are by progress.
  struct Shape {
    Term height;
    Term rate;
    Term curvature;
  };

  [[nodiscard]] Values heights(Value t, const Tensor& y, Value* fault = nullptr);
  std::vector<Shape> measure(Term time, const Tensor& state, const Tensor& state_slope);
  [[nodiscard]] std::vector<Watch> watches(const std::vector<Shape>& shapes, Term point) const;
  void consider(std::size_t which, Term condition, Term height, Term t);

  Workspace& work_;
  std::vector<Cell> heights_;
  std::vector<Cell> times_;
  std::vector<Cell> heights_behind_;  ///< at the search's last clear point
  RootSearch search_;
};

}  // namespace kernelc::solve
