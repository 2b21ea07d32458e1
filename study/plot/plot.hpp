#pragma once

#include "study/plot/plan.hpp"

namespace kernelc::study {

/// A picture of a run, whose kind follows from the run's sweeps and results.
class Plot {
 public:
  /// `times` has the axis of each output that is saved at several. Throws `Error` if the choice names what is
  /// not among the columns, or results that do not pair. It keeps no reference to its arguments.
  Plot(const Description& model, const Ensemble& ensemble, std::span<const Column> columns,
       const std::map<std::string, Times>& times, const PlotChoice& choice);

  /// Says why, if there is no picture. Then `take` does nothing, and `svg` throws this as an `Error`.
  [[nodiscard]] std::optional<std::string> nothing_to_draw() const;
  /// Names the results that a picture lacks because they have no elements, if there are any.
  [[nodiscard]] std::optional<std::string> warning() const;

  /// The elements that the summary must describe.
  [[nodiscard]] std::vector<ElementPlace> described() const;
  void take(const Batch& batch);
  [[nodiscard]] std::string svg(const Summary& summary) const;

 private:
  /// The panels to draw, and the results that were passed over on the way.
  struct Shown {
    [[nodiscard]] bool any(bool (Panel::*test)() const) const;

    std::vector<const PlannedPanel*> panels;
    std::vector<std::string> blank_results;
  };

  [[nodiscard]] Shown choose_panels() const;
  [[nodiscard]] std::string subtitle(const Shown& shown, const Summary& summary) const;

  std::string model_;
  std::size_t status_column_;
  // The panels refer to these, which stay in place when the plot is moved.
  std::vector<SweepAxis> sweeps_;
  std::unique_ptr<Groups> groups_;
  PanelPlan plan_;
};

/// The axis for saved values, from the result of their times in a few samples. If those differ, it counts.
[[nodiscard]] Times common_times(const Array& times);

}  // namespace kernelc::study
