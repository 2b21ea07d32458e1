#include "study/plot/canvas.hpp"

#include <fmt/format.h>

#include <array>

namespace kernelc::study {
namespace {

std::string escaped(std::string_view words) {
  std::string text;
  for (const char c : words) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    if (is_markup) {
      text += fmt::format("&#{};", static_cast<int>(c));
    } else {
      text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return text;
}

}  // namespace

Canvas::Canvas(double width, double height, std::string_view title)
    : svg_(fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="sans-serif" font-size="12" fill="#222">)"
          "\n<title>{2}</title>\n"
          R"(<rect width="{0}" height="{1}" fill="white"/>)"
          "\n",
          width, height, escaped(title))) {}

void Canvas::text(double x, double y, Anchor anchor, std::string_view words, std::string_view attributes) {
  constexpr std::array anchors = {"start", "middle", "end"};
  svg_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}{}>{}</text>\n", x, y,
                      anchors.at(static_cast<std::size_t>(anchor)), attributes.empty() ? "" : " ", attributes,
                      escaped(words));
}

void Canvas::upright_text(double x, double y, std::string_view words) {
  text(x, y, Anchor::middle, words, fmt::format("transform=\"rotate(-90 {:.1f} {:.1f})\"", x, y));
}

void Canvas::path(std::string_view steps, std::string_view attributes) {
  if (!steps.empty()) svg_ += fmt::format("<path {} d=\"{}\"/>\n", attributes, steps);
}

void Canvas::axes(const Frame& frame, const Axis& across, const Axis& up) {
  std::string lines = fmt::format("M{:.1f} {:.1f}h{:.1f}v{:.1f}H{:.1f}z", frame.left, frame.top, frame.width,
                                  frame.height, frame.left);
  for (const Tick& tick : across.ticks()) {
    lines += fmt::format("M{:.1f} {:.1f}v4", frame.x(tick.share), frame.y(0));
    text(frame.x(tick.share), frame.y(0) + 17, Anchor::middle, tick.label, R"(font-size="11")");
  }
  for (const Tick& tick : up.ticks()) {
    lines += fmt::format("M{:.1f} {:.1f}h-4", frame.left, frame.y(tick.share));
    text(frame.left - 7, frame.y(tick.share) + 4, Anchor::end, tick.label, R"(font-size="11")");
  }
  path(lines, R"(fill="none" stroke="#555")");
  text(frame.x(0.5), frame.y(0) + 35, Anchor::middle, across.title());
  upright_text(frame.left - 60, frame.y(0.5), up.title());
}

void Canvas::note(const Frame& frame, std::string_view words) {
  if (!words.empty()) text(frame.left, frame.top - 6, Anchor::start, words, R"(font-size="11" fill="#a33")");
}

std::string Canvas::finish() && { return std::move(svg_) + "</svg>\n"; }

}  // namespace kernelc::study
