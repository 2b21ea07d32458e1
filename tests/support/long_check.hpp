#pragma once

#include <cstdlib>
#include <vector>

namespace kernelc::testing {

/// scripts/check-long runs what is too slow for CI. Each such test has a smaller one beside it.
inline bool is_long_check() { return std::getenv("KERNELC_TEST_LONG") != nullptr; }

/// Every fourth of the cases, or in a long check all.
template <class Cases>
auto some_of(const Cases& cases) {
  std::vector<typename Cases::value_type> some;
  for (std::size_t i = 0; i < cases.size(); i += is_long_check() ? 1 : 4) some.push_back(cases[i]);
  return some;
}

}  // namespace kernelc::testing
