#include "study/report/json_report.hpp"

#include <nlohmann/json.hpp>

namespace kernelc::study {
namespace {

using Json = nlohmann::ordered_json;

/// One statistic of each element, in lists nested to the shape.
template <class Value>
Json nest(std::span<const Statistics* const> elements, std::span<const std::int64_t> shape,
          Value Statistics::* value) {
  if (shape.empty()) return elements.front()->*value;
  Json::array_t list;
  list.reserve(shape.front());
  for (std::int64_t i = 0; i < shape.front(); ++i) {
    const std::size_t stride = elements.size() / shape.front();
    list.push_back(nest(elements.subspan(i * stride, stride), shape.subspan(1), value));
  }
  return list;
}

/// An ordered object copies all its values whenever it grows.
Json object_with_room(std::size_t keys) {
  Json::object_t object;
  object.reserve(keys);
  return object;
}

Json statistics_of(std::span<const Statistics* const> elements, const Shape& shape) {
  Json by_name = object_with_room(named_statistics.size() + 3);
  for (const NamedStatistic& statistic : named_statistics)
    by_name[std::string(statistic.name)] = nest(elements, shape, statistic.value);
  by_name["quantile_error"] = nest(elements, shape, &Statistics::quantile_error);
  by_name["missing"] = nest(elements, shape, &Statistics::missing);
  by_name["infinite"] = nest(elements, shape, &Statistics::infinite);
  return by_name;
}

/// Of the whole run, or with a leading axis of the `rows`.
Json statistics_by_result(const Summary& summary, const RowStatistics* rows = nullptr) {
  Json by_result = object_with_room(summary.columns.size());
  for (std::size_t i = 0; i < summary.columns.size(); ++i) {
    const Column& column = summary.columns[i];
    if (column.type == DType::u8) continue;
    std::vector<const Statistics*> elements;
    for (std::int64_t row = 0; row < (rows != nullptr ? rows->rows() : 1); ++row) {
      for (ElementPlace place{i, 0}; place.position < element_count(column.unit_shape()); ++place.position)
        elements.push_back(rows != nullptr ? &rows->at(row, place) : &summary.at(place).statistics());
    }
    by_result[column.name] =
        statistics_of(elements, rows != nullptr ? with_sample_axis(rows->rows(), column.unit_shape())
                                                : column.unit_shape());
  }
  return by_result;
}

void add_rows(Json& json, const Summary& summary, const RowStatistics& rows) {
  json["repeat"] = rows.repeat();
  Json& failed = json["row_failed"] = Json::array();
  for (std::int64_t row = 0; row < rows.rows(); ++row) failed.push_back(rows.failed(row));
  for (std::size_t i = 0; i < rows.naming_columns(); ++i) {
    if (!summary.columns[i].is_text) continue;
    Json& labels = json["row_labels"][summary.columns[i].name] = Json::array();
    for (std::int64_t row = 0; row < rows.rows(); ++row) labels.push_back(rows.name(row, i));
  }
  json["row_stats"] = statistics_by_result(summary, &rows);
}

Json first_failures(const Report& report) {
  Json failures = Json::array();
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    for (const std::int64_t row : report.summary.failed_rows[code]) {
      failures.push_back({{"sample", report.first + row},
                          {"status", status_names[code]},
                          {"reason", report.explain ? Json(report.explain(row)) : Json()},
                          {"replay", report.replay ? Json(report.replay(row)) : Json()}});
    }
  }
  return failures;
}

Json counts_by_status(const Summary& run) {
  Json counts = Json::object();
  for (std::size_t code = 0; code < status_names.size(); ++code) {
    if (run.status_counts[code] > 0) counts[std::string(status_names[code])] = run.status_counts[code];
  }
  return counts;
}

}  // namespace

std::vector<ElementPlace> places_in_json(std::span<const Column> columns) {
  std::vector<ElementPlace> places;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].type == DType::u8) continue;
    for (std::int64_t position = 0; position < element_count(columns[i].unit_shape()); ++position)
      places.push_back({i, position});
  }
  return places;
}

std::string render_json(const Report& report) {
  const Summary& run = report.summary;
  const Effort& effort = run.effort;
  Json json = {
      {"model", report.model},
      {"samples", run.samples},
      {"seed", report.seed},
      {"first", report.first},
      {"status", counts_by_status(run)},
      {"steps", effort.steps},
      {"stiff", effort.turned_stiff},
      {"device", name_of(report.device)},
      {"mode", name_of(report.mode)},
      {"isa", info(report.isa).name},
      {"precision", name_of(report.precision)},
      {"threads", effort.threads},
      {"lanes", report.lanes},
      {"rounds", effort.rounds},
      {"lane_use", effort.lane_use()},
      {"cache", name_of(report.cache)},
      {"seconds", {{"compile", report.compile_seconds}, {"run", effort.seconds}}},
      {"resumed", report.resumed},
      {"failures", first_failures(report)},
      {"stats", statistics_by_result(run)},
  };
  if (run.is_of_fits()) json["unconverged"] = run.unconverged;
  if (report.device == Device::cuda)
    json["gpu"] = {{"name", report.gpu}, {"chunks", effort.gpu_chunks}, {"bytes", effort.gpu_bytes}};
  for (const RankShare& rank : report.ranks)
    json["ranks"].push_back({{"samples", rank.samples}, {"gpu", rank.gpu >= 0 ? Json(rank.gpu) : Json()}});
  if (report.rows != nullptr) add_rows(json, run, *report.rows);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string render_json_statistics(const Summary& summary) {
  return statistics_by_result(summary).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kernelc::study
