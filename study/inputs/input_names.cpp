#include "study/inputs/input_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "study/text/wording.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

std::string suggestion(const Description& model, std::string_view name) {
  std::vector<std::string> known;
  for (const InputInfo& input : model.inputs) {
    if (!input.is_for_users()) continue;
    known.push_back(input.name);
    if (!input.alias.empty()) known.push_back(input.alias);
  }
  const std::optional<std::string> nearest = nearest_name(name, known);
  return nearest ? fmt::format("; did you mean `{}`?", *nearest) : "";
}

std::string list_of_inputs(const Description& model) {
  std::string list;
  for (const InputInfo& input : model.inputs) {
    if (input.is_for_users()) list += (list.empty() ? "; its inputs are " : ", ") + input.name;
  }
  return list;
}

}  // namespace

const InputInfo& require_input(const Description& model, std::string_view name, std::string_view option) {
  if (const InputInfo* input = model.find_input(name)) return *input;
  const std::string_view key = name.substr(name.starts_with("solve.") ? name.find('.') + 1 : 0);
  if (!model.is_kernel && (key == "rtol" || key == "atol" || key == "dt0" || key == "dt_max")) {
    throw Error(fmt::format("{}: `{}` has no input {}, since its `dt` fixes the step", option, model.name,
                            cite(name)));
  }
  const std::string nearest = suggestion(model, name);
  throw Error(fmt::format("{}: `{}` has no input {}{}", option, model.name, cite(name),
                          nearest.empty() ? list_of_inputs(model) : nearest));
}

void refuse_table_of_no_input(const Description& model, std::span<const std::string> names,
                              std::string_view file) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> cited;
  for (const std::string& name : names.first(std::min(names.size(), most_named))) cited.push_back(cite(name));
  if (names.size() > most_named) cited.emplace_back("...");
  const auto near_miss =
      std::ranges::find_if(names, [&](const std::string& name) { return !suggestion(model, name).empty(); });
  throw Error(fmt::format("{}: it has {}, and gives no input of `{}`{}", file,
                          names.empty() ? "nothing" : fmt::to_string(fmt::join(cited, ", ")), model.name,
                          near_miss != names.end() ? suggestion(model, *near_miss) : list_of_inputs(model)));
}

bool is_result(const Description& model, std::string_view name) {
  // Options decide whether these are results, and a heading must mean the same under all of them.
  if ((name == "t" && !model.is_kernel) || std::ranges::count(model.lets, name) > 0) return true;
  // What a run adds beside a result.
  for (const std::string_view suffix : {".end", ".count", ".times"}) {
    if (name.ends_with(suffix) && is_result(model, name.substr(0, name.size() - suffix.size()))) return true;
  }
  return std::ranges::any_of(model.results, [&](const ResultInfo& result) { return result.name == name; }) ||
         std::ranges::any_of(model.inputs, [&](const InputInfo& input) {
           return input.kind == InputInfo::Kind::initial_value && fitted_name(input) == name;
         });
}

void warn_of_ignored_names(const Description& model, std::span<const std::string> names,
                           std::string_view file, const Warn& warn) {
  std::set<std::string_view> seen;
  std::vector<std::string> results;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) continue;
    if (name.empty()) {
      warn(fmt::format("{}: ignoring a column that has no name", file));
    } else if (const InputInfo* input = model.find_input(name);
               input != nullptr && input->kind != InputInfo::Kind::length) {
      warn(fmt::format("{}: ignoring {}, since another column gives that input", file, cite(name)));
    } else if (is_result(model, name)) {
      results.push_back(cite(name));
    } else {
      const std::string nearest = suggestion(model, name);
      warn(fmt::format("{}: ignoring {}, which is not an input of `{}`{}", file, cite(name), model.name,
                       nearest.empty() ? "; keep it to have it among the results" : nearest));
    }
  }
  if (!results.empty()) {
    warn(fmt::format("{}: ignoring results that are not inputs: {}", file, fmt::join(results, ", ")));
  }
}

}  // namespace kernelc::study
