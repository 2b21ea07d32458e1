#pragma once

#include <memory>

#include "study/plot/canvas.hpp"
#include "study/plot/series.hpp"
#include "study/statistics/summary.hpp"

namespace kernelc::study {

class Groups;
class SweepAxis;

/// One graph. It learns what it needs from the batches, or from the summary.
class Panel {
 public:
  virtual ~Panel() = default;

  /// The elements that the summary must describe.
  [[nodiscard]] virtual std::vector<ElementPlace> described() const { return {}; }
  virtual void take(const Batch& /*batch*/) {}
  virtual void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const = 0;
  /// How to read it, if that needs saying.
  [[nodiscard]] virtual std::string caption(const Summary& /*summary*/) const { return ""; }
  [[nodiscard]] virtual bool is_tall() const { return false; }
  [[nodiscard]] virtual bool needs_legend() const { return false; }
  [[nodiscard]] virtual bool draws_failed_samples() const { return false; }
};

/// An element of a result.
struct Subject {
  std::string name;
  ElementPlace place;
  std::size_t status_column = 0;
};

// These refer to the sweeps and the groups that they are given.

[[nodiscard]] std::unique_ptr<Panel> histogram(Subject subject);
[[nodiscard]] std::unique_ptr<Panel> line(Subject subject, const SweepAxis& swept);
/// With at most `cells` along each side.
[[nodiscard]] std::unique_ptr<Panel> heat_map(Subject subject, const SweepAxis& across, const SweepAxis& up,
                                              std::int64_t cells);

/// What is drawn along an axis. The two sides of a graph have equally many elements.
struct Side {
  Series series;
  bool is_logarithmic = false;  ///< then it is positive
};

enum class Joining { always, if_smooth, never };

/// The spread of the samples. All share `x`, which is finite, rises and is not empty.
[[nodiscard]] std::unique_ptr<Panel> band(Side x, Series y, std::int64_t samples, std::size_t status_column);
/// A line or a colour for each group.
[[nodiscard]] std::unique_ptr<Panel> traces(Side x, Side y, Joining joining, const Groups& groups,
                                            std::size_t status_column);
/// Every point of every sample.
[[nodiscard]] std::unique_ptr<Panel> scatter(Side x, Side y, std::size_t status_column);

}  // namespace kernelc::study
