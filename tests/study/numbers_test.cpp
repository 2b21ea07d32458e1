#include "study/text/numbers.hpp"

#include <bit>
#include <cmath>
#include <random>

#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"
#include "tests/study/expectations.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

Array parsed(std::string_view text, DType type) {
  Array array(type, {});
  parse_element(text, array, 0);
  return array;
}

template <class Real, class Bits>
void check_round_trips(DType type) {
  std::mt19937_64 random(1);
  int mismatches = 0;
  for (int i = 0; i < 20000; ++i) {
    const auto bits = static_cast<Bits>(random());
    Array array(type, {});
    array.elements<Real>()[0] = std::bit_cast<Real>(bits);
    if (std::isnan(array.elements<Real>()[0])) continue;
    std::string text;
    append_element(text, array, 0);
    mismatches += std::bit_cast<Bits>(parsed(text, type).elements<Real>()[0]) != bits;
  }
  CHECK(mismatches == 0);
}

TEST_CASE("written reals read back with the same bits") {
  check_round_trips<double, std::uint64_t>(DType::f64);
  check_round_trips<float, std::uint32_t>(DType::f32);
  CHECK(std::signbit(reals(parsed("-0", DType::f64))[0]));
}

TEST_CASE("reals are read in the usual spellings") {
  CHECK(reals(parsed("+1.5E+2", DType::f64))[0] == 150);
  CHECK(reals(parsed(".5", DType::f64))[0] == 0.5);
  CHECK(reals(parsed("010", DType::f64))[0] == 10);
  CHECK(reals(parsed("TRUE", DType::f64))[0] == 1);
  CHECK(reals(parsed("1e-999", DType::f64))[0] == 0);
  CHECK(reals(parsed("-Inf", DType::f64))[0] == -INFINITY);
  CHECK(std::isnan(reals(parsed("NaN", DType::f32))[0]));
}

TEST_CASE("an f32 is rounded once") {
  // Just above the midpoint of 1 and the next float: by way of a double it would fall back to 1.
  CHECK(reals(parsed("1.000000059604644775390626", DType::f32))[0] == 1 + 0x1p-23);
}

TEST_CASE("integers keep all 64 bits") {
  CHECK(ints(parsed("9007199254740993", DType::i64))[0] == 9007199254740993);
  CHECK(ints(parsed("9007199254740993.0", DType::i64))[0] == 9007199254740993);
  CHECK(ints(parsed("-9223372036854775808", DType::i64))[0] == INT64_MIN);
  CHECK(ints(parsed("1e6", DType::i64))[0] == 1000000);
}

TEST_CASE("text that is not wholly a value of the type is refused") {
  for (const char* text : {"abc", "1.5x", "1 000", "0x10", "+-1", "1e", "-", "5%"}) {
    check_mentions(refusal([&] { return parsed(text, DType::f64); }), "is not a number");
  }
  for (const char* text : {"2.5", "nan", "inf", "9223372036854775808", "-9223372036854775809"}) {
    check_mentions(refusal([&] { return parsed(text, DType::i64); }), "whole number");
  }
  check_mentions(refusal([] { return parsed("", DType::f64); }), "missing");
  check_mentions(refusal([] { return parsed("1,5", DType::f64); }), "decimal point");
  check_mentions(refusal([] { return parsed("1e999", DType::f64); }), "range of f64");
  check_mentions(refusal([] { return parsed("1e39", DType::f32); }), "range of f32");
  check_mentions(refusal([] { return parsed("2", DType::boolean); }), "true, false");
}

TEST_CASE("element names and positions are inverses") {
  const Shape shape = {2, 3};
  CHECK(element_name("m", shape, 5) == "m[1,2]");
  for (std::int64_t position = 0; position < 6; ++position) {
    CHECK(position_in(shape, parse_element_name(element_name("m", shape, position))) == position);
  }
  CHECK_FALSE(position_in(shape, parse_element_name("m[0,3]")));
  CHECK_FALSE(position_in(shape, parse_element_name("m[1]")));
  CHECK(parse_element_name("speed [m/s]").array == "speed [m/s]");
}

TEST_CASE("messages stay short and plain") {
  CHECK(cite("a\x1b[2J") == "`a\\x1b[2J`");
  CHECK(cite(std::string(1000, 'x')).size() < 80);
  CHECK(count_of(1002003, "sample") == "1,002,003 samples");
  CHECK(duration_text(0.0125) == "12.5 ms");
  CHECK(duration_text(250) == "4 min 10 s");
}

}  // namespace
}  // namespace kernelc::study
