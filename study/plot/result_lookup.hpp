#pragma once

#include <map>

#include "study/plot/graph.hpp"
#include "study/plot/series.hpp"

namespace kernelc::study {

/// The two sides of a graph.
struct SeriesPair {
  Series x;
  Series y;
};

/// Finds what the names that a user gives mean among a run's results. It throws `Error` for one that means
/// nothing, and refers to its arguments.
class ResultLookup {
 public:
  ResultLookup(const Description& model, std::span<const Column> columns,
               const std::map<std::string, Times>& times)
      : model_(model), columns_(columns), times_(times) {}

  /// By its own name, or that of its input.
  [[nodiscard]] std::optional<std::size_t> column_named(const std::string& name) const;
  [[nodiscard]] Series whole(std::size_t column) const;
  [[nodiscard]] Series find(const std::string& text) const;
  /// The times of a saved series: each sample's own, if the run keeps those.
  [[nodiscard]] Series time_axis(const Series& saved) const;
  /// The sides have one shape, or one is a scalar, or one is a line and the other has lines at the same
  /// times.
  [[nodiscard]] SeriesPair find(const Graph& graph) const;

 private:
  [[nodiscard]] std::optional<Series> as_time_axis(const std::string& text, const std::string& other) const;

  const Description& model_;
  std::span<const Column> columns_;
  const std::map<std::string, Times>& times_;
};

}  // namespace kernelc::study
