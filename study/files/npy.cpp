#include "study/files/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/conversion.hpp"
#include "study/files/input_file.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

float half_to_float(std::uint16_t bits) {
  const auto exponent = static_cast<int>((bits >> 10) & 0x1F);
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// What the elements are once `make_native` has been over them.
Element element_of(const NpyLayout& layout) {
  const int size_class = std::countr_zero(layout.width);
  switch (layout.kind) {
    case 'b': return Element::boolean;
    case 'i': return std::array{Element::i8, Element::i16, Element::i32, Element::i64}.at(size_class);
    case 'u': return std::array{Element::u8, Element::u16, Element::u32, Element::u64}.at(size_class);
    case 'c': return layout.width < 8 ? Element::c64 : Element::c128;
    default: return layout.width < 8 ? Element::f32 : Element::f64;
  }
}

template <class From, class Change>
void change_each(std::vector<std::byte>& numbers, const Change& change) {
  using To = std::invoke_result_t<Change, From>;
  std::vector<std::byte> changed(numbers.size() / sizeof(From) * sizeof(To));
  for (std::size_t i = 0; i < numbers.size() / sizeof(From); ++i) {
    From before;
    std::memcpy(&before, &numbers[i * sizeof before], sizeof before);
    const To after = change(before);
    std::memcpy(&changed[i * sizeof after], &after, sizeof after);
  }
  numbers = std::move(changed);
}

void make_native(std::vector<std::byte>& numbers, const NpyLayout& layout, std::string_view origin) {
  for (std::size_t start = 0; layout.big_endian && start < numbers.size(); start += layout.width)
    std::ranges::reverse(std::span(numbers).subspan(start, layout.width));
  if (layout.kind == 'b') change_each<std::uint8_t>(numbers, [](std::uint8_t byte) { return byte != 0; });
  if (layout.kind == 'f' && layout.width == 2) change_each<std::uint16_t>(numbers, half_to_float);
  if (layout.width != sizeof(long double)) return;
  // As in NumPy, this type is whatever the machine that reads it has.
  change_each<long double>(numbers, [&](long double wide) {
    const auto narrow = static_cast<double>(wide);
    if (std::isinf(narrow) && !std::isinf(wide))
      throw Error(fmt::format("{}: {} is not within the range of f64", origin, wide));
    return narrow;
  });
}

ByteSource bytes_in(const std::filesystem::path& path) {
  return
      [file = std::make_shared<InputFile>(path)](std::span<std::byte> buffer) { return file->read(buffer); };
}

}  // namespace

NpyReader::NpyReader(ByteSource source, std::string origin)
    : source_(std::move(source)), origin_(std::move(origin)), layout_(read_npy_header(source_, origin_)) {}

NpyReader::NpyReader(const std::filesystem::path& path) : NpyReader(bytes_in(path), path.string()) {}

void NpyReader::read_blocks(DType type, const std::string& input, const TakeBlock& take) {
  constexpr std::int64_t elements_at_once = 8192;
  const std::int64_t elements = element_count(shape());
  std::vector<std::byte> numbers;
  for (std::int64_t done = 0; done < elements; done += elements_at_once) {
    Array block(type, {std::min(elements_at_once, elements - done)});
    numbers.resize(block.size() * layout_.width * (layout_.kind == 'c' ? 2 : 1));
    if (source_(numbers) != numbers.size()) fail("the file is cut short");
    make_native(numbers, layout_, origin_);
    convert({input, View(numbers.data(), element_of(layout_), block.shape()), origin_}, block, done);
    take(block, done);
  }
  // Reaching the end is also what makes an archive verify its checksum.
  std::byte extra{};
  if (source_({&extra, 1}) != 0) fail("the file is damaged: it holds more data than its header declares");
}

Array NpyReader::read_as(DType type, const std::string& input) && {
  Array array = [&] {
    try {
      return Array(type, shape());
    } catch (const Error& error) {
      fail(error.what());
    }
  }();
  const std::size_t size = size_of(type);
  read_blocks(type, input, [&](const Array& block, std::int64_t first) {
    if (!layout_.fortran_order) {
      std::ranges::copy(block.bytes(), &array.bytes()[first * size]);
      return;
    }
    for (std::int64_t i = 0; i < block.shape()[0]; ++i)
      std::copy_n(&block.bytes()[i * size], size,
                  &array.bytes()[from_fortran_order(shape(), first + i) * size]);
  });
  return array;
}

StoredArray NpyReader::store_as(DType type, const std::string& input) && {
  StoredArray stored{type, shape(), layout_.fortran_order};
  read_blocks(type, input, [&](const Array& block, std::int64_t) { stored.bytes.append(block.bytes()); });
  return stored;
}

DType NpyReader::own_type() const {
  const bool is_integer = layout_.kind == 'i' || layout_.kind == 'u';
  return is_integer ? DType::i64 : static_cast<DType>(element_of(layout_));
}

Array NpyReader::read() && {
  const DType type = own_type();
  return std::move(*this).read_as(type, "the array");
}

void NpyReader::fail(std::string_view cause) const { throw Error(fmt::format("{}: {}", origin_, cause)); }

}  // namespace kernelc::study
