#include "runtime/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

template <class Info>
std::string suggestion(std::string_view name, const std::vector<Info>& known) {
  std::vector<std::string> names;
  for (const Info& info : known) names.push_back(info.name);
  const std::optional<std::string> nearest = nearest_name(name, names);
  return nearest ? fmt::format("did you mean `{}`?", *nearest)
                 : fmt::format("it has {}", fmt::join(names, ", "));
}

template <class To, class From>
bool fits(From value) {
  if constexpr (std::is_same_v<To, std::uint8_t>) {
    return value == 0 || value == 1;
  } else if constexpr (std::is_integral_v<From>) {
    return true;
  } else if constexpr (std::is_integral_v<To>) {
    return value >= -0x1p63 && value < 0x1p63 && value == std::floor(value);
  } else {
    return std::isfinite(static_cast<To>(value)) || !std::isfinite(value);
  }
}

/// Writes each of the input's values `copies` times.
template <class To>
void convert_to(const Input& input, std::span<To> converted, std::size_t copies, std::string_view wanted) {
  input.values->visit([&](auto values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!fits<To>(values[i])) {
        throw Error(fmt::format("{}: `{}` takes {}, but {} is {}", input.origin, input.name, wanted,
                                values.size() == 1 ? "its value" : fmt::format("element {}", i), values[i]));
      }
      std::ranges::fill(converted.subspan(i * copies, copies), static_cast<To>(values[i]));
    }
  });
}

Array convert(const Input& input, DType type, const Shape& shape) {
  Array converted(type, shape);
  const std::size_t copies = input.values->shape().empty() ? converted.size() : 1;
  switch (type) {
    case DType::f64: convert_to(input, converted.elements<double>(), copies, "reals"); break;
    case DType::f32:
      convert_to(input, converted.elements<float>(), copies, "reals within the range of f32");
      break;
    case DType::i64: convert_to(input, converted.elements<std::int64_t>(), copies, "whole numbers"); break;
    case DType::boolean:
    case DType::u8:
      convert_to(input, converted.elements<std::uint8_t>(), copies, "true or false, or 1 or 0");
      break;
  }
  return converted;
}

bool is_per_sample(const Input& input, const InputInfo& info) {
  const Shape& shape = input.values->shape();
  if (shape.empty() || shape == info.shape) return false;
  if (Shape(shape.begin() + 1, shape.end()) == info.shape) return true;
  throw Error(fmt::format(
      "{}: `{}` has shape {}, but the model takes {} for all samples, or (N{}{}) for N of them", input.origin,
      input.name, to_string(shape), info.shape.empty() ? "a scalar" : to_string(info.shape),
      info.shape.empty() ? "," : ", ", fmt::join(info.shape, ", ")));
}

}  // namespace

Binding::Binding(const Description& description, const RunRequest& request) {
  bind_inputs(description, request);
  if (launch_.samples < 0) throw Error("the number of samples cannot be negative");
  if (request.first < 0 || request.first > std::numeric_limits<std::int64_t>::max() - launch_.samples) {
    throw Error(fmt::format("with {} as the first, the samples' indices do not all lie between 0 and 2^63",
                            request.first));
  }
  allocate_results(description, request);
  launch_.inputs = inputs_.data();
  launch_.results = result_data_.data();
  launch_.first = request.first;
  launch_.seed = static_cast<abi::Count>(request.seed);
}

void Binding::bind_inputs(const Description& description, const RunRequest& request) {
  inputs_.resize(description.inputs.size());
  std::optional<std::int64_t> samples = request.samples;
  std::string counted_by = "the run asks for";
  for (const Input& input : request.inputs) {
    const InputInfo* info = description.find_input(input.name);
    if (info == nullptr) {
      throw Error(fmt::format("{}: `{}` has no input `{}`; {}", input.origin, description.name, input.name,
                              suggestion(input.name, description.inputs)));
    }
    abi::Input& bound = inputs_[info - description.inputs.data()];
    if (bound.data != nullptr) throw Error(fmt::format("{}: `{}` is given twice", input.origin, info->name));

    const bool per_sample = is_per_sample(input, *info);
    const Shape& shape = per_sample ? input.values->shape() : info->shape;
    if (per_sample && samples && *samples != shape[0]) {
      throw Error(fmt::format("{}: `{}` has {} samples, but {} {}", input.origin, input.name, shape[0],
                              counted_by, *samples));
    }
    if (per_sample && !samples) {
      samples = shape[0];
      counted_by = fmt::format("`{}` of {} has", input.name, input.origin);
    }
    const bool is_ready = input.values->type() == info->type && input.values->shape() == shape;
    const Array& values =
        is_ready ? *input.values : converted_.emplace_back(convert(input, info->type, shape));
    bound = {values.bytes().data(), per_sample ? element_count(info->shape) : 0};
  }
  launch_.samples = samples.value_or(1);

  std::vector<std::string> missing;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (description.inputs[i].required && inputs_[i].data == nullptr)
      missing.push_back(description.inputs[i].name);
  }
  if (!missing.empty()) {
    throw Error(fmt::format("`{}` has no default for `{}`; give a value, as with `--set {}=1`",
                            description.name, fmt::join(missing, "`, `"), missing[0]));
  }
}

void Binding::allocate_results(const Description& description, const RunRequest& request) {
  std::vector<const ResultInfo*> wanted;
  const auto want = [&](std::string_view name) {
    const auto info = std::ranges::find(description.results, name, &ResultInfo::name);
    if (info == description.results.end()) {
      throw Error(fmt::format("`{}` has no result `{}` to keep; {}", description.name, name,
                              suggestion(name, description.results)));
    }
    if (std::ranges::find(wanted, &*info) == wanted.end()) wanted.push_back(&*info);
  };
  if (request.keep) {
    std::ranges::for_each(*request.keep, want);
  } else {
    for (const ResultInfo& info : description.results) {
      const auto is_given = [&] {
        return inputs_[description.find_input(info.name) - description.inputs.data()].data != nullptr;
      };
      if (info.kind == ResultInfo::Kind::always ||
          (info.kind == ResultInfo::Kind::drawn_param && !is_given()))
        wanted.push_back(&info);
    }
  }
  want("status");

  result_data_.resize(description.results.size());
  for (const ResultInfo* info : wanted) {
    Shape shape = info->shape;
    shape.insert(shape.begin(), launch_.samples);
    results_.push_back({info->name, Array(info->type, std::move(shape))});
    result_data_[info - description.results.data()] = results_.back().values.bytes().data();
  }
}

}  // namespace kernelc
