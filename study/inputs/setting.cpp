#include "study/inputs/setting.hpp"

#include <fmt/format.h>

#include "study/files/input_file.hpp"
#include "study/files/npy.hpp"
#include "study/inputs/input_files.hpp"
#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

class LiteralParser {
 public:
  LiteralParser(std::string_view name, std::string_view text) : name_(name), rest_(text) {}

  Literal parse() && {
    Shape shape = parse_value(0);
    if (!trim(rest_).empty()) {
      const bool sets_another = rest_.find('=') != std::string_view::npos;
      fail(fmt::format("unexpected {} after the value; {}", cite(trim(rest_)),
                       sets_another ? "each input takes a --set of its own" : "a list is written [1,2,3]"));
    }
    return {std::move(shape), std::move(elements_)};
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw UsageError(fmt::format("--set {}: {}", name_, cause));
  }

  bool take(char c) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // value = number | "[" list
  Shape parse_value(int depth) {
    if (take('[')) return parse_list(depth + 1);
    const std::string_view token = rest_.substr(0, rest_.find_first_of(",[]"));
    rest_.remove_prefix(token.size());
    const std::string_view number = trim(token);
    if (number.empty()) fail("a value is missing");
    if (!is_value(number)) {
      if (name_ == "method") fail("the method is compiled in; choose it in the model's `solve`");
      fail(fmt::format(
          "{} is not a number; a value is a number such as 2.5 or 1+2i, true, false, a [list] or @FILE",
          cite(number)));
    }
    elements_.emplace_back(number);
    return {};
  }

  // list = [ value { "," value } [ "," ] ] "]"
  Shape parse_list(int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) fail("the lists are nested too deeply");
    Shape item_shape;
    std::int64_t count = 0;
    for (bool may_continue = true; !take(']'); may_continue = take(',')) {
      if (rest_.empty()) fail("a `]` is missing; quote a value that has spaces in it");
      if (!may_continue) fail(fmt::format("expected `,` or `]` before {}", cite(rest_)));
      const Shape shape = parse_value(depth);
      if (count++ > 0 && shape != item_shape) fail("the items of a list differ in shape");
      item_shape = shape;
    }
    item_shape.insert(item_shape.begin(), count);
    return item_shape;
  }

  std::string_view name_;
  std::string_view rest_;
  std::vector<std::string> elements_;
};

}  // namespace

Setting parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string name(trim(text.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty()) {
    throw UsageError(fmt::format("--set: expected NAME=VALUE, but got {}", cite(text)));
  }
  const std::string_view value = trim(text.substr(equals + 1));
  if (value == "@") throw UsageError(fmt::format("--set {}: a file name must follow the `@`", name));
  if (value.starts_with('@')) return {name, std::filesystem::path(value.substr(1))};
  return {name, LiteralParser(name, value).parse()};
}

GivenInput read_setting(const Setting& setting, const InputInfo& input) {
  if (const auto* file = std::get_if<std::filesystem::path>(&setting.value)) {
    if (has_extension(*file, ".npz")) {
      throw Error(
          fmt::format("{}: {} holds arrays by name; pass it with --in", setting.origin(), file->string()));
    }
    return {&input,
            has_extension(*file, ".npy") ? values_for(input, NpyReader(*file))
                                         : values_for(input, read_table_file(*file, input)),
            setting.origin(),
            {"--set", setting.name + "=@" + file->string()}};
  }
  const auto& literal = std::get<Literal>(setting.value);
  Array values(input.type, literal.shape);
  try {
    for (std::size_t i = 0; i < values.size(); ++i) parse_element(literal.elements[i], values, i);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", setting.origin(), error.what()));
  }
  return {&input, values_for(input, StoredArray::copy_of(values)), setting.origin()};
}

}  // namespace kernelc::study
