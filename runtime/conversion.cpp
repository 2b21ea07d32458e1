#include "runtime/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>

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

template <class To>
void convert_to(const Input& input, Array& array, std::string_view wanted) {
  const std::span converted = array.elements<To>();
  input.values->visit([&](auto values) {
    const auto misfit = std::ranges::find_if_not(values, [](auto value) { return fits<To>(value); });
    if (misfit != values.end()) {
      throw Error(
          fmt::format("{}: `{}` takes {}, but {} is {}", input.origin, input.name, wanted,
                      values.size() == 1 ? "its value" : fmt::format("element {}", misfit - values.begin()),
                      text_of(*misfit)));
    }
    if (values.size() == 1) {
      std::ranges::fill(converted, cast<To>(values[0]));
    } else {
      std::ranges::transform(values, converted.begin(), [](auto value) { return cast<To>(value); });
    }
  });
}

}  // namespace

void convert(const Input& input, Array& converted) {
  switch (converted.type()) {
    case DType::f64: convert_to<double>(input, converted, "reals"); break;
    case DType::f32: convert_to<float>(input, converted, "reals within the range of f32"); break;
    case DType::c128: convert_to<std::complex<double>>(input, converted, "complex numbers"); break;
    case DType::c64:
      convert_to<std::complex<float>>(input, converted, "complex numbers within the range of f32");
      break;
    case DType::i64: convert_to<std::int64_t>(input, converted, "whole numbers"); break;
    case DType::boolean:
    case DType::u8: convert_to<std::uint8_t>(input, converted, "true or false, or 1 or 0"); break;
  }
}

}  // namespace kernelc
