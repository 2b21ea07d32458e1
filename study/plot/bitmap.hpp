#pragma once

#include <functional>

#include "study/plot/canvas.hpp"

namespace kernelc::study {

/// Cells of one colour over a frame, for more points or lines than could each be written.
class Bitmap {
 public:
  /// A cell is about `cell_size` pixels each way.
  Bitmap(const Frame& frame, double cell_size, std::string_view colour);

  [[nodiscard]] int across() const { return across_; }
  [[nodiscard]] int down() const { return down_; }
  [[nodiscard]] int column_of(double x) const;
  [[nodiscard]] int row_of(double y) const;

  void set(int column, int row) { cells_[row * across_ + column] = 1; }
  void set_line(Pixel from, Pixel to);

  /// Each run of neighbours in a row is one stroke.
  [[nodiscard]] std::string strokes() const;
  [[nodiscard]] std::string attributes() const;

 private:
  Frame frame_;
  std::string colour_;
  int across_;
  int down_;
  std::vector<std::uint8_t> cells_;
};

/// Draws the layers that `layers_for` makes, with the smallest cells that keep the file small.
void draw_bitmaps(Canvas& canvas, const std::function<std::vector<Bitmap>(double cell_size)>& layers_for);

}  // namespace kernelc::study
