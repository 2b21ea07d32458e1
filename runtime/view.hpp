#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/array.hpp"

namespace kernelc {

/// What a caller's array may hold: each `DType` under its own number, and then types that are only converted.
enum class Element { boolean, u8, i64, f32, f64, c64, c128, i8, i16, i32, u16, u32, u64 };

constexpr Element as_element(DType type) { return static_cast<Element>(type); }
[[nodiscard]] std::size_t size_of(Element type);
/// As NumPy calls it.
[[nodiscard]] std::string_view name_of(Element type);

/// Someone else's array, in any layout, on the host or on the GPU.
struct View {
  /// Dense and row-major, unless `steps` are given.
  View(const void* first, Element element, Shape extents, Shape steps = {}, bool is_on_device = false);
  View(const Array& array) : View(array.bytes().data(), as_element(array.type()), array.shape()) {}

  [[nodiscard]] std::int64_t size() const { return element_count(shape); }
  /// Whether the axes from `first_axis` on lie as in a dense row-major array.
  [[nodiscard]] bool is_dense(std::size_t first_axis = 0) const;
  /// From the lowest byte of any element to the highest.
  [[nodiscard]] std::span<const std::byte> extent() const;
  [[nodiscard]] bool may_overlap(const View& other) const;

  const std::byte* data;
  Element type;
  Shape shape;
  Shape strides;  ///< in bytes
  bool on_device;
};

}  // namespace kernelc
