#include "study/files/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

class HeaderReader {
 public:
  HeaderReader(const ByteSource& source, std::string_view origin) : source_(source), origin_(origin) {}

  NpyLayout read() && {
    read_header();
    return std::move(layout_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", origin_, cause)); }
  [[noreturn]] void fail_in_header() const { fail("the file is damaged: its header cannot be understood"); }

  void read_exactly(std::span<std::byte> buffer) const {
    if (source_(buffer) != buffer.size()) fail("the file is cut short");
  }

  [[nodiscard]] std::string read_text(std::size_t length) const {
    std::string text(length, '\0');
    read_exactly(std::as_writable_bytes(std::span(text)));
    return text;
  }

  void read_header() {
    if (read_text(magic.size()) != magic) fail("this is not in NumPy's .npy format");
    const int version = static_cast<unsigned char>(read_text(2)[0]);
    if (version < 1 || version > 3) fail(fmt::format("version {} of the .npy format is unknown", version));
    std::uint32_t length = 0;
    read_exactly(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4));
    constexpr std::uint32_t longest_plausible = 1 << 20;
    if (length > longest_plausible) fail_in_header();

    std::string header = read_text(length);
    std::ranges::replace(header, '"', '\'');
    parse_type(value_of(header, "'descr'"));
    parse_shape(enclosed(value_of(header, "'shape'"), '(', ')'));
    const std::string_view order = value_of(header, "'fortran_order'");
    layout_.fortran_order = order.starts_with("True");
    if (!layout_.fortran_order && !order.starts_with("False")) fail_in_header();
  }

  /// The header is a Python dictionary. Gives the text from the key's value onwards.
  [[nodiscard]] std::string_view value_of(std::string_view header, std::string_view key) const {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) fail_in_header();
    return trim(header.substr(colon + 1));
  }

  [[nodiscard]] std::string_view enclosed(std::string_view text, char open, char close) const {
    const std::size_t end = text.find(close, 1);
    if (!text.starts_with(open) || end == std::string_view::npos) fail_in_header();
    return text.substr(1, end - 1);
  }

  void parse_type(std::string_view value) {
    if (value.starts_with('[')) fail("structured arrays cannot be read; save each field under its own name");
    const std::string_view type = enclosed(value, '\'', '\'');
    const std::string_view code = type.substr(std::min(type.find_first_not_of("<>|="), type.size()));
    constexpr std::array known = {"b1", "i1", "i2", "i4", "i8",  "u1", "u2",  "u4",
                                  "u8", "f2", "f4", "f8", "f16", "c8", "c16", "c32"};
    if (std::find(known.begin(), known.end(), code) == known.end())
      fail(fmt::format("elements of type {} cannot be read; save bools or numbers", cite(type)));
    layout_.kind = code[0];
    layout_.width = *parse_integer(code.substr(1)) / (layout_.kind == 'c' ? 2 : 1);
    layout_.big_endian = type.starts_with('>');
  }

  void parse_shape(std::string_view tuple) {
    std::vector<std::string_view> extents = split(tuple, ',');
    if (extents.back().empty()) extents.pop_back();
    std::int64_t bytes = 32;  // of the widest element
    for (std::string_view text : extents) {
      if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long integers
      const std::int64_t extent = parse_integer(text).value_or(-1);
      if (extent < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes))
        fail_in_header();
      layout_.shape.push_back(extent);
    }
  }

  const ByteSource& source_;
  std::string_view origin_;
  NpyLayout layout_;
};

std::string_view numpy_type(DType type) {
  switch (type) {
    case DType::boolean: return "|b1";
    case DType::u8: return "|u1";
    case DType::i64: return "<i8";
    case DType::f32: return "<f4";
    case DType::c64: return "<c8";
    case DType::c128: return "<c16";
    case DType::f64: break;
  }
  return "<f8";
}

std::string header_of(std::string_view type, const Shape& shape) {
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, to_string(shape));
  constexpr std::size_t preamble = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  dictionary.append(alignment - 1 - (preamble + dictionary.size()) % alignment, ' ');
  dictionary += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                          static_cast<char>(dictionary.size() >> 8)};
  return std::string(magic) + version_and_length + dictionary;
}

}  // namespace

NpyLayout read_npy_header(const ByteSource& source, std::string_view origin) {
  return HeaderReader(source, origin).read();
}

std::string npy_header(DType type, const Shape& shape) { return header_of(numpy_type(type), shape); }

std::string npy_header(const Column& column, std::int64_t rows) {
  if (!column.is_text) return npy_header(column.type, with_sample_axis(rows, column.shape));
  const Shape shape = with_sample_axis(rows, column.shape);
  return header_of(fmt::format("<U{}", shape.back() / sizeof(char32_t)), {shape.begin(), shape.end() - 1});
}

}  // namespace kernelc::study
