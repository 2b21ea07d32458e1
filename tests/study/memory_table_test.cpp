#include <cmath>
#include <numeric>

#include "tests/study/table_fixture.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
using GivenColumns = std::vector<GivenColumn>;

View view_of(const Reals& values) { return {values.data(), Element::f64, {std::ssize(values)}}; }

TEST_CASE_FIXTURE(TableFixture, "a table in memory is headed as a file is") {
  const Reals a = {1, 2};
  const Reals b = {3, 4};
  read({{"K", view_of(a)},
        {"T0 (C)", Names{"80,5", " 1"}},
        {" m[0][1] ", view_of(b)},
        {"m[0, 0]", view_of(a)},
        {"z.im", view_of(b)},
        {"z.re", view_of(a)},
        {"r", view_of(b)}});
  CHECK(reals(values("k")) == a);
  CHECK(reals(values("T0")) == Reals{80.5, 1});
  CHECK(reals(values("m")) == Reals{1, 3, 2, 4});
  CHECK(complexes(values("z")) == Complexes{{1, 3}, {2, 4}});
  CHECK(reals(values("r")) == Reals{3, 3, 3, 4, 4, 4});
}

TEST_CASE_FIXTURE(TableFixture, "cells in memory may have any type and strides, and hold arrays") {
  constexpr std::int64_t rows = 10000;
  std::vector<std::int16_t> by_column(3 * rows);
  std::iota(by_column.begin(), by_column.end(), 0);
  const std::int64_t large = 9007199254740993;
  const std::complex<float> z(1, -2);
  const bool truth = true;
  read({{"r", View(by_column.data(), Element::i16, {rows, 3}, {2, 2 * rows})},
        {"k", View(&by_column[rows - 1], Element::i16, {rows}, {-2})},
        {"sex", View(&large, Element::i64, {rows}, {0})},
        {"z", View(&z, Element::c64, {rows}, {0})},
        {"on", View(&truth, Element::boolean, {rows}, {0})}});
  std::ranges::fill(by_column, 0);
  Reals r;
  Reals k;
  for (int row = 0; row < rows; ++row) {
    for (int axis = 0; axis < 3; ++axis) r.push_back(row + axis * int{rows});
    k.push_back(int{rows} - 1 - row);
  }
  CHECK((reals(values("r")) == r));
  CHECK((reals(values("k")) == k));
  CHECK((ints(values("sex")) == Ints(rows, large)));
  CHECK((complexes(values("z")) == Complexes(rows, {1, -2})));
  CHECK((reals(values("on")) == Reals(rows, 1)));
}

TEST_CASE_FIXTURE(TableFixture, "columns in memory give an array, even with no rows") {
  const Reals cells = {1, 2, 3, 4};
  read({{"data", View(cells.data(), Element::f64, {2, 2})}, {"k", Names{"5", "6"}}});
  CHECK(std::get<Array>(table.inputs.at(0).values).shape() == Shape{2, 2});
  CHECK(reals(values("data")) == cells);
  read({{"data", Names{}}, {"r", view_of({})}});
  CHECK(values("data").shape() == Shape{0, 0});
  CHECK(values("r").shape() == Shape{0, 3});
}

TEST_CASE_FIXTURE(TableFixture, "a level of an index counts as a column, and may go unread") {
  const Reals a = {1, 2};
  const Reals b = {3, 4};
  read({{"k", view_of(a)}, {"k", view_of(b), true}, {"g", view_of(b), true}, {"batch", view_of(b), true}});
  CHECK(reals(values("k")) == a);
  CHECK(reals(values("g")) == b);
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(TableFixture, "levels and labels come from memory too") {
  const std::vector<std::uint8_t> small = {20, 10};
  const std::vector<std::uint64_t> hashes = {1, 18446744073709551615U};
  rules = {.levels = {{"sex", {"female", "male"}}, {"k", {"10", "20"}}}, .labels = {"sex", "k", "hash"}};
  read({{"sex", Names{"male", "female"}},
        {"k", View(small.data(), Element::u8, {2})},
        {"hash", View(hashes.data(), Element::u64, {2}), true}});
  CHECK(ints(values("sex")) == Ints{1, 0});
  CHECK(reals(values("k")) == Reals{1, 0});
  CHECK(texts(0) == Names{"male", "female"});
  CHECK(ints(table.labels.at(1).rows.load()) == Ints{20, 10});
  CHECK(texts(2) == Names{"1", "18446744073709551615"});
}

TEST_CASE_FIXTURE(TableFixture, "NaN in memory is a real, as `nan` is in a file") {
  const Reals gap = {1, NAN};
  read({{"k", view_of(gap)}});
  CHECK(std::isnan(reals(values("k"))[1]));
  check_mentions(refused({{"sex", view_of(gap)}}),
                 "the table, column `sex`: `sex` takes whole numbers, but element 1 is nan");
}

TEST_CASE_FIXTURE(TableFixture, "a table in memory that could be misread is refused") {
  const Reals two = {1, 2};
  const View column = view_of(two);
  const View cells(two.data(), Element::f64, {1, 2});
  const std::vector<std::pair<GivenColumns, std::string>> cases = {
      {{{"k", Names{"1", ""}}}, "the table, row 1 of `k`: for `k`, the value is missing"},
      {{{"sex", Names{"male"}}}, "--levels sex=male,..."},
      {{{"k", column}, {"k", column}}, "the table: `k` repeats what column 1 gives"},
      {{{"r[0]", column}, {"r[2]", column}}, "lacks `r[1]`"},
      {{{"r", cells}}, "the cells of `r` have shape (2,): `r` has shape (3,)"},
      {{{"r[0]", cells}}, "`r[0]` takes one number in each row"},
      {{{"k", column}, {"g", Names{"1"}}}, "`g` has 1 row, but `k` has 2"},
      {{{"k", column}, {"T_0", column}}, "the table: the column `T_0` nearly names `T0`"},
      {{{"k", column}, {"id", Names{"a", "Total"}, true}}, "looks like a total"},
      {{{"0", column}}, "gives no input of `demo`"},
      {{}, "it has nothing"}};
  for (const auto& [columns, message] : cases) check_mentions(refused(columns), message);
}

}  // namespace
}  // namespace kernelc::study
