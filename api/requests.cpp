#include "api/requests.hpp"

#include <fmt/format.h>

namespace kernelc::c_api {
namespace {

NamedView read_array(const auto& array, const std::int64_t* strides) {
  const std::string name = non_null(array.name, "the name of an array");
  const auto refuse = [&](std::string_view fault) { throw Error(fmt::format("`{}` {}", name, fault)); };
  require_unused(array.reserved);
  if (array.type < KERNELC_BOOL || array.type > KERNELC_U64) refuse("has no valid type, such as KERNELC_F64");
  if (array.rank < 0 || array.rank > KERNELC_MAX_RANK) refuse(fmt::format("has a rank of {}", array.rank));
  const auto type = static_cast<Element>(array.type - 1);
  const Shape shape(array.shape, array.shape + array.rank);
  // Forgetting the rank would make the first sample's value that of all.
  if (array.rank < KERNELC_MAX_RANK && array.shape[array.rank] != 0)
    refuse(fmt::format("has more extents than its rank of {}", array.rank));
  auto bytes = static_cast<std::int64_t>(size_of(type));
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes))
      refuse("cannot have shape " + to_string(shape));
  }
  if (array.data == nullptr && element_count(shape) > 0) refuse("has no data");
  return {name, View(array.data, type, shape,
                     strides != nullptr ? Shape(strides, strides + array.rank) : Shape(), array.on_gpu)};
}

/// Nothing for KERNELC_AUTO.
template <class Choice>
std::optional<Choice> read_choice(std::int64_t number, Choice last, std::string_view what) {
  if (number == KERNELC_AUTO) return std::nullopt;
  if (number < 0 || number - 1 > static_cast<int>(last))
    throw Error(fmt::format("there is no {} {}", what, number));
  return static_cast<Choice>(number - 1);
}

}  // namespace

NamedView read_input(const kernelc_input& input) { return read_array(input, input.strides); }
NamedView read_result(const kernelc_result& result) { return read_array(result, nullptr); }

RunRequest read_request(const kernelc_request* request) {
  if (request == nullptr) return {};
  const kernelc_request& given = *request;
  require_unused(given.reserved);
  if (given.threads < 0 || given.threads > most_threads)
    throw Error(fmt::format("the threads must number 1 to {}, not {}", most_threads, given.threads));
  if (given.gpu_memory < 0) throw Error("the limit on the GPU's memory cannot be negative");

  RunRequest read{.seed = given.seed,
                  .first = given.first,
                  .threads = given.threads,
                  .progress = as_progress(given.progress, given.context),
                  .device = read_choice(given.device, Device::cuda, "device"),
                  .mode = read_choice(given.mode, Mode::persistent, "mode"),
                  .device_memory = given.gpu_memory,
                  .stream = given.stream,
                  .fixed_tables = given.fixed_tables};
  if (given.samples != 0) read.samples = given.samples == KERNELC_NO_SAMPLES ? 0 : given.samples;
  for (const kernelc_input& input : listed(given.inputs, given.input_count, "`inputs`"))
    read.inputs.push_back(read_input(input));
  for (const kernelc_result& output : listed(given.outputs, given.output_count, "`outputs`"))
    read.outputs.push_back(read_result(output));
  if (given.keep != nullptr) read.keep.emplace();
  for (const char* name : listed(given.keep, given.keep_count, "`keep`"))
    read.keep->emplace_back(non_null(name, "a name in `keep`"));
  return read;
}

std::optional<Model> model_for_sampling(const Model& model, const kernelc_request* request) {
  const std::optional<Sampling> sampling =
      request != nullptr ? read_choice(request->sampling, Sampling::lhs, "sampling") : std::nullopt;
  if (!sampling) return std::nullopt;
  Variant variant = model.variant();
  variant.sampling = *sampling;
  const Progress progress = as_progress(request->progress, request->context);
  return model.with(variant, progress ? [progress] { progress(0, 0); } : Interruption());
}

}  // namespace kernelc::c_api
