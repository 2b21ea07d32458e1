#include "runtime/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <utility>

#include "support/error.hpp"

namespace kernelc {
namespace {

template <class T>
constexpr bool is_complex_number = requires(T value) { value.imag(); };

template <class To, class From>
bool fits(From value) {
  if constexpr (is_complex_number<To> && is_complex_number<From>) {
    return fits<typename To::value_type>(value.real()) && fits<typename To::value_type>(value.imag());
  } else if constexpr (is_complex_number<To>) {
    return fits<typename To::value_type>(value);
  } else if constexpr (is_complex_number<From>) {
    return value.imag() == 0 && fits<To>(value.real());
  } else if constexpr (std::is_same_v<To, std::uint8_t>) {
    return value == 0 || value == 1;
  } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return std::in_range<To>(value);
  } else if constexpr (std::is_integral_v<From>) {
    return true;
  } else if constexpr (std::is_integral_v<To>) {
    return value >= -0x1p63 && value < 0x1p63 && value == std::floor(value);
  } else {
    return std::isfinite(static_cast<To>(value)) || !std::isfinite(value);
  }
}

template <class To, class From>
To cast(From value) {
  if constexpr (is_complex_number<To> == is_complex_number<From>) {
    return static_cast<To>(value);
  } else if constexpr (is_complex_number<To>) {
    return static_cast<typename To::value_type>(value);
  } else {
    return static_cast<To>(value.real());
  }
}

template <class T>
std::string text_of(T value) {
  if constexpr (is_complex_number<T>) {
    return fmt::format("{}{:+}i", value.real(), value.imag());
  } else {
    return fmt::format("{}", value);
  }
}

/// Calls `take` with each element, in row-major order. They need not be aligned.
template <class From, class Take>
void for_each_element(const View& view, const std::byte* first, std::size_t axis, const Take& take) {
  const bool is_scalar = view.shape.empty();
  const std::int64_t count = is_scalar ? 1 : view.shape[axis];
  const std::int64_t stride = is_scalar ? 0 : view.strides[axis];
  if (axis + 1 < view.shape.size()) {
    for (std::int64_t i = 0; i < count; ++i) for_each_element<From>(view, first + i * stride, axis + 1, take);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(static_cast<void*>(&value), first + i * stride, sizeof value);
    take(value);
  }
}

/// For the message about a value that does not fit.
struct Wanted {
  std::string_view values;
  std::int64_t first_element;
};

[[noreturn]] void refuse(const Input& input, std::string_view wanted, std::ptrdiff_t element,
                         const std::string& value) {
  const std::string place =
      input.values.size() == 1 && element == 0 ? "its value" : fmt::format("element {}", element);
  throw Error(input.complaint(fmt::format("`{}` takes {}, but {} is {}", input.name, wanted, place, value)));
}

template <class To, class From>
void convert_from(const Input& input, std::span<To> converted, Wanted wanted) {
  To* next = converted.data();
  for_each_element<From>(input.values, input.values.data, 0, [&](From value) {
    if (!fits<To>(value))
      refuse(input, wanted.values, wanted.first_element + (next - converted.data()), text_of(value));
    *next++ = cast<To>(value);
  });
  if (input.values.shape.empty()) std::ranges::fill(converted, To(converted[0]));
}

template <class To>
void convert_to(const Input& input, Array& array, Wanted wanted) {
  const std::span converted = array.elements<To>();
  if (converted.empty()) return;
  switch (input.values.type) {
    case Element::boolean:
    case Element::u8: return convert_from<To, std::uint8_t>(input, converted, wanted);
    case Element::u16: return convert_from<To, std::uint16_t>(input, converted, wanted);
    case Element::u32: return convert_from<To, std::uint32_t>(input, converted, wanted);
    case Element::u64: return convert_from<To, std::uint64_t>(input, converted, wanted);
    case Element::i8: return convert_from<To, std::int8_t>(input, converted, wanted);
    case Element::i16: return convert_from<To, std::int16_t>(input, converted, wanted);
    case Element::i32: return convert_from<To, std::int32_t>(input, converted, wanted);
    case Element::i64: return convert_from<To, std::int64_t>(input, converted, wanted);
    case Element::f32: return convert_from<To, float>(input, converted, wanted);
    case Element::f64: return convert_from<To, double>(input, converted, wanted);
    case Element::c64: return convert_from<To, std::complex<float>>(input, converted, wanted);
    case Element::c128: return convert_from<To, std::complex<double>>(input, converted, wanted);
  }
}

}  // namespace

void convert(const Input& input, Array& converted, std::int64_t first_element) {
  const View& values = input.values;
  if (values.type == as_element(converted.type()) && values.is_dense() &&
      std::cmp_equal(values.size(), converted.size())) {
    std::ranges::copy(values.extent(), converted.bytes().begin());
    return;
  }
  switch (converted.type()) {
    case DType::f64: convert_to<double>(input, converted, {"reals", first_element}); break;
    case DType::f32:
      convert_to<float>(input, converted, {"reals within the range of f32", first_element});
      break;
    case DType::c128:
      convert_to<std::complex<double>>(input, converted, {"complex numbers", first_element});
      break;
    case DType::c64:
      convert_to<std::complex<float>>(input, converted,
                                      {"complex numbers within the range of f32", first_element});
      break;
    case DType::i64: convert_to<std::int64_t>(input, converted, {"whole numbers", first_element}); break;
    case DType::boolean:
    case DType::u8:
      convert_to<std::uint8_t>(input, converted, {"true or false, or 1 or 0", first_element});
      break;
  }
}

}  // namespace kernelc
