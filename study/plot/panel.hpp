#pragma once

#include <memory>

#include "study/inputs/ensemble.hpp"
#include "study/plot/canvas.hpp"
#include "study/statistics/summary.hpp"

namespace kernelc::study {

/// One graph. It learns what it needs from the batchs, or from the summary.
class Panel {
 public:
  virtual ~Panel() = default;

  /// The elements that the summary must describe.
  [[nodiscard]] virtual std::vector<ElementPlace> described() const { return {}; }
  virtual void take(const Batch& /*batch*/) {}
  virtual void draw(Canvas& canvas, const Frame& frame, const Summary& summary) const = 0;
  /// How to read it, if that needs saying.
  [[nodiscard]] virtual std::string caption(const Summary& /*summary*/) const { return ""; }
};

/// An element of a result.
struct Subject {
  std::string name;
  ElementPlace place;
  std::size_t status_column = 0;
};

[[nodiscard]] std::unique_ptr<Panel> histogram(Subject subject);
[[nodiscard]] std::unique_ptr<Panel> line(Subject subject, const VaryingInput& swept);
/// With at most `cells` along each side.
[[nodiscard]] std::unique_ptr<Panel> heat_map(Subject subject, const VaryingInput& across,
                                              const VaryingInput& up, std::int64_t cells);

/// The axis of an output that was saved at several times.
struct Times {
  std::string name;
  std::vector<double> values;
};

/// `subject` is the element at the first time, and the next is `stride` positions on.
[[nodiscard]] std::unique_ptr<Panel> band(Subject subject, Times times, std::int64_t stride);

}  // namespace kernelc::study
