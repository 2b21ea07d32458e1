#include "study/inputs/setting.hpp"

#include <fmt/format.h>

#include "runtime/conversion.hpp"
#include "study/files/input_file.hpp"
#include "study/files/npy.hpp"
#include "study/inputs/input_files.hpp"
#include "study/sample_axis.hpp"
#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

class LiteralParser {
 public:
  LiteralParser(std::string_view option, std::string_view text) : option_(option), rest_(text) {}

  Literal parse() && {
    Shape shape = parse_item(0);
    if (!trim(rest_).empty()) {
      const bool sets_another = rest_.find('=') != std::string_view::npos;
      fail(fmt::format("unexpected {} after the value; {}", cite(trim(rest_)),
                       sets_another ? "each input takes a --set of its own" : "a list is written [1,2,3]"));
    }
    return {std::move(shape), std::move(elements_)};
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw UsageError(fmt::format("{}: {}", option_, cause));
  }

  bool take(char c) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // item = number | "[" list
  Shape parse_item(int depth) {
    if (take('[')) return parse_list(depth + 1);
    const std::string_view token = rest_.substr(0, rest_.find_first_of(",[]"));
    rest_.remove_prefix(token.size());
    const std::string_view number = trim(token);
    if (number.empty()) fail("a value is missing");
    if (!is_value(number)) {
      if (option_ == "--set method") fail("the method is compiled in; choose it in the model's `solve`");
      fail(fmt::format(
          "{} is not a number; a value is a number such as 2.5 or 1+2i, true, false, a [list] or @FILE",
          cite(number)));
    }
    elements_.emplace_back(number);
    return {};
  }

  // list = [ item { "," item } [ "," ] ] "]"
  Shape parse_list(int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) fail("the lists are nested too deeply");
    Shape item_shape;
    std::int64_t count = 0;
    for (bool may_continue = true; !take(']'); may_continue = take(',')) {
      if (rest_.empty()) fail("a `]` is missing; quote a value that has spaces in it");
      if (!may_continue) fail(fmt::format("expected `,` or `]` before {}", cite(rest_)));
      const Shape shape = parse_item(depth);
      if (count++ > 0 && shape != item_shape) fail("the items of a list differ in shape");
      item_shape = shape;
    }
    item_shape.insert(item_shape.begin(), count);
    return item_shape;
  }

  std::string_view option_;
  std::string_view rest_;
  std::vector<std::string> elements_;
};

InputValues read_literal(const Literal& literal, const InputInfo& input, const std::string& origin) {
  Array values(input.type, literal.shape);
  try {
    for (std::size_t i = 0; i < values.size(); ++i) parse_element(literal.elements[i], values, i);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", origin, error.what()));
  }
  return values_for(input, StoredArray::copy_of(values));
}

InputValues read_file(const std::filesystem::path& file, const InputInfo& input, const std::string& origin) {
  if (has_extension(file, ".npz"))
    throw Error(fmt::format("{}: {} holds arrays by name; pass it with --in", origin, file.string()));
  return has_extension(file, ".npy") ? values_for(input, NpyReader(file))
                                     : values_for(input, read_table_file(file, input));
}

// Rows are converted a few at a time, since there may be more than fit in memory twice.
InputValues read_memory(const View& values, const InputInfo& input) {
  if (values.on_device)
    throw Error(fmt::format("`{}` is on the GPU, but a study reads its inputs from the host", input.name));
  if (input.kind == InputInfo::Kind::array || values.shape.empty()) {
    Array whole(input.type, values.shape);
    convert({input.name, values}, whole);
    return whole;
  }
  StoredArray stored{input.type, values.shape};
  const Shape row_shape = without_sample_axis(values.shape);
  const std::int64_t step = 1 + (1 << 20) / std::max<std::int64_t>(stored.row_bytes(), 1);
  for (std::int64_t first = 0; first < values.shape[0]; first += step) {
    const Shape shape = with_sample_axis(std::min(step, values.shape[0] - first), row_shape);
    Array rows(input.type, shape);
    convert({input.name, View(values.data + first * values.strides[0], values.type, shape, values.strides)},
            rows, first * element_count(row_shape));
    stored.bytes.append(rows.bytes());
  }
  return values_for(input, std::move(stored));
}

}  // namespace

GivenValue parse_value(std::string_view text, std::string_view option) {
  if (text == "@") throw UsageError(fmt::format("{}: a file name must follow the `@`", option));
  if (text.starts_with('@')) return std::filesystem::path(text.substr(1));
  return LiteralParser(option, text).parse();
}

Setting parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string name(trim(text.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty()) {
    throw UsageError(fmt::format("--set: expected NAME=VALUE, but got {}", cite(text)));
  }
  return {name, parse_value(trim(text.substr(equals + 1)), "--set " + name)};
}

InputValues read_value(const GivenValue& value, const InputInfo& input, const std::string& origin) {
  if (const auto* literal = std::get_if<Literal>(&value)) return read_literal(*literal, input, origin);
  if (const auto* file = std::get_if<std::filesystem::path>(&value)) return read_file(*file, input, origin);
  return read_memory(std::get<View>(value), input);
}

GivenInput read_setting(const Setting& setting, const InputInfo& input) {
  GivenInput given{&input, read_value(setting.value, input, setting.origin()), setting.origin()};
  if (const auto* file = std::get_if<std::filesystem::path>(&setting.value))
    given.option = {"--set", setting.name + "=@" + file->string()};
  return given;
}

}  // namespace kernelc::study
