#include "study/plot/bitmap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kernelc::study {

Bitmap::Bitmap(const Frame& frame, double cell_size, std::string_view colour)
    : frame_(frame),
      colour_(colour),
      across_(static_cast<int>(std::ceil(frame.width / cell_size))),
      down_(static_cast<int>(std::ceil(frame.height / cell_size))),
      cells_(static_cast<std::size_t>(across_) * down_) {}

int Bitmap::column_of(double x) const {
  return std::clamp(static_cast<int>((x - frame_.left) / frame_.width * across_), 0, across_ - 1);
}

int Bitmap::row_of(double y) const {
  return std::clamp(static_cast<int>((y - frame_.top) / frame_.height * down_), 0, down_ - 1);
}

void Bitmap::set_line(Pixel from, Pixel to) {
  const int steps =
      1 + std::max(std::abs(column_of(to.x) - column_of(from.x)), std::abs(row_of(to.y) - row_of(from.y)));
  for (int i = 0; i <= steps; ++i) {
    const double share = 1.0 * i / steps;
    set(column_of(from.x + (to.x - from.x) * share), row_of(from.y + (to.y - from.y) * share));
  }
}

std::string Bitmap::strokes() const {
  std::string steps;
  for (int row = 0; row < down_; ++row) {
    const std::span line = std::span(cells_).subspan(static_cast<std::size_t>(row) * across_, across_);
    auto pen = line.begin();
    for (auto start = std::ranges::find(line, 1); start != line.end();
         start = std::find(pen, line.end(), 1)) {
      steps +=
          pen == line.begin() ? fmt::format("M{} {}", start - pen, row) : fmt::format("m{} 0", start - pen);
      pen = std::find(start, line.end(), 0);
      steps += fmt::format("h{}", pen - start);
    }
  }
  return steps;
}

// The strokes overlap a little, or seams would show between rows when the picture is scaled.
std::string Bitmap::attributes() const {
  const double height = frame_.height / down_;
  return fmt::format(
      R"x(stroke="{}" stroke-width="1.4" transform="matrix({:.5g} 0 0 {:.5g} {:.2f} {:.2f})")x", colour_,
      frame_.width / across_, height, frame_.left, frame_.top + height / 2);
}

void draw_bitmaps(Canvas& canvas, const std::function<std::vector<Bitmap>(double cell_size)>& layers_for) {
  for (int coarsening = 0;; ++coarsening) {
    const std::vector<Bitmap> layers = layers_for(std::pow(1.2, coarsening));
    std::vector<std::string> strokes;
    std::size_t bytes = 0;
    for (const Bitmap& layer : layers) bytes += strokes.emplace_back(layer.strokes()).size();
    if (bytes > most_bytes_of_a_graph) continue;
    for (std::size_t i = 0; i < layers.size(); ++i) canvas.path(strokes[i], layers[i].attributes());
    return;
  }
}

}  // namespace kernelc::study
