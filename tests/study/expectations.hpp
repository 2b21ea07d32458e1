#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/array.hpp"
#include "support/error.hpp"

namespace kernelc::testing {

using Reals = std::vector<double>;
using Ints = std::vector<std::int64_t>;
using Complexes = std::vector<std::complex<double>>;
using Names = std::vector<std::string>;

template <class T>
Array make_array(DType type, Shape shape, const std::vector<T>& values) {
  Array array(type, std::move(shape));
  REQUIRE(array.size() == values.size());
  std::ranges::copy(values, array.elements<T>().begin());
  return array;
}

inline Reals reals(const Array& array) {
  return array.visit_real([](auto elements) { return Reals(elements.begin(), elements.end()); });
}

inline Complexes complexes(const Array& array) {
  REQUIRE(is_complex(array.type()));
  return array.visit([](auto elements) { return Complexes(elements.begin(), elements.end()); });
}

inline Ints ints(const Array& array) {
  REQUIRE(array.type() == DType::i64);
  return {array.elements<std::int64_t>().begin(), array.elements<std::int64_t>().end()};
}

/// The message of what `action` throws.
template <class Thrown = Error, class Action>
std::string refusal(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Thrown& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

inline void check_mentions(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "expected <", part, "> in <", text, ">");
}

/// Sorted, hidden files included.
inline Names files_in(const std::filesystem::path& folder) {
  Names names;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace kernelc::testing
