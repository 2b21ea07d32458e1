#include "cli/report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "cli/report/statistics.hpp"
#include "cli/sample_axis.hpp"

namespace kernelc::cli {
namespace {

using Json = nlohmann::ordered_json;

/// One statistic of each element, in lists nested to the shape.
Json nest(std::span<const Statistics> elements, std::span<const std::int64_t> shape,
          double Statistics::* value) {
  if (shape.empty()) return elements.front().*value;
  Json list = Json::array();
  for (std::int64_t i = 0; i < shape.front(); ++i) {
    const std::size_t stride = elements.size() / shape.front();
    list.push_back(nest(elements.subspan(i * stride, stride), shape.subspan(1), value));
  }
  return list;
}

Json statistics_by_result(const Report& report) {
  Json by_result = Json::object();
  ColumnDescriber describer(report.status());
  for (const auto& [name, values] : report.run.results) {
    if (&values == &report.status()) continue;
    const Shape shape = without_sample_axis(values.shape());
    std::vector<Statistics> elements(element_count(shape));
    for (std::int64_t i = 0; i < std::ssize(elements); ++i) elements[i] = describer.describe(values, i);
    for (const NamedStatistic& statistic : named_statistics) {
      by_result[name][std::string(statistic.name)] = nest(elements, shape, statistic.value);
    }
  }
  return by_result;
}

Json counts_by_status(const RunResult& run) {
  Json counts = Json::object();
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    if (run.status_counts[code] > 0) counts[std::string(status_names[code])] = run.status_counts[code];
  }
  return counts;
}

}  // namespace

std::string render_json(const Report& report) {
  const RunResult& run = report.run;
  Json json = {
      {"model", report.model},
      {"samples", run.samples},
      {"seed", report.seed},
      {"first", report.first},
      {"status", counts_by_status(run)},
      {"steps", run.steps},
      {"device", name_of(run.device)},
      {"mode", name_of(run.mode)},
      {"isa", info(report.isa).name},
      {"precision", name_of(report.precision)},
      {"threads", run.threads},
      {"lanes", run.lanes},
      {"rounds", run.rounds},
      {"lane_use", run.lane_use},
      {"cache", name_of(report.cache)},
      {"seconds", {{"compile", report.compile_seconds}, {"run", run.seconds}}},
      {"stats", statistics_by_result(report)},
  };
  if (run.gpu)
    json["gpu"] = {{"name", run.gpu->name}, {"chunks", run.gpu->chunks}, {"bytes", run.gpu->bytes}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace kernelc::cli
