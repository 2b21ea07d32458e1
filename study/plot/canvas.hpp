#pragma once

#include <span>
#include <string>
#include <string_view>

#include "study/plot/axis.hpp"

namespace kernelc::study {

/// A rectangle of the picture, in pixels from its top left.
struct Frame {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double x(double share) const { return left + share * width; }
  [[nodiscard]] double y(double share) const { return top + (1 - share) * height; }
};

inline constexpr std::string_view ink = "#1f5fa8";

/// Builds an SVG picture. Text is escaped, so a name cannot become markup.
class Canvas {
 public:
  enum class Anchor { start, middle, end };

  Canvas(double width, double height, std::string_view title);

  void text(double x, double y, Anchor anchor, std::string_view words, std::string_view attributes = "");
  void upright_text(double x, double y, std::string_view words);
  void path(std::string_view steps, std::string_view attributes);
  /// The frame, with its ticks and titles outside it.
  void axes(const Frame& frame, const Axis& across, const Axis& up);
  /// A remark above the frame; nothing if it is empty.
  void note(const Frame& frame, std::string_view words);

  [[nodiscard]] std::string finish() &&;

 private:
  std::string svg_;
};

}  // namespace kernelc::study
