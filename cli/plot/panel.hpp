#pragma once

#include <memory>

#include "cli/inputs/batch.hpp"
#include "cli/plot/canvas.hpp"
#include "cli/statistics/digest.hpp"

namespace kernelc::cli {

/// One graph. It learns what it needs from the pieces, or from the digest.
class Panel {
 public:
  virtual ~Panel() = default;

  /// The elements that the digest must describe.
  [[nodiscard]] virtual std::vector<ElementPlace> described() const { return {}; }
  virtual void take(const Piece& /*piece*/) {}
  virtual void draw(Canvas& canvas, const Frame& frame, const Digest& digest) const = 0;
  /// How to read it, if that needs saying.
  [[nodiscard]] virtual std::string caption(const Digest& /*digest*/) const { return ""; }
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

}  // namespace kernelc::cli
