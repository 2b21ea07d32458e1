// The format is described in NumPy's `numpy.lib.format`.
#include "cli/files/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "cli/files/input_file.hpp"
#include "cli/text/characters.hpp"
#include "cli/text/numbers.hpp"
#include "cli/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Layout {
  char kind = 'f';        ///< `b`, `i`, `u`, `f` or `c`
  std::size_t width = 8;  ///< of a real number, of which a complex one has two
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;

  [[nodiscard]] DType widened_type() const {
    if (kind == 'c') return width == 8 ? DType::c128 : DType::c64;
    if (kind == 'f') return width == 8 ? DType::f64 : DType::f32;
    return kind == 'b' ? DType::boolean : DType::i64;
  }
};

/// Visits the row-major positions of an array in the order that the file has its elements.
class FileOrder {
 public:
  explicit FileOrder(const Layout& layout) {
    std::int64_t stride = 1;
    for (std::size_t axis = layout.shape.size(); axis-- > 0; stride *= layout.shape[axis]) {
      axes_.push_back({layout.shape[axis], stride});
    }
    if (layout.fortran_order) std::reverse(axes_.begin(), axes_.end());
  }

  std::int64_t next() {
    const std::int64_t current = position_;
    for (Axis& axis : axes_) {
      position_ += axis.stride;
      if (++axis.index < axis.extent) break;
      position_ -= axis.stride * axis.extent;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;  ///< fastest first
  std::int64_t position_ = 0;
};

float half_to_float(std::uint64_t bits) {
  const auto exponent = static_cast<int>((bits >> 10) & 0x1F);
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

class NpyReader {
 public:
  NpyReader(const ByteSource& source, std::string_view origin) : source_(source), origin_(origin) {}

  Array read() {
    read_header();
    Array array = allocate();
    const bool stored_as_in_memory = layout_.width == size_of(part_type(array.type())) &&
                                     !layout_.big_endian && !layout_.fortran_order && layout_.kind != 'b' &&
                                     layout_.kind != 'u';
    if (stored_as_in_memory) {
      read_exactly(array.bytes());
    } else if (array.size() > 0) {
      read_converting(array);
    }
    // Reaching the end is also what makes an archive verify its checksum.
    std::byte extra{};
    if (source_({&extra, 1}) != 0) fail("the file is damaged: it holds more data than its header declares");
    return array;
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
    constexpr std::array known = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                  "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
    if (std::find(known.begin(), known.end(), code) == known.end()) {
      fail(
          fmt::format("elements of type {} cannot be read; save bools, integers, floats of up to 64 bits, "
                      "complex64 or complex128",
                      cite(type)));
    }
    layout_.kind = code[0];
    layout_.width = *parse_integer(code.substr(1)) / (layout_.kind == 'c' ? 2 : 1);
    layout_.big_endian = type.starts_with('>');
  }

  void parse_shape(std::string_view tuple) {
    std::vector<std::string_view> extents = split(tuple, ',');
    if (extents.back().empty()) extents.pop_back();
    for (std::string_view text : extents) {
      if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long integers
      const std::int64_t extent = parse_integer(text).value_or(-1);
      if (extent < 0) fail_in_header();
      layout_.shape.push_back(extent);
    }
  }

  [[nodiscard]] Array allocate() const {
    try {
      return {layout_.widened_type(), layout_.shape};
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  void read_converting(Array& array) const {
    constexpr std::size_t elements_at_once = 8192;
    const std::size_t width = layout_.width;
    const std::size_t parts = parts_of(array.type());
    std::vector<std::byte> buffer;
    FileOrder order(layout_);
    for (std::size_t done = 0; done < array.size(); done += elements_at_once) {
      buffer.resize(std::min(elements_at_once, array.size() - done) * parts * width);
      read_exactly(buffer);
      for (std::size_t offset = 0; offset < buffer.size(); offset += parts * width) {
        const std::size_t position = order.next() * parts;
        for (std::size_t part = 0; part < parts; ++part) {
          store(bits_of(std::span(buffer).subspan(offset + part * width, width)), array, position + part);
        }
      }
    }
  }

  [[nodiscard]] std::uint64_t bits_of(std::span<std::byte> number) const {
    if (layout_.big_endian) std::reverse(number.begin(), number.end());
    std::uint64_t bits = 0;
    std::memcpy(&bits, number.data(), number.size());
    return bits;
  }

  /// `position` counts a complex number as two.
  void store(std::uint64_t bits, Array& array, std::size_t position) const {
    if (layout_.kind == 'b') {
      array.elements<std::uint8_t>()[position] = bits != 0 ? 1 : 0;
    } else if (layout_.kind == 'i') {
      const std::size_t unused = 64 - 8 * layout_.width;
      array.elements<std::int64_t>()[position] = static_cast<std::int64_t>(bits << unused) >> unused;
    } else if (layout_.kind == 'u') {
      if (bits > std::numeric_limits<std::int64_t>::max()) fail(fmt::format("{} does not fit an int", bits));
      array.elements<std::int64_t>()[position] = static_cast<std::int64_t>(bits);
    } else if (layout_.width == 8) {
      std::memcpy(&array.bytes()[position * sizeof(double)], &bits, sizeof(double));
    } else {
      const float value =
          layout_.width == 2 ? half_to_float(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      std::memcpy(&array.bytes()[position * sizeof(float)], &value, sizeof(float));
    }
  }

  const ByteSource& source_;
  std::string_view origin_;
  Layout layout_;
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

}  // namespace

Array read_npy(const ByteSource& source, std::string_view origin) { return NpyReader(source, origin).read(); }

Array read_npy_file(const std::filesystem::path& path) {
  InputFile file(path);
  return read_npy([&](std::span<std::byte> buffer) { return file.read(buffer); }, path.string());
}

std::string npy_header(const Array& array) {
  std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                       numpy_type(array.type()), to_string(array.shape()));
  constexpr std::size_t preamble = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  dictionary.append(alignment - 1 - (preamble + dictionary.size()) % alignment, ' ');
  dictionary += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                          static_cast<char>(dictionary.size() >> 8)};
  return std::string(magic) + version_and_length + dictionary;
}

}  // namespace kernelc::cli
