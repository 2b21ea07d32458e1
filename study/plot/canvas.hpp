#pragma once

#include <span>
#include <string>
#include <string_view>

#include "study/plot/axis.hpp"
#include "study/plot/colours.hpp"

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

struct Pixel {
  double x = 0;
  double y = 0;

  auto operator<=>(const Pixel&) const = default;
};

struct LegendEntry {
  std::string name;
  std::string colour;
};

/// About the most that one graph's points may add to the file.
inline constexpr std::size_t most_bytes_of_a_graph = 200'000;

/// The more dots a graph has, the smaller they are.
[[nodiscard]] double dot_size(std::size_t count);
/// For `Canvas::note`.
[[nodiscard]] std::string gaps_remark(bool has_missing, bool has_infinite);

/// Builds an SVG picture. Text is escaped, so a name cannot become markup. It has no ids or style sheet, so
/// several can stand in one page.
class Canvas {
 public:
  enum class Anchor { start, middle, end };

  Canvas(double width, std::string_view title) : width_(width), title_(title) {}

  void text(double x, double y, Anchor anchor, std::string_view words, std::string_view attributes = "");
  void upright_text(double x, double y, std::string_view words);
  void path(std::string_view steps, std::string_view attributes);
  void dots(std::span<const Pixel> places, std::string_view colour, double size);
  /// In as many lines as it needs. Returns their height.
  double legend(double top, std::span<const LegendEntry> entries);
  /// The frame, with its ticks and titles outside it.
  void axes(const Frame& frame, const Axis& across, const Axis& up);
  /// A remark above the frame; nothing if it is empty.
  void note(const Frame& frame, std::string_view words);

  [[nodiscard]] std::string finish(double height) &&;

 private:
  double width_;
  std::string title_;
  std::string svg_;
};

}  // namespace kernelc::study
