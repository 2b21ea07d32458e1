#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelc::study {

/// One result against another. Each side is a result's name, perhaps with indices: `r[0]`, `p[:,1]`.
struct Graph {
  std::string y;
  std::string x;
};

/// What the user asked to see. With `graphs`, only they are drawn.
struct PlotChoice {
  std::vector<Graph> graphs;
  /// The columns or elements to draw, in order. Swept inputs, labels and `status` are passed over.
  std::optional<std::vector<std::string>> results;
};

/// `Y:X`. Throws `UsageError`.
[[nodiscard]] Graph parse_graph(std::string_view text);

/// The names of the two sides without their indices or `.re` and `.im`, each once. A `t` among them may mean
/// the times of a saved output, which need not be kept.
[[nodiscard]] std::vector<std::string> names_needed(const Graph& graph);

}  // namespace kernelc::study
