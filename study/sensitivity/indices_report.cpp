#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "study/report/text_table.hpp"
#include "study/sensitivity/indices.hpp"
#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

using nlohmann::ordered_json;

ordered_json in_shape(std::span<const SobolIndices> elements, std::span<const std::int64_t> shape,
                      const std::function<ordered_json(const SobolIndices&)>& leaf) {
  if (shape.empty()) return leaf(elements.front());
  ordered_json list = ordered_json::array();
  for (std::int64_t i = 0; i < shape.front(); ++i) {
    const std::size_t stride = elements.size() / shape.front();
    list.push_back(in_shape(elements.subspan(i * stride, stride), shape.subspan(1), leaf));
  }
  return list;
}

std::string share_as_text(double share) {
  if (std::isnan(share)) return "-";
  // Adding 0 takes the sign off a zero.
  return fmt::format("{:.4f}", std::round(share * 1e4) / 1e4 + 0.0);
}

std::string interval_as_text(const Estimate& estimate) {
  return std::isnan(estimate.low) ? "-" : share_as_text(estimate.low) + " to " + share_as_text(estimate.high);
}

}  // namespace

std::string render_sensitivity_json(const Sensitivity& found) {
  ordered_json json = {{"model", found.model},
                       {"n", found.n},
                       {"samples", found.samples},
                       {"seed", found.seed},
                       {"sampling", name_of(found.sampling)},
                       {"confidence", confidence_level}};
  for (const OutputIndices& output : found.outputs) {
    for (std::size_t i = 0; i < found.inputs.size(); ++i) {
      ordered_json& entry = json["indices"][output.column.name][found.inputs[i]];
      for (const auto& kind : {std::pair("first", &SobolIndices::first), std::pair("total", &SobolIndices::total)}) {
        const auto index = kind.second;
        entry[kind.first] = in_shape(output.by_input[i], output.column.shape,
                                     [&](const SobolIndices& element) { return (element.*index).value; });
        entry[fmt::format("{}_interval", kind.first)] =
            in_shape(output.by_input[i], output.column.shape, [&](const SobolIndices& element) {
              return ordered_json::array({(element.*index).low, (element.*index).high});
            });
      }
    }
  }
  return json.dump(-1, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

std::string render_sensitivity_text(const Sensitivity& found) {
  constexpr std::int64_t most_elements = 20;
  const std::string interval = fmt::format("{:.0f}% interval", 100 * confidence_level);
  std::vector<TextRow> rows = {{"output", "input", "first", interval, "total", interval}};
  std::string left_out;
  for (const auto& [column, by_input] : found.outputs) {
    const std::int64_t size = element_count(column.shape);
    for (std::int64_t element = 0; element < std::min(size, most_elements); ++element) {
      for (std::size_t i = 0; i < found.inputs.size(); ++i) {
        const auto& [first, total] = by_input[i][element];
        rows.push_back({i == 0 ? element_name(column.name, column.shape, element) : "", found.inputs[i],
                        share_as_text(first.value), interval_as_text(first), share_as_text(total.value),
                        interval_as_text(total)});
      }
    }
    if (size > most_elements) {
      left_out += fmt::format("`{}` has {}, which --json gives\n", column.name,
                              count_of(size - most_elements, "more element"));
    }
  }
  return fmt::format("{}: Sobol's indices from {} (n = {})\n\n{}{}", found.model,
                     count_of(found.samples, "sample"), with_separators(found.n), render_table(rows, 2), left_out);
}

}  // namespace kernelc::study
