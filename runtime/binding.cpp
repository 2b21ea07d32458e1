#include "runtime/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "runtime/array_sizes.hpp"
#include "runtime/conversion.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc {
namespace {

bool is_for_users(const InputInfo& info) { return !info.is_fitted(); }
bool is_for_users(const ResultInfo& info) { return info.kind != ResultInfo::Kind::looks_stiff; }

template <class Info>
std::string suggestion(std::string_view name, const std::vector<Info>& known) {
  std::vector<std::string> names;
  for (const Info& info : known) {
    if (is_for_users(info)) names.push_back(info.name);
  }
  if (names.empty()) return "it has none";
  const std::optional<std::string> nearest = nearest_name(name, names);
  return nearest ? fmt::format("did you mean `{}`?", *nearest)
                 : fmt::format("it has {}", fmt::join(names, ", "));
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

/// The number of samples, which the request and every per-sample input must agree on.
struct SampleCount {
  void take_from(const Input& input) {
    const std::int64_t rows = input.values->shape()[0];
    if (!count) {
      count = rows;
      counted_by = fmt::format("`{}` of {} has", input.name, input.origin);
    } else if (*count != rows) {
      throw Error(fmt::format("{}: `{}` has {} samples, but {} {}", input.origin, input.name, rows,
                              counted_by, *count));
    }
  }

  std::optional<std::int64_t> count;
  std::string counted_by = "the run asks for";
};

void require_all_given(const Description& description, std::span<const abi::Input> bound) {
  std::vector<std::string> arrays;
  std::vector<std::string> params;
  for (std::size_t i = 0; i < bound.size(); ++i) {
    const InputInfo& info = description.inputs[i];
    if (bound[i].data != nullptr || info.is_fitted()) continue;
    if (info.kind == InputInfo::Kind::array) {
      arrays.push_back(info.name);
    } else if (info.required) {
      params.push_back(info.name);
    }
  }
  std::vector<std::string> complaints;
  if (!arrays.empty()) {
    complaints.push_back(fmt::format("needs the array{} `{}`; give a file, as with `--set {}=@file.npy`",
                                     arrays.size() > 1 ? "s" : "", fmt::join(arrays, "`, `"), arrays[0]));
  }
  if (!params.empty()) {
    complaints.push_back(fmt::format("has no default for `{}`; give a value, as with `--set {}=1`",
                                     fmt::join(params, "`, `"), params[0]));
  }
  if (!complaints.empty())
    throw Error(fmt::format("`{}` {}", description.name, fmt::join(complaints, ". It also ")));
}

const ResultInfo& result_named(const Description& description, std::string_view name) {
  const auto info = std::ranges::find(description.results, name, &ResultInfo::name);
  if (info == description.results.end() || !is_for_users(*info)) {
    throw Error(fmt::format("`{}` has no result `{}` to keep; {}", description.name, name,
                            suggestion(name, description.results)));
  }
  return *info;
}

bool is_default_result(const Description& description, const ResultInfo& info,
                       std::span<const abi::Input> bound) {
  if (info.kind != ResultInfo::Kind::drawn_param) return info.kind == ResultInfo::Kind::always;
  return bound[description.find_input(info.name) - description.inputs.data()].data == nullptr;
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
  launch_.shared = &shared_;
  launch_.first = request.first;
  launch_.seed = static_cast<abi::Count>(request.seed);
}

void Binding::bind_inputs(const Description& description, const RunRequest& request) {
  inputs_.resize(description.inputs.size());
  SampleCount samples{request.samples};
  ArraySizes sizes(description.sizes, shared_.sizes);
  for (const Input& input : request.inputs) {
    const InputInfo* info = description.find_input(input.name);
    if (info == nullptr) {
      throw Error(fmt::format("{}: `{}` has no input `{}`; {}", input.origin, description.name, input.name,
                              suggestion(input.name, description.inputs)));
    }
    abi::Input& bound = inputs_[info - description.inputs.data()];
    if (bound.data != nullptr) throw Error(fmt::format("{}: `{}` is given twice", input.origin, info->name));

    const bool is_array = info->kind == InputInfo::Kind::array;
    const Shape shape = is_array ? sizes.bind(input, *info) : info->shape;
    const bool per_sample = !is_array && is_per_sample(input, *info);
    if (per_sample) samples.take_from(input);
    const abi::Count size = element_count(shape) * parts_of(info->type);
    bound = {.data = adopt(input, info->type, per_sample ? input.values->shape() : shape),
             .stride = per_sample ? size : 0,
             .size = size};
  }
  launch_.samples = samples.count.value_or(1);
  require_all_given(description, inputs_);
}

const void* Binding::adopt(const Input& input, DType type, const Shape& shape) {
  const Array& values = *input.values;
  Given& given = given_.emplace_back(Given{input, values.type(), values.size(), values.bytes().data()});
  if (values.type() == type && std::cmp_equal(values.size(), element_count(shape)))
    return values.bytes().data();
  convert(input, given.converted.emplace(type, shape));
  return given.converted->bytes().data();
}

void Binding::read_inputs_again() {
  for (Given& given : given_) {
    const Array& values = *given.input.values;
    if (values.type() != given.type || values.bytes().data() != given.data || values.size() != given.size) {
      throw Error(fmt::format("{}: the array for `{}` was replaced; change its elements, or prepare again",
                              given.input.origin, given.input.name));
    }
    if (given.converted) convert(given.input, *given.converted);
  }
}

void Binding::bind_fitted(std::size_t position, const Array& values) {
  inputs_[position] = {.data = values.bytes().data(),
                       .size = static_cast<abi::Count>(values.size()) * parts_of(values.type())};
}

void Binding::allocate_results(const Description& description, const RunRequest& request) {
  result_data_.resize(description.results.size());
  const auto allocate = [&](const ResultInfo& info, std::vector<NamedArray>& owner) {
    void*& data = result_data_[&info - description.results.data()];
    if (data != nullptr) return;
    Shape shape = bound_shape(info, shared_);
    shape.insert(shape.begin(), launch_.samples);
    owner.push_back({info.name, Array(info.type, std::move(shape))});
    data = owner.back().values.bytes().data();
  };
  const auto keep = [&](std::string_view name) { allocate(result_named(description, name), results_); };
  if (request.keep) {
    std::ranges::for_each(*request.keep, keep);
  } else {
    for (const ResultInfo& info : description.results) {
      if (is_default_result(description, info, inputs_)) allocate(info, results_);
    }
  }
  keep("status");

  for (std::size_t i = 0; i < description.results.size(); ++i) {
    const ResultInfo& info = description.results[i];
    if (description.has_side_steps && (info.name == "accepted" || info.name == "rejected")) {
      allocate(info, unseen_results_);
      attempts_.emplace_back(static_cast<const std::int64_t*>(result_data_[i]), launch_.samples);
    } else if (request.counts_stiff_samples && info.kind == ResultInfo::Kind::looks_stiff) {
      allocate(info, unseen_results_);
      looks_stiff_ = unseen_results_.back().values.elements<std::uint8_t>();
    }
  }
}

std::int64_t Binding::count_attempts() const {
  std::int64_t total = 0;
  for (const std::span<const std::int64_t> counts : attempts_)
    total = std::reduce(counts.begin(), counts.end(), total);
  return total;
}

}  // namespace kernelc
