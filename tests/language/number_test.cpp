#include "dsl/number.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <random>

namespace kernelc::dsl {

TEST_CASE("decimals round as the C library rounds them") {
  std::vector<std::string> literals = {
      "0",        "9007199254740993",       "9007199254740995",       "4.9e-324",     "2.4e-324",
      "2.5e-324", "1.7976931348623158e308", "1.7976931348623159e308", "3.4028236e38", "7.1e-46"};
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const int exponent =
        i % 2 == 0 ? static_cast<int>(random() % 660) - 345 : static_cast<int>(random() % 90) - 65;
    literals.push_back(fmt::format("{}.{}e{}", random(), random() % 1000, exponent));
  }
  for (const std::string& literal : literals) {
    INFO(literal);
    const Number number = *parse_number(literal);
    REQUIRE(number.to_f64() == std::strtod(literal.c_str(), nullptr));
    REQUIRE((-number).to_f32() == -std::strtof(literal.c_str(), nullptr));
  }
}

}  // namespace kernelc::dsl
