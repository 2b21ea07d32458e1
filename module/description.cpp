#include "module/description.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace kernelc {

// NOLINTBEGIN(readability-identifier-naming): the names inside these macros are the library's.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputInfo, name, alias, kind, type, shape, required, source, order)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultInfo, name, kind, type, shape)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, per_step, start_and_finish)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, name, precision, inputs, results, work, maths_imports,
                                   is_kernel, has_side_steps, sizes, refusals)
// NOLINTEND(readability-identifier-naming)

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

const InputInfo* Description::find_input(std::string_view input_name) const {
  for (const InputInfo& input : inputs) {
    if (input.is_fitted()) continue;
    if (input.name == input_name || (!input.alias.empty() && input.alias == input_name)) return &input;
  }
  return nullptr;
}

std::string to_json(const Description& description) {
  return nlohmann::json(description).dump(-1, ' ', true);
}

Description parse_description(std::string_view json) {
  try {
    return nlohmann::json::parse(json).get<Description>();
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("the module's description is damaged: {}", error.what()));
  }
}

}  // namespace kernelc
