#pragma once

#include "study/inputs/ensemble.hpp"
#include "study/plot/axis.hpp"

namespace kernelc::study {

/// The points of a sweep as an axis has them: a range in its own order, and a list from the least, each once.
class SweepAxis {
 public:
  explicit SweepAxis(const VaryingInput& input);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::int64_t points() const {
    return listed_.empty() ? swept_.sweep.count : std::ssize(listed_);
  }
  /// Which of the points a row of the run has.
  [[nodiscard]] std::int64_t rank_of(std::int64_t row) const {
    return listed_.empty() ? swept_.point_of(row) : ranks_[swept_.point_of(row)];
  }
  [[nodiscard]] double value(std::int64_t rank) const;
  /// Short texts for some points, with enough digits to tell them apart.
  [[nodiscard]] std::vector<std::string> texts(std::span<const std::int64_t> ranks) const;
  [[nodiscard]] bool is_logarithmic() const { return is_logarithmic_; }
  /// Whether the points are equally far apart, on its own scale.
  [[nodiscard]] bool is_even() const { return is_even_; }

 private:
  std::string name_;
  DType type_;
  VaryingInput::Swept swept_;
  std::vector<double> listed_;
  std::vector<std::int64_t> ranks_;  ///< of the points of a list
  bool is_logarithmic_;
  bool is_even_ = true;
};

/// At most `most` of the indices below `count`, evenly spread from the first to the last.
[[nodiscard]] std::vector<std::int64_t> spread_indices(std::int64_t count, std::int64_t most);

/// A sweep's points, gathered into at most so many cells of equally many neighbours. The last may have fewer.
class SweepCells {
 public:
  SweepCells(const SweepAxis& sweep, std::int64_t most)
      : sweep_(sweep), points_in_a_cell_((sweep.points() - 1) / most + 1) {}

  [[nodiscard]] std::int64_t count() const { return (sweep_.points() - 1) / points_in_a_cell_ + 1; }
  [[nodiscard]] std::int64_t cell_of(std::int64_t row) const {
    return sweep_.rank_of(row) / points_in_a_cell_;
  }
  /// How many cells all the points would fill, the last one in part.
  [[nodiscard]] double extent() const {
    return static_cast<double>(sweep_.points()) / static_cast<double>(points_in_a_cell_);
  }
  /// For a line, from the first point to the last.
  [[nodiscard]] Axis axis_of_points() const;
  /// On that axis.
  [[nodiscard]] double middle(std::int64_t cell) const;
  /// For a map, where every point has the same room.
  [[nodiscard]] Axis axis_of_cells() const;

 private:
  [[nodiscard]] bool is_finite() const;
  [[nodiscard]] double between(std::int64_t first, std::int64_t last, long double share) const;
  [[nodiscard]] Axis axis_of_ranks() const;

  const SweepAxis& sweep_;
  std::int64_t points_in_a_cell_;
};

}  // namespace kernelc::study
