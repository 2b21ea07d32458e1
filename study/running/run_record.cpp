#include "study/running/run_record.hpp"

#include <fmt/format.h>

#include "compiler/compilation.hpp"
#include "compiler/toolchain/host_toolchain.hpp"
#include "study/files/checksum.hpp"
#include "study/text/literal.hpp"

namespace kernelc::study {
namespace {

using nlohmann::json;

constexpr std::int64_t most_spelled = 64;

std::string checksum_of(const StoredArray& stored) {
  Checksum checksum;
  const std::int64_t step = 1 + (1 << 20) / std::max<std::int64_t>(stored.row_bytes(), 1);
  for (std::int64_t first = 0; first < stored.shape[0]; first += step) {
    std::vector<std::byte> rows(std::min(step, stored.shape[0] - first) * stored.row_bytes());
    stored.read_rows(first, rows);
    checksum.add(rows);
  }
  return checksum.text();
}

json model_record(const Model& model) {
  json record = {{"name", model.description().name}};
  const std::string saved = model.save();
  Checksum checksum;
  if (model.is_built()) {
    checksum.add(saved);
  } else {
    const StoredModel stored = decode_model(saved, "the model");
    for (const SavedSource::File& file : std::get<SavedSource>(stored).files) {
      checksum.add(fmt::format("{}:{}", file.text.size(), file.text));
      record["sources"].push_back({{"path", file.path}, {"text", file.text}});
    }
  }
  record["checksum"] = checksum.text();
  return record;
}

json input_record(const SharedInput& input) {
  Checksum checksum;
  checksum.add(input.values.bytes());
  json record = {{"kind", "shared"}, {"shape", input.values.shape()}, {"checksum", checksum.text()}};
  if (std::cmp_less_equal(input.values.size(), most_spelled)) record["value"] = literal_of(input.values);
  if (!input.option.empty()) record["from"] = input.option.back();
  return record;
}

json input_record(const char* kind, const std::string& origin, const StoredArray& stored) {
  return {{"kind", kind}, {"from", origin}, {"shape", stored.shape}, {"checksum", checksum_of(stored)}};
}

json input_record(const VaryingInput& input) {
  Checksum checksum;
  if (const VaryingInput::Swept* swept = input.swept()) {
    const Sweep& sweep = swept->sweep;
    if (sweep.points) {
      checksum.add(sweep.points->bytes());
    } else {
      checksum.add(sweep_points(sweep, input.info->type, sweep.count - 1, 3).bytes());
    }
    checksum.add(fmt::format("{} {} {}", sweep.count, sweep.logarithmic, swept->repeats));
    return {{"kind", "swept"},
            {"value", !sweep.points                 ? json(sweep.range())
                      : sweep.count <= most_spelled ? json(literal_of(*sweep.points))
                                                    : json()},
            {"shape", {sweep.count}},
            {"rows_for_each_point", swept->repeats},
            {"checksum", checksum.text()}};
  }
  return input_record("for each sample", input.origin, std::get<StoredArray>(input.source));
}

std::optional<std::string> difference_in_inputs(const json& before, const json& now) {
  for (const auto& [name, input] : before.items()) {
    if (!now.contains(name)) return fmt::format("the input `{}` was given, and now is not", name);
    for (const char* key : {"kind", "shape", "checksum"}) {
      if (input.at(key) != now[name].at(key)) return fmt::format("the input `{}` has changed", name);
    }
  }
  for (const auto& [name, input] : now.items()) {
    if (!before.contains(name)) return fmt::format("the input `{}` was not given, and now is", name);
  }
  return std::nullopt;
}

}  // namespace

RunRecord record_run(const Model& model, const Ensemble& ensemble, const RunRequest& request,
                     const BatchRunner& runner) {
  const RunResult& run = runner.last_run();
  RunRecord record = {
      {"versions", {{"kernelc", release()}, {"build", build_id()}, {"llvm", host_toolchain_version()}}},
      {"model", model_record(model)},
      {"precision", name_of(model.description().precision)},
      {"device", name_of(run.device)},
      {"gpu", run.gpu ? json(run.gpu->name) : json()},
      {"isa", info(model.isa()).name},
      {"seed", request.seed},
      {"sampling", name_of(model.variant().sampling)},
      {"first", request.first},
      {"samples", ensemble.samples},
      {"repeat", ensemble.repeat},
      {"inputs", json::object()},
      {"labels", json::object()}};
  if (const std::optional<FitPlan>& fit = model.variant().fit) {
    record["fit"] = {{"fitted", fit->fitted}, {"shared", fit->shared}};
    for (const auto& [output, data, deviation] : fit->matches)
      record["fit"]["matches"].push_back({{"output", output}, {"data", data}, {"sd", deviation}});
  }
  for (const Label& label : ensemble.labels) record["labels"][label.column.name] = checksum_of(label.rows);
  for (const SharedInput& input : ensemble.shared) record["inputs"][input.info->name] = input_record(input);
  for (const VaryingInput& input : ensemble.varying) record["inputs"][input.info->name] = input_record(input);
  for (const auto& [column, stored, origin, info] : ensemble.ragged) {
    if (info == nullptr) {
      record["labels"][column.name] = checksum_of(stored);
    } else {
      record["inputs"][column.name] = input_record("rows of each sample", origin, stored);
    }
  }
  for (const Column& column : runner.columns()) {
    record["results"].push_back({{"name", column.name},
                                 {"type", column.is_text ? "text" : name_of(as_element(column.type))},
                                 {"shape", column.shape}});
  }
  return record;
}

std::optional<std::string> difference(const RunRecord& before, const RunRecord& now) {
  if (before.at("versions") != now.at("versions"))
    return fmt::format("it was begun by another build of kernelc, {}", before["versions"].dump());
  for (const char* key : {"name", "checksum"}) {
    if (before.at("model").at(key) != now.at("model").at(key))
      return "the model, or a file that it imports, has changed";
  }
  for (const char* key :
       {"precision", "seed", "sampling", "first", "device", "gpu", "isa", "samples", "repeat"}) {
    if (before.at(key) != now.at(key))
      return fmt::format("`{}` was {}, and now is {}", key, before[key].dump(), now[key].dump());
  }
  if (before.value("fit", json()) != now.value("fit", json())) return "what is fitted or matched has changed";
  if (std::optional<std::string> found = difference_in_inputs(before.at("inputs"), now.at("inputs")))
    return found;
  if (before.at("results") != now.at("results")) return "the results that are kept have changed";
  if (before.at("labels") != now.at("labels")) return "a column that is copied to the results has changed";
  return std::nullopt;
}

void pin_hardware(const RunRecord& record, std::optional<Device>& device, std::optional<Isa>& isa) {
  if (!device) device = record.at("device") == name_of(Device::cuda) ? Device::cuda : Device::cpu;
  if (!isa) isa = parse_isa(record.at("isa").get<std::string>());
}

std::string to_text(const RunRecord& record) {
  return record.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace kernelc::study
