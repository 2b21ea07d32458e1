#include "runtime/replay/from_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/replay/wording.hpp"
#include "runtime/binding.hpp"

namespace kernelc {
namespace {

std::string_view status_name(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

const Array* find_result(const RunResult& run, std::string_view name) {
  const auto found = std::ranges::find(run.results, name, &NamedArray::name);
  return found != run.results.end() ? &found->values : nullptr;
}

double real_at(const void* data, DType type, std::int64_t position) {
  return type == DType::f32 ? static_cast<const float*>(data)[position]
                            : static_cast<const double*>(data)[position];
}

/// "`x[2]` is NaN", of the first such element; else empty.
std::string first_non_finite(const InputInfo& info, const void* data, std::int64_t size, bool counts_inf) {
  if (data == nullptr || (info.type != DType::f32 && info.type != DType::f64)) return "";
  for (std::int64_t i = 0; i < size; ++i) {
    const double value = real_at(data, info.type, i);
    if (!std::isnan(value) && !(counts_inf && std::isinf(value))) continue;
    const bool has_shape = info.kind != InputInfo::Kind::array;
    return fmt::format("`{}` is {}", replay::element_name(info.name, has_shape ? info.shape : Shape{size}, i),
                       replay::brief(value));
  }
  return "";
}

std::string describe_values(const Description& description, const RunRequest& request, const RunResult& run) {
  const Binding binding(description, request);
  for (std::size_t i = 0; i < description.inputs.size(); ++i) {
    const abi::Input& input = binding.launch().inputs[i];
    // Among rows, NaN stands for a missing value.
    if (description.inputs[i].has_rows()) continue;
    const std::string found = first_non_finite(description.inputs[i], input.data, input.size, false);
    if (!found.empty()) return ", and the input " + found;
  }
  for (const InputInfo& state : description.inputs) {
    const Array* last = state.kind == InputInfo::Kind::initial_value ? find_result(run, state.name) : nullptr;
    // One that is saved at times has more elements, and no value at the end.
    if (last == nullptr || std::cmp_not_equal(last->size(), element_count(state.shape))) continue;
    const std::string found = first_non_finite(state, last->bytes().data(), element_count(state.shape), true);
    if (!found.empty()) return ", where " + found;
  }
  return "";
}

}  // namespace

RunRequest request_for_replay(const Description& description, const RunRequest& request) {
  for (const Input& input : request.inputs) {
    if (input.values.on_device)
      throw Error(fmt::format("a sample is run again on the CPU, but {} is on the GPU", input.mention()));
  }
  RunRequest own = request;
  if (!own.outputs.empty() && !own.keep) own.keep.emplace();
  for (const Output& output : std::exchange(own.outputs, {})) own.keep->push_back(output.name);
  own.device = Device::cpu;
  own.mode = Mode::persistent;
  own.threads = 1;
  if (const std::int64_t samples = Binding(description, own).launch().samples; samples != 1)
    throw Error(fmt::format("only one sample can be run again at a time, but there are {}", samples));
  return own;
}

std::string describe_mismatch(Status given, Status replayed) {
  if (given == replayed) return "";
  return fmt::format(
      "the sample ended as `{}`, but as `{}` when it was run again on the CPU; the run was on a GPU, which "
      "rounds differently, or the inputs have changed",
      status_name(given), status_name(replayed));
}

std::string explain_from_results(const Model& model, const RunRequest& request, Status status) {
  RunRequest own = request_for_replay(model.description(), request);
  own.keep.reset();
  const RunResult run = model.run(own);
  const auto replayed = static_cast<Status>(run["status"].elements<std::uint8_t>()[0]);
  if (replayed != status) return describe_mismatch(status, replayed);

  std::string text =
      fmt::format("{} ended as `{}`", is_failure(status) ? "the sample" : std::string(no_failure) + ": it",
                  status_name(status));
  if (!model.description().is_kernel) {
    const Array* end = find_result(run, "t.end");
    const Array& t = end != nullptr ? *end : run["t"];
    text += fmt::format(
        " at t = {}, after {} attempts", replay::brief_time(real_at(t.bytes().data(), t.type(), 0)),
        run["accepted"].elements<std::int64_t>()[0] + run["rejected"].elements<std::int64_t>()[0]);
  }
  return is_failure(status) ? text + describe_values(model.description(), own, run) : text;
}

}  // namespace kernelc
