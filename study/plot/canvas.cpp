#include "study/plot/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace kernelc::study {
namespace {

/// XML refuses a whole file for one byte that is not UTF-8, or for U+FFFE or U+FFFF.
std::string as_xml_characters(std::string_view words) {
  using nlohmann::json;
  auto text =
      json::parse(json(words).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
  for (const std::string_view barred : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = text.find(barred); at != std::string::npos; at = text.find(barred, at))
      text.replace(at, barred.size(), "\uFFFD");
  }
  return text;
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string cut_to(std::string_view words, int characters) {
  const auto end =
      std::ranges::find_if(words, [&](char byte) { return starts_character(byte) && characters-- == 0; });
  return std::string(words.begin(), end) + (end == words.end() ? "" : "...");
}

std::string escaped(std::string_view words) {
  std::string text;
  for (const char c : as_xml_characters(words)) {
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

double dot_size(std::size_t count) { return count <= 100 ? 5 : count <= 1500 ? 3 : 2; }

std::string gaps_remark(bool has_missing, bool has_infinite) {
  const std::string infinite = has_infinite ? "some values are infinite" : "";
  return has_missing ? "NaN is left out" + (has_infinite ? "; " + infinite : "") : infinite;
}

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

void Canvas::dots(std::span<const Pixel> places, std::string_view colour, double size) {
  std::string steps;
  for (const Pixel place : places) steps += fmt::format("M{:.1f} {:.1f}h0", place.x, place.y);
  path(steps, fmt::format(R"(stroke="{}" stroke-width="{}" stroke-linecap="round")", colour, size));
}

double Canvas::legend(double top, std::span<const LegendEntry> entries) {
  constexpr double margin = 16;
  constexpr double line_height = 18;
  constexpr double character_width = 7;
  double left = margin;
  double height = entries.empty() ? 0 : line_height;
  for (const LegendEntry& entry : entries) {
    const std::string name = cut_to(entry.name, 80);
    const double width =
        32 + character_width * static_cast<double>(std::ranges::count_if(name, starts_character));
    if (left + width > width_ && left > margin) {
      left = margin;
      height += line_height;
    }
    const double baseline = top + height - 8;
    svg_ += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"16\" height=\"4\" fill=\"{}\"/>\n", left,
                        baseline - 6, entry.colour);
    text(left + 21, baseline, Anchor::start, name);
    left += width;
  }
  return height;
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

std::string Canvas::finish(double height) && {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(style="max-width:100%;height:auto" font-family="sans-serif" font-size="12" fill="#222">)"
      "\n<title>{2}</title>\n"
      R"(<rect width="{0}" height="{1}" fill="white"/>)"
      "\n{3}</svg>\n",
      width_, height, escaped(title_), svg_);
}

}  // namespace kernelc::study
