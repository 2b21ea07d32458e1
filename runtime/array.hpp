#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "module/description.hpp"

namespace kernelc {

/// A dense row-major array that owns its elements.
class Array {
 public:
  /// The elements start with no particular value. Throws `NotEnoughMemory` if they do not fit. Zeros pad a
  /// small array to `abi::least_array_bytes`, so generated code can read any array in place.
  Array(DType type, Shape shape);

  [[nodiscard]] DType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> bytes() { return {data_.get(), size_ * size_of(type_)}; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {data_.get(), size_ * size_of(type_)}; }

  /// `T` is the C++ type of `type()`: `std::uint8_t` for both `boolean` and `u8`.
  template <class T>
  [[nodiscard]] std::span<T> elements() {
    return {reinterpret_cast<T*>(data_.get()), size_};
  }
  template <class T>
  [[nodiscard]] std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(data_.get()), size_};
  }

  /// Calls `visitor` with the elements, as a span of their own type.
  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (type_ == DType::c64) return visitor(elements<std::complex<float>>());
    if (type_ == DType::c128) return visitor(elements<std::complex<double>>());
    return visit_real(visitor);
  }

  /// As `visit`, for an array that is known not to be complex.
  template <class Visitor>
  decltype(auto) visit_real(Visitor&& visitor) const {
    switch (type_) {
      case DType::boolean:
      case DType::u8: return visitor(elements<std::uint8_t>());
      case DType::i64: return visitor(elements<std::int64_t>());
      case DType::f32: return visitor(elements<float>());
      case DType::c64:
      case DType::c128: throw std::logic_error("a complex array is read as a real one");
      case DType::f64: break;
    }
    return visitor(elements<double>());
  }

  /// The same elements under another shape of the same size.
  void reshape(Shape shape);

 private:
  struct Free {
    std::size_t lead;  ///< the bytes before the elements

    void operator()(std::byte* data) const { std::free(data - lead); }
  };

  DType type_;
  Shape shape_;
  std::size_t size_ = 1;
  std::unique_ptr<std::byte, Free> data_;
};

/// They save most of the time of the first writes, and the TLB misses of gathers. A refusal does no harm.
void ask_for_huge_pages(void* memory, std::size_t bytes);

/// A double, so that it cannot overflow.
[[nodiscard]] double bytes_needed(DType type, const Shape& shape);

struct NamedArray {
  std::string name;
  Array values;
};

}  // namespace kernelc
