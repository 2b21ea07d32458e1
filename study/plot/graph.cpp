#include "study/plot/graph.hpp"

#include <fmt/format.h>

#include "study/plot/selection.hpp"
#include "study/text/characters.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {

Graph parse_graph(std::string_view text) {
  std::vector<std::size_t> colons;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '[') - static_cast<int>(text[i] == ']');
    if (text[i] == ':' && depth == 0) colons.push_back(i);
  }
  Graph graph;
  if (colons.size() == 1 && depth == 0)
    graph = {std::string(trim(text.substr(0, colons[0]))), std::string(trim(text.substr(colons[0] + 1)))};
  if (graph.y.empty() || graph.x.empty())
    throw UsageError(fmt::format("the graph {} is not Y:X, as `v:x` and `p[:,1]:p[:,0]` are", cite(text)));
  return graph;
}

std::vector<std::string> names_needed(const Graph& graph) {
  std::vector<std::string> names = {parse_selection(graph.y).array, parse_selection(graph.x).array};
  if (names[0] == names[1]) names.pop_back();
  return names;
}

}  // namespace kernelc::study
