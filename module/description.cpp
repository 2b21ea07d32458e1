#include "module/description.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "module/abi.hpp"
#include "support/error.hpp"
#include "support/whole_numbers.hpp"

namespace kernelc {

// NOLINTBEGIN(readability-identifier-naming): the names inside these macros are the library's.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputInfo, name, alias, kind, type, shape, required, source, order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultInfo, name, kind, type, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, per_step, start_and_finish)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, name, precision, inputs, results, work, maths_imports,
                                   is_kernel, has_side_steps, sizes, refusals)
// NOLINTEND(readability-identifier-naming)

namespace {

[[noreturn]] void refuse(std::string_view cause) {
  throw Error(fmt::format("the module's description is damaged: {}", cause));
}

template <class Enum>
bool is_up_to(Enum value, Enum last) {
  return value >= Enum{} && value <= last;
}

bool is_sound(const Shape& shape, const Description& description) {
  constexpr double most_elements = 0x1p48;
  double elements = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 && size_named_by(extent) >= description.sizes.size()) return false;
    elements *= std::max(1.0, static_cast<double>(extent));
  }
  return elements <= most_elements;
}

/// The runtime uses these numbers as indices and sizes.
void verify(const Description& description) {
  if (!is_up_to(description.precision, Precision::f32) || description.sizes.size() > abi::most_sizes)
    refuse("a number is out of range");
  const auto verify_variable = [&](const auto& variable, auto last_kind) {
    if (!is_up_to(variable.kind, last_kind) || !is_up_to(variable.type, DType::c128) ||
        !is_sound(variable.shape, description))
      refuse(fmt::format("`{}` has no proper kind, type or shape", variable.name));
  };
  for (const ResultInfo& result : description.results) verify_variable(result, ResultInfo::Kind::cotangent);
  for (const InputInfo& input : description.inputs) {
    verify_variable(input, InputInfo::Kind::sum);
    const bool is_of_size = input.kind == InputInfo::Kind::length || input.kind == InputInfo::Kind::start;
    if ((is_of_size && !is_up_to<std::int64_t>(input.source, std::ssize(description.sizes) - 1)) ||
        (input.has_rows() && description.input_of_size(InputInfo::Kind::start, input.shape) == nullptr))
      refuse(fmt::format("`{}` has no proper size", input.name));
    constexpr int highest_order = 5;
    const bool has_source = input.source >= 0 && input.source < &input - description.inputs.data();
    if (input.kind == InputInfo::Kind::spline && (!has_source || !is_up_to(input.order, highest_order)))
      refuse("a spline has no source or order");
    if (input.kind == InputInfo::Kind::sum && !has_source) refuse("a sum has no source");
  }
}

}  // namespace

std::size_t size_of(DType type) {
  switch (type) {
    case DType::boolean:
    case DType::u8: return 1;
    case DType::f32: return 4;
    case DType::c128: return 16;
    case DType::i64:
    case DType::c64:
    case DType::f64: break;
  }
  return 8;
}

NamePositions positions_of(const std::vector<InputInfo>& inputs) {
  NamePositions positions;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].is_for_users()) continue;
    positions.emplace(inputs[i].name, i);
    if (!inputs[i].alias.empty()) positions.emplace(inputs[i].alias, i);
  }
  return positions;
}

NamePositions positions_of(const std::vector<ResultInfo>& results) {
  NamePositions positions;
  for (std::size_t i = 0; i < results.size(); ++i) positions.emplace(results[i].name, i);
  return positions;
}

void Description::index_names() {
  input_positions = positions_of(inputs);
  result_positions = positions_of(results);
}

const InputInfo* Description::find_input(std::string_view input_name) const {
  const auto found = input_positions.find(input_name);
  return found != input_positions.end() ? &inputs[found->second] : nullptr;
}

const ResultInfo* Description::find_result(std::string_view result_name) const {
  const auto found = result_positions.find(result_name);
  return found != result_positions.end() ? &results[found->second] : nullptr;
}

const InputInfo* Description::input_of_size(InputInfo::Kind kind, const Shape& shape) const {
  if (shape.empty() || shape[0] >= 0) return nullptr;
  for (const InputInfo& input : inputs) {
    if (input.kind == kind && named_extent(input.source) == shape[0]) return &input;
    // Sizes are read first, and a network may have tens of thousands of these.
    if (input.kind == InputInfo::Kind::param || input.kind == InputInfo::Kind::initial_value) break;
  }
  return nullptr;
}

std::string to_json(const Description& description) {
  nlohmann::json content(description);
  content["may_turn_stiff"] = description.may_turn_stiff;
  content["may_outgrow_history"] = description.may_outgrow_history;
  content["has_stiff_method"] = description.has_stiff_method;
  content["lets"] = description.lets;
  content["within_sample_percent"] = description.within_sample_percent;
  for (const InputInfo& input : description.inputs) {
    if (input.start_of_fit != InputInfo::Start::none) content["fitted"][input.name] = input.start_of_fit;
    content["unread"].push_back(input.is_unread);
  }
  return content.dump(-1, ' ', true);
}

Description parse_description(std::string_view json) {
  try {
    const nlohmann::json content = nlohmann::json::parse(json);
    for (const auto& entry : content.items()) {
      if (entry.key() != "work" && !has_only_whole_numbers(entry.value())) refuse("a number is not whole");
    }
    auto description = content.get<Description>();
    // Earlier modules lack these.
    description.may_turn_stiff = content.value("may_turn_stiff", false);
    description.may_outgrow_history = content.value("may_outgrow_history", false);
    description.has_stiff_method = content.value("has_stiff_method", false);
    description.lets = content.value("lets", std::vector<std::string>());
    description.within_sample_percent = content.value("within_sample_percent", 0);
    const nlohmann::json fitted = content.value("fitted", nlohmann::json::object());
    for (InputInfo& input : description.inputs)
      input.start_of_fit = fitted.value(input.name, InputInfo::Start::none);
    const auto unread = content.value("unread", std::vector<bool>());
    for (std::size_t i = 0; i < std::min(unread.size(), description.inputs.size()); ++i)
      description.inputs[i].is_unread = unread[i];
    verify(description);
    description.index_names();
    return description;
  } catch (const nlohmann::json::exception& error) {
    refuse(error.what());
  }
}

}  // namespace kernelc
