#pragma once

#include <span>
#include <string>
#include <vector>

namespace kernelc::study {

struct Tick {
  double share;  ///< of the way along the axis
  std::string label;
};

/// A labelled range of finite numbers, which may run backwards.
class Axis {
 public:
  /// Ends that are equal are moved apart. Those of a logarithmic axis have one sign.
  Axis(std::string name, double start, double end, bool is_logarithmic = false);
  /// With some room at both ends.
  static Axis around(std::string name, double least, double greatest, bool is_logarithmic = false);

  /// Once it has such marks, they are its only ticks.
  void mark(double value, std::string label) { marks_.push_back({share(value), std::move(label)}); }

  /// 0 at the start and 1 at the end. What lies outside is moved there.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] std::vector<Tick> ticks() const;
  /// Its name, less whatever has been taken off the ticks to keep them short.
  [[nodiscard]] std::string title() const;

 private:
  [[nodiscard]] long double place(long double value) const;
  [[nodiscard]] long double offset() const;
  [[nodiscard]] std::vector<Tick> decade_ticks() const;

  std::string name_;
  // In extended precision, their difference cannot overflow.
  long double start_;
  long double end_;
  bool is_logarithmic_;
  std::vector<Tick> marks_;
};

/// Whether rising points are positive, span two decades, and crowd at the low end.
[[nodiscard]] bool suits_logarithms(std::span<const double> points);
/// To within a small part of a step.
[[nodiscard]] bool is_evenly_spaced(std::span<const double> points, bool in_logarithm);

}  // namespace kernelc::study
