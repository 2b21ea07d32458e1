#pragma once

#include <doctest/doctest.h>

#include <kernelc/kernelc.hpp>

namespace kernelc::testing {

using doctest::Contains;

inline Model compile_afresh(const std::string& source) { return compile(source, {.cache_folder = ""}); }

/// x = exp(-k t)
inline constexpr const char* decay_source =
    "model decay { param k = uniform(0.5, 2); state x = 1; x' = -k * x; solve { t1 = 1; rtol = 1e-10; atol = "
    "1e-12 } }";

inline const Model& decay() {
  static const Model model = compile_afresh(decay_source);
  return model;
}

template <class T = double>
std::vector<T> values_of(const Results& results, std::string_view name) {
  const std::span<const T> values = results.get<T>(name);
  return {values.begin(), values.end()};
}

}  // namespace kernelc::testing
