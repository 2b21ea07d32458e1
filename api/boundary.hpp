// What the functions of the C API have in common.
#pragma once

#include <kernelc/kernelc.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "runtime/model.hpp"
#include "support/float_mode.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name.
struct kernelc_model {
  explicit kernelc_model(kernelc::Model made);

  kernelc::Model model;
  std::vector<kernelc_variable> inputs;
  std::vector<kernelc_variable> results;
  kernelc_description description{};
  mutable std::once_flag saving;
  mutable std::string saved;
};

namespace kernelc::c_api {

/// Not an `Error`, so that nothing takes it for a fault to work around.
struct Cancellation {};

/// For the exception that is being handled.
[[nodiscard]] kernelc_error* current_error() noexcept;

template <class Work>
[[nodiscard]] kernelc_error* guarded(const Work& work) noexcept {
  const DefaultFloatMode float_mode;
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

template <class T>
T* non_null(T* pointer, const char* what) {
  if (pointer == nullptr) throw Error(std::string(what) + " is null");
  return pointer;
}

template <class T>
std::span<const T> listed(const T* first, std::size_t count, const char* what) {
  return {count > 0 ? non_null(first, what) : first, count};
}

/// For a view of a string literal, which ends in a zero.
inline const char* as_c_string(std::string_view literal) { return literal.data(); }

/// The usual one for null, and none for an empty name.
[[nodiscard]] std::optional<std::filesystem::path> cache_folder_named(const char* folder);

inline void require_unused(std::span<const std::uint64_t> reserved) {
  if (std::ranges::any_of(reserved, std::identity()))
    throw Error("`reserved` is not zero: the structure was not cleared, or it needs a later kernelc");
}

[[nodiscard]] inline Progress as_progress(kernelc_progress progress, void* context) {
  if (progress == nullptr) return {};
  return [=](std::int64_t finished, std::int64_t samples) {
    if (progress(context, finished, samples)) throw Cancellation();
  };
}

// The C API counts from 1, and keeps 0 for what is not set.
constexpr std::int32_t number_of(Element type) { return static_cast<std::int32_t>(type) + 1; }
static_assert(number_of(Element::c128) == KERNELC_C128 && number_of(Element::u64) == KERNELC_U64);

template <class CArray>
void set_layout(CArray& array, Element type, const Shape& shape) {
  if (shape.size() > KERNELC_MAX_RANK)
    throw Error("an input or result has more than 8 axes, counting that of the samples");
  array.type = number_of(type);
  array.rank = static_cast<std::int32_t>(shape.size());
  std::ranges::transform(shape, array.shape,
                         [](std::int64_t extent) { return std::max<std::int64_t>(extent, -1); });
}

}  // namespace kernelc::c_api
