#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <kernelc/errors.hpp>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

namespace kernelc::inline api {

using Shape = std::vector<std::int64_t>;

/// How a sample ended. Those from `max_steps` on are failures.
enum class Status : std::uint8_t {
  ok,
  stopped,
  max_steps,
  step_too_small,
  non_finite,
  too_many_events,
  invalid
};

/// The C API's number for a type, or 0 if it has none.
template <class T>
inline constexpr std::int32_t type_of = [] {
  if (std::is_same_v<T, bool>) return +KERNELC_BOOL;
  if (std::is_same_v<T, Status>) return +KERNELC_U8;
  if (std::is_same_v<T, float>) return +KERNELC_F32;
  if (std::is_same_v<T, double>) return +KERNELC_F64;
  if (std::is_same_v<T, std::complex<float>>) return +KERNELC_C64;
  if (std::is_same_v<T, std::complex<double>>) return +KERNELC_C128;
  if (!std::is_integral_v<T> || std::is_same_v<T, char>) return 0;
  if (sizeof(T) == 1) return +(std::is_signed_v<T> ? KERNELC_I8 : KERNELC_U8);
  if (sizeof(T) == 2) return +(std::is_signed_v<T> ? KERNELC_I16 : KERNELC_U16);
  if (sizeof(T) == 4) return +(std::is_signed_v<T> ? KERNELC_I32 : KERNELC_U32);
  return sizeof(T) != 8 ? 0 : +(std::is_signed_v<T> ? KERNELC_I64 : KERNELC_U64);
}();

template <class T>
concept Number = type_of<T> != 0;

namespace detail {

/// A number, or fixed arrays of numbers to any depth.
template <class T>
struct Row {
  using Element = T;
  static void add_extents(Shape& /*shape*/) {}
};
template <class T, std::size_t count>
struct Row<std::array<T, count>> : Row<T> {
  static void add_extents(Shape& shape) {
    shape.push_back(count);
    Row<T>::add_extents(shape);
  }
};
template <class T, std::size_t count>
struct Row<T[count]> : Row<std::array<T, count>> {};

template <class Range>
using RowOf = Row<std::ranges::range_value_t<Range>>;

template <class Range>
concept Rows = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
               Number<typename RowOf<Range>::Element>;

inline std::size_t element_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::int64_t extent : shape) count *= static_cast<std::size_t>(extent);
  return count;
}

/// The range's own shape, unless another of the same size is `wanted`.
template <class Range>
Shape shape_of(const std::string& name, const Range& rows, const Shape& wanted) {
  Shape shape = {std::ranges::ssize(rows)};
  RowOf<Range>::add_extents(shape);
  if (wanted.empty()) return shape;
  if (element_count(wanted) == element_count(shape)) return wanted;
  throw Error('`' + name + "` has " + std::to_string(element_count(shape)) +
              " elements, but its shape says " + std::to_string(element_count(wanted)));
}

template <class CArray>
CArray describe(const auto& array) {
  if (array.shape.size() > KERNELC_MAX_RANK) throw Error('`' + array.name + "` has too many axes");
  CArray described{};
  described.name = array.name.c_str();
  described.data = array.data;
  described.type = array.type;
  described.rank = static_cast<std::int32_t>(array.shape.size());
  std::ranges::copy(array.shape, described.shape);
  described.on_gpu = array.is_on_gpu;
  return described;
}

}  // namespace detail

/// Values for one of a model's inputs. Of the declared shape, or a scalar that fills it, they are shared by
/// the samples. With one more leading axis there is one for each sample.
struct Input {
  /// Keeps a copy of the number.
  template <Number T>
  Input(std::string input, T value)
      : name(std::move(input)), type(type_of<T>), owned(std::make_shared<T>(value)) {
    data = owned.get();
  }

  /// Refers to a vector, a span or the like, of numbers or of fixed arrays. It takes over a temporary one.
  template <detail::Rows Range>
  Input(std::string input, Range&& rows, const Shape& extents = {})
      : name(std::move(input)),
        data(std::ranges::data(rows)),
        type(type_of<typename detail::RowOf<Range>::Element>),
        shape(detail::shape_of(name, rows, extents)) {
    if constexpr (!std::ranges::borrowed_range<Range>) {
      const auto kept = std::make_shared<std::remove_cvref_t<Range>>(std::forward<Range>(rows));
      data = std::ranges::data(*kept);
      owned = kept;
    }
  }

  /// Refers to any array. Its strides are in bytes.
  template <class Pointer,
            Number T = std::remove_const_t<std::remove_pointer_t<std::remove_cvref_t<Pointer>>>>
    requires std::is_pointer_v<std::remove_cvref_t<Pointer>>
  Input(std::string input, Pointer&& first, Shape extents, Shape steps = {})
      : name(std::move(input)),
        data(first),
        type(type_of<T>),
        shape(std::move(extents)),
        strides(std::move(steps)) {}

  Input(const kernelc_input& input)
      : name(input.name),
        data(input.data),
        type(input.type),
        shape(input.shape, input.shape + input.rank),
        is_on_gpu(input.on_gpu) {
    if (input.strides != nullptr) strides.assign(input.strides, input.strides + input.rank);
  }

  /// Says that the address is the GPU's.
  [[nodiscard]] Input on_gpu() && {
    is_on_gpu = true;
    return std::move(*this);
  }

  std::string name;
  const void* data = nullptr;
  std::int32_t type = 0;
  Shape shape;
  Shape strides;  ///< empty for a dense array in C order
  bool is_on_gpu = false;
  std::shared_ptr<const void> owned;
};

/// The array of one result: dense, in C order, with the sample axis first.
struct Output {
  template <detail::Rows Range>
    requires std::ranges::borrowed_range<Range>
  Output(std::string result, Range&& rows, const Shape& extents = {})
      : name(std::move(result)),
        data(std::ranges::data(rows)),
        type(type_of<typename detail::RowOf<Range>::Element>),
        shape(detail::shape_of(name, rows, extents)) {}

  template <class Pointer, Number T = std::remove_pointer_t<std::remove_cvref_t<Pointer>>>
    requires std::is_pointer_v<std::remove_cvref_t<Pointer>>
  Output(std::string result, Pointer&& first, Shape extents)
      : name(std::move(result)), data(first), type(type_of<T>), shape(std::move(extents)) {}

  Output(const kernelc_result& result)
      : name(result.name),
        data(result.data),
        type(result.type),
        shape(result.shape, result.shape + result.rank),
        is_on_gpu(result.on_gpu) {}

  /// Says that the address is the GPU's.
  [[nodiscard]] Output on_gpu() && {
    is_on_gpu = true;
    return std::move(*this);
  }

  std::string name;
  void* data = nullptr;
  std::int32_t type = 0;
  Shape shape;
  bool is_on_gpu = false;
};

}  // namespace kernelc::inline api
