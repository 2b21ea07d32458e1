#include <cmath>

#include "study/usage_error.hpp"
#include "tests/study/input_fixture.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
using Kind = InputInfo::Kind;

struct KernelInputs : InputFixture {
  KernelInputs() {
    model.is_kernel = true;
    model.sizes = {"n"};
    model.inputs = {{.name = "k"},
                    {.name = "z", .type = DType::c128},
                    {.name = "w", .type = DType::c64, .shape = {2}},
                    {.name = "radii", .kind = Kind::array, .shape = {named_extent(0)}},
                    {.name = "table", .kind = Kind::array, .shape = {named_extent(0), 3}},
                    {.name = "poles", .kind = Kind::array, .type = DType::c128, .shape = {named_extent(0)}},
                    {.kind = Kind::table, .shape = {0}},
                    {.name = "max_steps", .type = DType::i64}};
    model.index_names();
  }

  const Array& table_from(const std::string& name, std::string_view file) {
    set(name + "=@" + folder.write("table.nff", file).string());
    assemble();
    return values(name);
  }
};

TEST_CASE("complex numbers are read as people and Python write them") {
  const std::vector<std::pair<std::string, std::complex<double>>> cases = {
      {"1+2i", {1, 2}},
      {"-2.5i", {0, -2.5}},
      {"3", {3, 0}},
      {"1 - 2i", {1, -2}},
      {"1e-3-2e+4j", {1e-3, -2e4}},
      {"(0.1+0.2j)", {0.1, 0.2}},
      {"1e+2i", {0, 100}},
      {"inf-infi", {HUGE_VAL, -HUGE_VAL}}};
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    KernelInputs inputs;
    inputs.set("z=" + text);
    inputs.assemble();
    CHECK(complexes(inputs.values("z")) == Complexes{value});
  }
  for (const std::string text : {"i", "1+2", "2i+1", "1+-2i", "1+2ii", "(1+2j"}) {
    check_mentions(refusal<UsageError>([&] { return parse_setting("z=" + text); }), "is not a number");
  }
}

TEST_CASE_FIXTURE(KernelInputs, "a real input refuses a complex value") {
  set("k=1+2i");
  check_mentions(refused(), "--set k: `1+2i` is complex");
}

TEST_CASE_FIXTURE(KernelInputs, "a complex input is swept along the real axis") {
  sweep("z=0:1:3");
  assemble();
  CHECK(complexes(values("z")) == Complexes{0, 0.5, 1});
  check_mentions(refusal<UsageError>([] { return parse_sweep("z=0:1i:3"); }), "must be real");
}

TEST_CASE_FIXTURE(KernelInputs, "complex results are written in two columns that serve as input") {
  std::vector<NamedArray> results;
  results.push_back({"z", make_array(DType::c128, {1}, Complexes{{0.1 + 0.2, -1e300}})});
  results.push_back({"w", make_array<std::complex<float>>(DType::c64, {1, 2}, {{0.1F, 2}, {3, 4}})});
  in_from_results(results);
  CHECK(read_whole(options.files[0]) ==
        "z.re,z.im,w[0].re,w[0].im,w[1].re,w[1].im\n0.30000000000000004,-1e+300,0.1,2,3,4\n");
  assemble();
  CHECK(complexes(values("z")) == complexes(results[0].values));
  CHECK(complexes(values("w")) == complexes(results[1].values));
}

TEST_CASE_FIXTURE(KernelInputs, "a column may hold whole complex numbers, or fill one part of an array") {
  in("in.csv", "w.im,z,w[1].re,w[0].re\n5,1-2i,7,6\n");
  assemble();
  CHECK(complexes(values("z")) == Complexes{{1, -2}});
  CHECK(complexes(values("w")) == Complexes{{6, 5}, {7, 5}});
}

TEST_CASE("columns that do not fit a kernel's inputs are refused") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"z.re\n1\n", "lacks `z.im`"},
      {"z,z.im\n", "column 2: `z.im` repeats what column 1 gives"},
      {"k.re\n", "`k` is not complex"},
      {"z.re,z.im\n1,2i\n", "line 2, column 2: for `z`, `2i` is complex"},
      {"k,radii\n1,2\n", "column 2: `radii` is an array that all samples share"},
      {"table[0,1]\n", "--set table=@FILE"},
      {"table\n1\n", "--set table=@FILE"}};
  for (const auto& [file, message] : cases) {
    KernelInputs inputs;
    inputs.in("in.csv", file);
    check_mentions(inputs.refused(), message);
  }
}

TEST_CASE("tables as people save them give the same array") {
  const Names files = {"E,f1,f2\n10,-9999,0.25\n20,1,2\n",
                       "10,-9999,0.25,\n20,1,2,\n",
                       "E(eV)\tf1\tf2\r\n10.0000\t-9999.\t0.250000E+00\t\r\n20\t1\t2\r\n",
                       "Energy (eV)\tf1\tf2\n10\t-9999\t0.25\n20\t1\t2\n",
                       "  Energy (eV)   f1   f2\n  10  -9999.  0.25  \n  20 \t 1     2\n",
                       "E(eV) f1 f2\n10\t-9999\t0.25\n20\t1\t2\n",
                       "My table\n\nE,f1,f2\n10,-9999,0.25\n20,1,2\n",
                       "Silicon\n10,-9999,0.25\n20,1,2\n",
                       "10,0;\u22129999;0,25\n20;1;2\n",
                       ",E,f1,f2\n0,10,-9999,0.25\n1,20,1,2\n",
                       ",0,1,2\n0,10,-9999,0.25\n1,20,1,2\n",
                       "\tE\tf1\tf2\na\t10\t-9999\t0.25\nb\t20\t1\t2\n",
                       "\"\",\"E\",\"f1\",\"f2\"\n\"1\",10,-9999,0.25\n\"2\",20,1,2\n",
                       "\"E\" \"f1\" \"f2\"\n\"1\" 10 -9999 0.25\n\"2\" 20 1 2\n",
                       "E,f1,f2\neV,-,-\n===,===,===\n10,-9999,0.25\n20,1,2\n",
                       "\"E\n(eV)\",f1,f2\n10,-9999,0.25\n20,1,2\n",
                       "E, eV;f1;f2\n10;-9999;0,25\n20;1;2\n",
                       "TABLE NO.  1\n E f1 f2\n 10 -9999 0.25\n 20 1 2\n",
                       "My long title\nE f1 f2\n10 -9999 0,25\n20 1 2\n",
                       "% E f1 f2\n10 -9999 0.25\n20 1 2\n",
                       ",Unnamed: 0,E,f1,f2\n0,0,10,-9999,0.25\n1,1,20,1,2\n",
                       "Date,2026\n10,-9999,0.25\n20,1,2\n",
                       "# E f1 f2\n1.0e+01 -9.999e+03 2.5e-01\n20 1 2\n"};
  for (const std::string& file : files) {
    CAPTURE(file);
    KernelInputs inputs;
    const Array& table = inputs.table_from("table", file);
    CHECK(table.shape() == Shape{2, 3});
    CHECK(reals(table) == Reals{10, -9999, 0.25, 20, 1, 2});
  }
  for (const char* file : {"1 2 3\n4 5\n", "1\t2\t3\n4\t\t6\n", "1 2 3\n4,5,6\n"}) {
    check_mentions(refusal([&] { return KernelInputs().table_from("table", file).size(); }), "line 2");
  }
}

TEST_CASE("a table has the rank of its array") {
  CHECK(KernelInputs().table_from("radii", "1\n2\n").shape() == Shape{2});
  CHECK(KernelInputs().table_from("radii", "1,2\n").shape() == Shape{2});
  CHECK(KernelInputs().table_from("radii", "sphere radius\n1\n").shape() == Shape{1});
  check_mentions(refusal([] { return KernelInputs().table_from("radii", "r\n10,20\n").size(); }), "line 2");
  CHECK(reals(KernelInputs().table_from("radii", "   r\n0  5\n1  6\n")) == Reals{5, 6});
  CHECK(KernelInputs().table_from("table", "1,2,3\n").shape() == Shape{1, 3});
  CHECK(KernelInputs().table_from("table", "E,f1,f2\n").shape() == Shape{0, 3});
  for (const char* file : {"1+2i\n3\n", "p.re,p.im\n1,2\n3,0\n"}) {
    KernelInputs inputs;
    const Array& poles = inputs.table_from("poles", file);
    CHECK(poles.shape() == Shape{2});
    CHECK(complexes(poles) == Complexes{{1, 2}, {3, 0}});
  }
}

TEST_CASE_FIXTURE(KernelInputs, "an array is shared by every point of a sweep, and cannot be swept") {
  set("table=[[1,2,3],[4,5,6]]");
  sweep("k=0:1:5");
  assemble();
  CHECK(ensemble.samples == 5);
  CHECK(values("table").shape() == Shape{2, 3});
  sweep("radii=0:1:5");
  check_mentions(refused(), "`radii` is an array that all samples share");
}

TEST_CASE_FIXTURE(KernelInputs, "only inputs that a user can give are listed") {
  set("dt_max=1");
  check_mentions(refused(), "its inputs are k, z, w, radii, table, poles, max_steps");
}

}  // namespace
}  // namespace kernelc::study
