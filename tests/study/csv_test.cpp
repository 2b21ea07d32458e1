#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "tests/study/input_fixture.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
using namespace std::string_literals;

TEST_CASE("files as people save them give the same values") {
  const Names files = {
      "k,mass\n1.5,2\n3,4\n",
      "k,mass\n1.5,2\n3,4",
      "\xEF\xBB\xBFk,mass\r\n1.5,2\r\n3,4\r\n",
      "k,mass\r1.5,2\r3,4\r",
      "k;mass\n1.5;2\n3;4\n",
      "k\tmass\n1.5\t2\n3\t4\n",
      " k ,\tmass\n 1.5 ,\t2 \n3,\t4\n",
      "\"k\", \"mass\"\n\"1.5\" ,\" 2\"\n3,4\n",
      "# run 7, by me; final\n\nk,mass\n1.5,2\n  # 9,9\n,\n\"\",\"\"\n3,4\n\n",
      "id,k,mass\n\"a, \"\"b\"\"\n# c\",1.5,2\n5\" nail,3,4\n",
      ",mass,k,\n0,2,1.5,\n1,4,3,\n",
      "\tk\tmass\n\t1.5\t2\n\t3\t4\n",
      "k;mass\n1,5;2\n3,000;4\n",
      "k\tmass\n1,500\t2\n3\t4,0\n",
      "k,mass\n\"1,5\",2\n3,4\n",
      "K,Mass\n0.15D+01,2d0\n\u00A03,40e\u22121\n",
      "k,K,MASS,T\n1.5,9,2,x\n3,9,4,y\n",
      "My runs,\nk,mass\n1.5,2\n3,4\n",
      "sep=;\nDate;2026\nmass;7\n\"Mass, k; and 5\" more\n\nk;mass\n1.5;2\n3;4\n",
      "k,0,mass\n1.5,9,2\n3,9,4\n",
      "k,mass\n1.5,2,\n3,4,,\n",
      "k;note, if any;mass\n1.5;a, b;2\n3;;4\n",
      "k,mass,T (\260C)\n1.5,2,caf\xE9\n3,4,\n",
      // Units
      "k (1/s),mass (kg)\n1.5,2\n3,4\n",
      "k [1/(M s)];Mass[kg]\n1.5;2\n3;4\n",
      "k/s^-1,mass / kg\n1.5,2\n3,4\n",
      "k, 1/s;mass, kg\n1.5;2\n3;4\n",
      "k,k (sd),mass\n1.5,9,2\n3,9,4\n",
      "k,mass\nN/m,kg\n1.5,2\n3,4\n",
      "id,k,mass\n,(per visit),-\na,1.5,2\nb,3,4\n",
      "k,T,mass\n,K,\n1.5,300,2\n3,300,4\n",
      "id,\"k\n(1/s)\",mass\na,1.5,2\nb,3,4\n",
      "id,\"time\r\n(s)\",k,mass\r\na,0,1.5,2\r\nb,0,3,4\r\n",
      "k,mass\n*,*\n1.5,2\n3,4\n",
      "k,mass\n1/s,kg\n---,----\n1.5,2\n3,4\n",
      // Aligned by spaces
      "k     mass\n1.5   2\n3     4\n",
      "Values of k\n  k (1/s)  mass (kg)\n  -------  ---------\n  1.5  2\n  3\t4\n",
      "TABLE NO.  1\n ID       K        MASS\n 1.0E+00  1.5E+00  2.0E+00\n 2.0E+00  3.0E+00  4.0E+00\n",
      "name  k  mass\n\"first run\"  1,5  2\nsecond  3  4\n",
      // R's write.table and write.csv2
      "\"k\" \"mass\"\n\"1\" 1.5 2\n\"2\" 3 4\n",
      "\"k\"\t\"mass\"\n\"a\"\t1.5\t2\n\"b\"\t3\t4\n",
      "\"\";\"k\";\"mass\"\n\"1\";1,5;2\n\"2\";3;4\n",
      // A header in a comment
      "# k,mass\n1.5e+00,2.0e+00\n3.0e+00,4.0e+00\n",
      "# k,mass\n1.5e+00 2.0e+00\n3.0e+00 4.0e+00\n",
      "# about k\n# k mass\n# 1/s kg\n1.5 2\n3 4\n",
      "# k, mass\n# 9 9\n1.5 2\n3 4\n",
      "% Model: a.mph\n% k (1/s)   mass (kg)\n1.5   2\n3   4\n",
      "     k  mass\n0  1.5     2\n1  3.0     4\n",
      "#ID,k,mass\na,1.5,2\nb,3,4\n",
      "# mass,k\nk,mass\n1.5,2\n#old,values\n3,4\n",
  };
  for (const std::string& file : files) {
    CAPTURE(file);
    InputFixture inputs;
    inputs.in("in.csv", file);
    inputs.assemble();
    CHECK(reals(inputs.values("k")) == Reals{1.5, 3});
    CHECK(reals(inputs.values("mass")) == Reals{2, 4});
  }
}

TEST_CASE("what is wrong or ambiguous is refused with its place") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"k,mass\n1,2\n\n3,\n", "in.csv, line 4, column 2: for `mass`, the value is missing"},
      {"k\r\n1\r\n\"\"\r\n", "line 3, column 1: for `k`, the value is missing"},
      {"k,mass\n1,two\n", "line 2, column 2: for `mass`, `two` is not a number"},
      {"count\n2.5\n", "line 2, column 1: for `count`, `2.5` is not a whole number"},
      {"k,mass\n1\n", "line 2, column 2: this row has 1 cell but the first has 2"},
      {"k,mass\n1,5,2\n", "decimal comma"},
      {"k\n7\n1,500\n", "line 3, column 1: the comma in `1,500` may be a decimal one or mark thousands"},
      {"k,mass\n\"1,500\",2.5\n", "column 2: `2.5` and `1,500` at line 2, column 1 differ"},
      {"k;mass\n1.500;2\n1;2,5\n", "line 3, column 2: `2,5` and `1.500` at line 2, column 1 differ"},
      {"k;mass\n1.234,5;2\n", "no thousands separators"},
      {"k\n1\n\n3\n", "line 3: the value is missing"},
      {"k\n\n3\n", "line 2: the value is missing"},
      {"c,k\n#ff0000,4\nred,6\n", "line 2, column 1: this may be a comment or a row"},
      {"k\n1\n#WERT!\n", "line 3, column 1: for `k`, `#WERT!` is not a number"},
      {"k,mass\nNA,N/A\n3,4\n", "line 2, column 1: for `k`, `NA` is not a number; a missing value"},
      {"id,k\nA,.\nB,4\n", "line 2, column 2: for `k`, `.` is not a number; a missing value"},
      {"id,k\nA,\nB,4\n", "line 2, column 2: for `k`, the value is missing"},
      {"k,mass\n1/s,5 kg\n3,4\n", "line 2, column 1"},
      {"k,mass\n1,2\n1/s,kg\n", "line 3, column 1"},
      {"k\n-\n3\n", "line 2, column 1"},
      {"on\nno\nyes\n",
       "line 2, column 1: for `on`, `no` is not a number; to read words as 0, 1, ..., list them all, as in "
       "--levels on=no,..."},
      {"name,value\nk,1\nmass,2\n", "with the inputs side by side"},
      {"k|mass\n1|2\n", "`|` does not separate cells"},
      {"k;mass\n\xB5s;kg\n1;2\n", "not in UTF-8"},
      {"name,value\nk,1\n", "write the names side by side"},
      {"k (1/s),k (1/h)\n1,2\n", "column 2: `k (1/h)` repeats what column 1 gives"},
      {"id k mass\nrun one 1 2\n",
       "line 2, column 4: this row has 4 cells but the first has 3; where spaces"},
      {"# values of k\n# a b c\n1 2 3\n", "line 3: expected a header"},
      {"id,k\n\"5\" nail,3\n\"bolt\",4\n", "line 2, column 1: text follows the closing quote"},
      {"k\n\"1" + std::string(2000, '\n'), "the quote is not closed within 1,000 lines"},
      {"My runs\nalpha,beta\n1,2\n", "it has `alpha`, `beta`, and gives no input of `demo`"},
      {"k\n\xB5\n", "`\\xb5` is not a number"},
      {"k,mass\n1,2\nk,mass\n3,4\n", "line 3, column 1: for `k`, `k` is not a number"},
      {"mass\nk\n3\n", "line 2, column 1: for `mass`, `k` is not a number"},
      {"id,k,2020\na,1,5\n\nid,k,note\nc,3,u\n", "line 4, column 2: for `k`, `k` is not a number"},
      {"K,Mass,MASS\n", "column 3: `MASS` repeats what column 2 gives"},
      {"k;mass,on\n", "the separator is unclear"},
      {"k,mass\n#N/A,2\n", "line 2, column 1: for `k`, `#N/A` is not a number"},
      {"id,k\n#1,2\n", "may be a comment or a row"},
      {"k,mass\n\"1,2\n3,4\n", "line 2, column 1: the quote is never closed"},
      {"k,mass\n\"1\"2,3\n", "follows the closing quote"},
      {"1,2\n3,4\n", "line 1: expected a header"},
      {"a,b\n7,8\nk,mass\n1,2\n", "line 3: this looks like the header"},
      {"k,mass,k\n", "column 3: `k` repeats what column 1 gives"},
      {"t1,solve.t1\n", "repeats"},
      {"r[1],r\n", "repeats"},
      {"r[1]\n1\n", "lacks `r[0]`, `r[2]`"},
      {"r[1],r[2],r[3]\n", "no element `r[3]`"},
      {"k[0]\n", "no element `k[0]`"},
      {"\n# nothing\n", "no rows"},
      {"k\0\n\0"s, "not plain text"},
      {"\xFF\xFEk\0\n\0\x31"s, "not plain text"},
  };
  for (const auto& [file, message] : cases) {
    InputFixture inputs;
    inputs.in("in.csv", file);
    check_mentions(inputs.refused(), message);
  }
}

TEST_CASE_FIXTURE(InputFixture, "columns become arrays with a sample axis") {
  SUBCASE("one for each element, in any order") {
    in("in.csv", "m[1,1],\"m[0,1]\",m[1, 0],m[0,0]\n4,2,3,1\n8,6,7,5\n");
    assemble();
    CHECK(values("m").shape() == Shape{2, 2, 2});
    CHECK(reals(values("m")) == Reals{1, 2, 3, 4, 5, 6, 7, 8});
  }
  SUBCASE("one that fills the array, even with as many rows as it has elements") {
    in("in.csv", "r\n1\n2\n3\n");
    assemble();
    CHECK(values("r").shape() == Shape{3, 3});
    CHECK(reals(values("r")) == Reals{1, 1, 1, 2, 2, 2, 3, 3, 3});
  }
  SUBCASE("no rows are no samples") {
    in("in.csv", "r\n");
    assemble();
    CHECK(values("r").shape() == Shape{0, 3});
  }
  SUBCASE("a long file keeps its order") {
    Ints counts(300000);
    std::iota(counts.begin(), counts.end(), 9007199254740993);
    in("in.csv", fmt::format("count\r\n{}", fmt::join(counts, "\r\n")));
    assemble();
    CHECK(ints(values("count")) == counts);
  }
}

TEST_CASE("UTF-16 is read in either byte order, wherever its blocks are cut") {
  std::u16string text = u"\uFEFFid\tk\r\n";
  for (int row = 0; row < 20000; ++row) text += u"\U0001F600\U0001F600\t\u22122,5\r\n";
  for (const int first_shift : {0, 8}) {
    std::string bytes;
    for (const char16_t unit : text)
      bytes += {static_cast<char>(unit >> first_shift), static_cast<char>(unit >> (8 - first_shift))};
    InputFixture inputs;
    inputs.in("in.txt", bytes);
    inputs.assemble();
    CHECK((reals(inputs.values("k")) == Reals(20000, -2.5)));
  }
}

TEST_CASE_FIXTURE(InputFixture, "a heading in another case is taken only where it has one meaning") {
  model.inputs.insert(model.inputs.end(), {{.name = "T"}, {.name = "Mass"}});
  model.index_names();
  in("in.csv", "t,k\n1,2\n");
  assemble();
  CHECK(ensemble.varying.size() == 1);
  in("upper.csv", "K\n1\n");
  assemble();
  CHECK(std::ranges::count_if(warnings,
                              [](const auto& text) { return text.ends_with("taking `K` for `k`"); }) == 1);
  in("other.csv", "MASS\n1\n");
  check_mentions(refused(), "line 1, column 1: `MASS` may mean `mass` or `Mass`");
}

TEST_CASE_FIXTURE(InputFixture, "an unknown column is ignored, with the nearest name") {
  in("in.csv", "id,k,mas\nfirst,1,2\n");
  set("mass=5");
  assemble();
  CHECK(ensemble.varying.size() == 1);
  REQUIRE(warnings.size() == 2);
  check_mentions(warnings[1], "ignoring `mas`, which is not an input of `demo`; did you mean `mass`?");
}

TEST_CASE_FIXTURE(InputFixture, "a workbook is refused with the way to save it, unless it is really text") {
  in("instrument.xls", "k\tmass\n1\t2\n");
  assemble();
  CHECK(reals(values("mass")) == Reals{2});
  in("runs.XLSX", "PK\x03\x04\x14\0"s);
  check_mentions(refused(), "runs.XLSX: a workbook cannot be read; save the sheet as CSV");
}

TEST_CASE_FIXTURE(InputFixture, "a spreadsheet's row of totals is not run as a sample") {
  in("in.csv", "id,k\na,1\nb,2\nTotal,3\n\n");
  CHECK_THROWS_WITH_AS(assemble(), doctest::Contains("last row looks like a total"), Error);
}

TEST_CASE("a table takes the shape that its input calls for") {
  const auto shape_of = [](const std::string& name, std::string_view file) {
    InputFixture inputs;
    inputs.set(name + "=@" + inputs.folder.write("table.txt", file).string());
    inputs.assemble();
    return inputs.values(name).shape();
  };
  CHECK(shape_of("k", "5\n") == Shape{});
  CHECK(shape_of("k", "nan\n2\n") == Shape{2});
  CHECK(shape_of("k", "stiffness\n1\n2\n") == Shape{2});
  CHECK(shape_of("r", "1\n2\n3\n") == Shape{3});
  CHECK(shape_of("r", "x,y,z\n1,2,3\n") == Shape{3});
  CHECK(shape_of("r", "1,2,3\n4,5,6\n") == Shape{2, 3});
  CHECK(shape_of("m", "1;2\n3;4\n") == Shape{2, 2});
  CHECK(shape_of("k", "stiffness\n1,5\n2,5\n") == Shape{2});
  CHECK(shape_of("k", "My title\ny\n1\n2\n") == Shape{2});
  CHECK(shape_of("k", "Title\n\ny\n1\n2\n\n") == Shape{2});
  CHECK(shape_of("k", "Title\nk\n1/s\n1\n2\n") == Shape{2});
  CHECK(shape_of("k", "My title\n\"\"\ny\n1\n2\n") == Shape{2});
  CHECK(shape_of("k", "sep=,\ny\n1\n2\n") == Shape{2});
  CHECK(shape_of("k", ",0\n0,1.5\n1,2.5\n") == Shape{2});
  CHECK(shape_of("k", "\"x\"\n\"1\" 1.5\n\"2\" 2.5\n") == Shape{2});
  for (const char* file : {"t y\n1 0.5 2\n2 1 3\n", "y\n1 1.5\n2 2.5\n"})
    check_mentions(refusal([&] { return shape_of("k", file); }), "may be row numbers");
  CHECK(shape_of("r", "Start points\n1 0.5 2\n2 1 3\n") == Shape{2, 3});
  CHECK(shape_of("k", "Measured flow\n1 0.5 2\n3 1 3\n") == Shape{2, 3});
  for (const char* file : {"1\n\n2\n", "Flow rate\nNA\n2\n", "flow\nlots\n2\n", "k\n#DIV/0!\n2\n"})
    check_mentions(refusal([&] { return shape_of("k", file); }), "line 2");
  check_mentions(refusal([&] { return shape_of("k", "k\nmissing\n2\n"); }), "line 2");
  for (const char* file : {"\u20131.5\n2\n", "1.O\n2\n", "NA\n2\n", "1,x,3\n4,5,6\n"}) {
    check_mentions(refusal([&] { return shape_of("k", file); }), "line 1");
  }
}

TEST_CASE_FIXTURE(InputFixture, "results are written as text that serves as input") {
  std::vector<NamedArray> results;
  results.push_back({"k", make_array<float>(DType::f32, {2}, {0.1F, -NAN})});
  results.push_back(
      {"m", make_array<double>(DType::f64, {2, 2, 2}, {1, 2, 3, 4, 0.1 + 0.2, -0.0, 1e300, 8})});
  results.push_back({"on", make_array<std::uint8_t>(DType::boolean, {2}, {1, 0})});
  results.push_back({"status", make_array<std::uint8_t>(DType::u8, {2}, {0, 2})});
  in_from_results(results);
  CHECK(read_whole(options.files[0]) ==
        "k,\"m[0,0]\",\"m[0,1]\",\"m[1,0]\",\"m[1,1]\",on,status\n"
        "0.1,1,2,3,4,true,ok\n"
        "nan,0.30000000000000004,-0,1e+300,8,false,max_steps\n");

  assemble();
  CHECK(reals(values("m")) == reals(results[1].values));
  CHECK(reals(values("on")) == Reals{1, 0});
  REQUIRE(warnings.size() == 1);
  check_mentions(warnings[0], "results that are not inputs: `status`");
}

}  // namespace
}  // namespace kernelc::study
