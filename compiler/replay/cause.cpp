#include "compiler/replay/cause.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::replay {
namespace {

/// A fault's own words are those of a compile error, which points at "this".
std::string fault_of(const std::string& text, std::string_view what) {
  if (what == "this loop does not end") return fmt::format("`while {}` does not end", text);
  if (what == "this does not end") return "the `while` loops take too many iterations in all";
  for (const std::string_view subject : {"this index ", "this real ", "this "}) {
    if (what.starts_with(subject)) return fmt::format("`{}` {}", text, what.substr(subject.size()));
  }
  return fmt::format("`{}` fails, since {}", text, what);
}

const dsl::Variable* find_input(const lower::SourceMap& map, std::string_view name) {
  std::vector<const dsl::Variable*> inputs = map.unit->params;
  for (const dsl::ArrayInput& array : map.unit->arrays) inputs.push_back(array.variable);
  if (map.model != nullptr) std::ranges::copy(map.model->states_and_vars, std::back_inserter(inputs));
  const auto found = std::ranges::find(inputs, name.substr(0, name.find('[')), &dsl::Variable::name);
  return found != inputs.end() ? *found : nullptr;
}

}  // namespace

std::string CauseWriter::describe(const Cause& cause) const {
  return fmt::format("{}: {}", quoter_.place(span_of(cause)), what_happened(cause));
}

std::string CauseWriter::describe(const Cause& cause, dsl::Span beside) const {
  return fmt::format("on {}, {}", quoter_.place(span_of(cause), beside), what_happened(cause));
}

dsl::Span CauseWriter::span_of(const Cause& cause) const {
  if (cause.site != nullptr) return cause.site->span;
  const lower::SourceMap& map = *program_.map;
  if (cause.kind == Cause::Kind::fault) {
    const dsl::Span span = map.faults[cause.number].span;
    return quoter_.is_users(span) ? span : map.unit->span;
  }
  const dsl::Variable* input = find_input(map, program_.description.inputs.at(cause.number).name);
  return input != nullptr ? input->span : map.unit->span;
}

std::string CauseWriter::name_of_input(std::size_t input, std::int64_t element) const {
  const InputInfo& info = program_.description.inputs.at(input);
  Shape shape = info.shape;
  for (std::int64_t& extent : shape) {
    if (extent < 0) extent = launch_.shared->sizes[size_named_by(extent)];
  }
  return element_name(info.alias.empty() ? info.name : info.alias, shape, element / parts_of(info.type));
}

std::string CauseWriter::what_happened(const Cause& cause) const {
  if (cause.kind == Cause::Kind::input)
    return fmt::format("the input `{}` is {}", name_of_input(cause.number, *cause.element),
                       brief(cause.value));
  const dsl::Span span = span_of(cause);
  std::string text;
  if (cause.kind == Cause::Kind::fault) {
    const lower::FaultSites::Site fault = program_.map->faults[cause.number];
    text = fault_of(quoter_.text(cause.site != nullptr ? span : fault.span), fault.what);
  } else {
    text = fmt::format("{}{}`{}` is {}", cause.kind == Cause::Kind::derivative ? "the derivative of " : "",
                       cause.element ? fmt::format("element {} of ", *cause.element) : "", quoter_.text(span),
                       brief(cause.value));
  }
  if (!cause.operands.empty()) text += ", with " + listed(cause.operands);
  if (cause.site != nullptr && cause.site->call) {
    text += fmt::format(", in the call `{}` on {}", quoter_.text(*cause.site->call),
                        quoter_.place(*cause.site->call, span));
  }
  if (cause.earlier) text += "; before that, " + describe(*cause.earlier, span);
  return text;
}

}  // namespace kernelc::replay
