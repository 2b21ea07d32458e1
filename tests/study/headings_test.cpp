#include <fmt/format.h>

#include "study/files/npz_writer.hpp"
#include "tests/study/table_fixture.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

TEST_CASE_FIXTURE(TableFixture, "a unit is left off its heading, with a word that it is not converted") {
  read("k,T0 (C)\n1,80\n");
  CHECK(reals(values("T0")) == Reals{80});
  REQUIRE(warnings.size() == 1);
  check_mentions(warnings[0], "taking `T0 (C)` for `T0`; units are not converted");

  read("r[0] (m),r[1] [m],r[2],R\n1,2,3,9\n");
  CHECK(reals(values("r")) == Reals{1, 2, 3});
  // The unit `g` is also the name of an input.
  read("length,g\ng,m/s\n5,9\n");
  CHECK(reals(values("g")) == Reals{9});
}

TEST_CASE("a heading that nearly names an input is an error while that gets no value") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"T_0", "T0"},        {"TO", "T0"},        {"T\u2080", "T0"},
      {"T0..C.", "T0"},     {"T0 in C", "T0"},   {"Temperature T0 (K)", "T0"},
      {"mas", "mass"},      {"mass_kg", "mass"}, {"InitialMass", "mass"},
      {"mass/g", "mass"},   {"\u03C1", "rho"},   {"k_per_s", "k"},
      {"Rate k", "k"},      {"log(k)", "k"},     {"Decay rate", "decay_rate"},
      {"V max", "vmax"},    {"x0", "x"},         {"x(0)", "x"},
      {"r_1", "r"},         {"rx", "r"},         {"z_re", "z"},
      {"RTOL (%)", "rtol"}, {"rtoll", "rtol"}};
  for (const auto& [heading, input] : cases) {
    TableFixture tables;
    check_mentions(tables.refused(fmt::format("on,{}\n1,2\n", heading)),
                   fmt::format("the column `{}` nearly names `{}`", heading, input));
    CHECK_NOTHROW(tables.table.findings.check({}, {tables.model.find_input(input)}));
  }
  check_mentions(TableFixture().refused("Runs\nRate k,note\n1,a\n"), "--column k='Rate k'");
  // Such a column may be meant to be read as well as copied.
  check_mentions(TableFixture{.rules = {.labels = {"T_0"}}}.refused("T_0\n1\n"), "nearly names `T0`");
}

TEST_CASE_FIXTURE(TableFixture, "ordinary columns and results are no near misses") {
  for (const char* heading :
       {"id",           "n",          "note",     "No.", "to",    "date",      "time",         "total",
        "weight_g",     "weight (g)", "length m", "kg",  "k2",    "k21",       "T1",           "cmax",
        "x_axis_label", "y",          "row",      "t",   "t.end", "mass_lost", "mass_lost[3]", "initial.x",
        "status"}) {
    CAPTURE(std::string(heading));
    CHECK_NOTHROW(read(fmt::format("on,{}\n1,2\n", heading)));
    CHECK(table.inputs.size() == 1);
  }
}

TEST_CASE_FIXTURE(TableFixture, "--column reads an input from a column of another name") {
  SUBCASE("which beats one of its own name, and is found under a title") {
    rules.headings = {{"k", "Rate (1/s)"}};
    read("Runs\n\"Rate\n(1/s)\",k\n2,9\n3,9\n");
    CHECK(reals(values("k")) == Reals{2, 3});
  }
  SUBCASE("for an element, and without the unit") {
    rules.headings = {{"r[0]", "east"}, {"r[2]", "up"}};
    read("up (m),r[1],east\n3,2,1\n");
    CHECK(reals(values("r")) == Reals{1, 2, 3});
  }
  SUBCASE("so that two swap, or share a column") {
    rules.headings = {{"k", "g"}, {"g", "k"}, {"mass", "k"}};
    read("k,g\n1,2\n");
    CHECK(reals(values("k")) == Reals{2});
    CHECK(reals(values("g")) == Reals{1});
    CHECK(reals(values("mass")) == Reals{1});
  }
  SUBCASE("but not from one that is absent") {
    rules.headings = {{"k", "Raet"}};
    check_mentions(refused("on,Rate\n1,2\n"),
                   "--column k: no table has a column `Raet`; did you mean `Rate`?");
    rules.headings = {{"kk", "Rate"}};
    check_mentions(refused("on,Rate\n1,2\n"), "--column: `demo` has no input `kk`");
  }
}

TEST_CASE_FIXTURE(TableFixture, "--levels reads text as 0, 1, ...") {
  rules.levels = {{"sex", {"F", "M"}}};
  // Both are also units.
  read("sex,weight\nM,70\nF,60\n");
  CHECK(ints(values("sex")) == Ints{1, 0});
  read("SEX\nM\n F \nM\n");
  CHECK(ints(values("sex")) == Ints{1, 0, 1});
  check_mentions(refused("k,sex\n1,M\n2,X\n"),
                 "line 3, column 2: for `sex`, `X` is not among its --levels; it has F, M");
  check_mentions(refused("k,sex\n1,\n"), "line 2, column 2: for `sex`, the value is missing");
  check_mentions(refused("sex\nM\nsex\nF\n"), "line 3, column 1");
  check_mentions(refused("k\n1\n"), "--levels sex: no table has a column that gives `sex`");
}

TEST_CASE_FIXTURE(TableFixture, "a label is a number only where that loses nothing") {
  rules.labels = {"id"};
  const auto label_of = [&](const std::string& rows) {
    read("id\n" + rows);
    return table.labels.at(0).rows.load();
  };
  CHECK(ints(label_of("7\n-9007199254740993\n")) == Ints{7, -9007199254740993});
  CHECK(reals(label_of("66.70\n2\n1.000000000000000056e-01\n0.30000000000000004\n")) ==
        Reals{66.7, 2, 0.1, 0.1 + 0.2});
  CHECK(reals(label_of("66,7\n")) == Reals{66.7});
  for (const Names& cells : std::vector<Names>{{"007", "8"},
                                               {"10000000000000000000", "1"},
                                               {"0.5", "9007199254740993"},
                                               {"1.00000000000000000001", "2"},
                                               {"+49", "1"},
                                               {"1,234", "5"},
                                               {"true", "1e999"},
                                               {"Zo\u00EB \U0001F600", "=A1"}}) {
    read(fmt::format("id\n{}\n", fmt::join(cells, "\n")));
    CHECK(texts(0) == cells);
  }
  CHECK(table.labels[0].column.shape == Shape{4L * 5});
  rules.labels_stay_text = true;
  read("id\n1.50\n");
  CHECK(texts(0) == Names{"1.50"});
}

TEST_CASE_FIXTURE(TableFixture, "labels are copied as they are") {
  rules = {.headings = {{"sex", "Gender"}},
           .levels = {{"sex", {"female", "male"}}},
           .labels = {"note", "absent", "Gender"}};
  read("Gender,note\nmale,\" a,\n\"\"b\"\"\"\nfemale,\n");
  CHECK(ints(values("sex")) == Ints{1, 0});
  REQUIRE(table.labels.size() == 2);
  CHECK(texts(0) == Names{" a,\n\"b\"", ""});
  CHECK(texts(1) == Names{"male", "female"});
  CHECK(warnings.empty());

  rules = {.labels = {"note"}};
  Names many;
  for (int row = 0; row < 20000; ++row) many.push_back(fmt::format("run {}", row));
  read(fmt::format("note\n{}", fmt::join(many, "\n")));
  CHECK((texts(0) == many));
  check_mentions(refused("note\n" + std::string(257, 'a')), "line 2, column 1: this cell has 257 characters");
  check_mentions(refused("note\ncaf\xE9\n"), "`caf\\xe9` cannot be copied, since it is not text in UTF-8");
  check_mentions(refused("note\n#ff0000\nred\n"), "may be a comment or a row");
  check_mentions(refused("note,k,note\n"), "two columns are headed `note`");
}

TEST_CASE_FIXTURE(TableFixture, "the arrays of an archive are named by the rules of headings") {
  std::vector<NamedArray> arrays;
  arrays.push_back({"rate", make_array<double>(DType::f64, {2}, {1, 2})});
  arrays.push_back({"Mass (kg)", make_array<double>(DType::f64, {2}, {3, 4})});
  arrays.push_back({"id", make_array<std::uint8_t>(DType::u8, {2, 2}, {5, 6, 7, 8})});
  const std::filesystem::path path = folder.path() / "in.npz";
  AtomicFile file(path);
  write_npz(file, arrays);
  file.commit();
  rules = {.headings = {{"k", "rate"}}, .labels = {"id"}};
  read_path(path);
  CHECK(reals(values("k")) == Reals{1, 2});
  CHECK(reals(values("mass")) == Reals{3, 4});
  CHECK(table.labels.at(0).column.shape == Shape{2});
  CHECK(ints(table.labels[0].rows.load()) == Ints{5, 6, 7, 8});
}

TEST_CASE_FIXTURE(TableFixture, "the columns of a file may give an array") {
  read("data[1],data[0]\n2,1\n4,3\n6,5\n");
  CHECK(std::get<Array>(table.inputs.at(0).values).shape() == Shape{3, 2});
  CHECK(reals(values("data")) == Reals{1, 2, 3, 4, 5, 6});
  check_mentions(refused("data[0],data[999999999999]\n1,2\n"), "there is no element");
}

}  // namespace
}  // namespace kernelc::study
