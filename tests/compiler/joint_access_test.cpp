// Neighbouring elements that host code loads or stores together. Each must still reach its own lane.

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "compiler/pipeline.hpp"
#include "compiler/print/host_printer.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* rows_kernel = R"(kernel rows {
  param two[2]; param three[3]; param four[2, 2]; param five[5]; param k[3]: int
  output swapped = [two[1], two[0]]
  output turned = [three[1], three[2], three[0]]
  output mixed = [four[1, 1], four[0, 0], five[4], four[1, 0] + four[0, 1]]
  output longer = [five[i % 5] + i for i in 0..7]
  output counted = k + [1, 2, 3]
  output z = two[0] + 1i * three[2]
})";

std::size_t times_printed(const std::string& source, std::string_view words) {
  SampleProgram program = lower(source);
  program.function = optimise_for_cpu(program.function, Isa::avx2);
  const std::string text = print::for_host(program, print::StepForm::inlined).source;
  std::size_t count = 0;
  for (std::size_t at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

std::string spline_kernel(int order) {
  return "kernel k { array box[a, b, c]; param p[3]; output value = spline(box, p, " + std::to_string(order) +
         ") }";
}

std::vector<double> counting_from(double first, std::int64_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace

TEST_CASE("inputs and results of two to four elements move as whole rows") {
  CHECK(times_printed(rows_kernel, "read_whole_input<") >= 4);
  CHECK(times_printed(rows_kernel, "read_whole_input<vf64, f64, 5>") == 0);
  // Four params and five outputs.
  CHECK(times_printed(rows_kernel, "write_whole_result<") == 9);
  // A longer one goes in fours and twos: `five` in one part, and `longer` in two.
  CHECK(times_printed(rows_kernel, "write_part_of_result<") == 3);
}

TEST_CASE("each element of a row reaches its own sample, in whole vectors and in the last") {
  constexpr std::int64_t samples = 71;
  for (const Isa isa : isas_here()) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      const Model model = compile(rows_kernel, {.precision = precision, .isa = isa});
      for (const bool shares_three : {false, true}) {
        Request request;
        request.array("two", {samples, 2}, counting_from(1000, 2 * samples))
            .array("three", shares_three ? Shape{3} : Shape{samples, 3},
                   counting_from(2000, shares_three ? 3 : 3 * samples))
            .array("four", {samples, 2, 2}, counting_from(3000, 4 * samples))
            .array("five", {samples, 5}, counting_from(4000, 5 * samples))
            .array("k", {samples, 3}, counting_from(0, 3 * samples));
        const RunResult run = model.run(request);
        for (std::int64_t i = 0; i < samples; ++i) {
          const auto row = static_cast<double>(i);
          const double three = shares_three ? 2000 : 2000 + 3 * row;
          const auto require_row = [&](const char* name, const std::vector<double>& expected) {
            for (std::size_t j = 0; j < expected.size(); ++j)
              REQUIRE(at(run, name, i * expected.size() + j) == expected[j]);
          };
          require_row("swapped", {1001 + 2 * row, 1000 + 2 * row});
          require_row("turned", {three + 1, three + 2, three});
          require_row("mixed", {3003 + 4 * row, 3000 + 4 * row, 4004 + 5 * row, 6003 + 8 * row});
          const double five = 4000 + 5 * row;
          require_row("longer", {five, five + 2, five + 4, five + 6, five + 8, five + 5, five + 7});
          require_row("counted", {3 * row + 1, 3 * row + 3, 3 * row + 5});
          REQUIRE(complex_at(run, "z", i) == std::complex(1000 + 2 * row, three + 2));
        }
      }
    }
  }
}

TEST_CASE("a spline's taps are gathered in fours and twos, and prefetched where they are many") {
  CHECK(times_printed(spline_kernel(3), "gather_row<vf64, 4>") == 16);
  CHECK(times_printed(spline_kernel(2), "gather_row<vf64, 2>") == 9);
  CHECK(times_printed(spline_kernel(3), "prefetch_stencil<f64, 4>") == 1);
  CHECK(times_printed("kernel k { array line[n]; param x; output y = spline(line, [x], 3) }",
                      "prefetch_stencil") == 0);
}

TEST_CASE("rows of a box too large for the cache give the interpreter's bits, at near and at far places") {
  constexpr std::int64_t side = 64;
  constexpr std::int64_t samples = 150;
  std::vector<double> box = counting_from(0, side * side * side);
  for (double& value : box) value = std::sin(value);
  std::vector<double> places = counting_from(0, 3 * samples);
  for (double& value : places) value = value < 200 ? value / 1000 : 100 * std::cos(value);
  Request request;
  request.array("box", {side, side, side}, box).array("p", {samples, 3}, places);
  for (const Isa isa : isas_here()) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      const CompileOptions options{.precision = precision, .isa = isa};
      SampleProgram program = lower(spline_kernel(3), options);
      program.function = optimise_for_cpu(program.function, isa);
      CHECK(difference(compile(spline_kernel(3), options).run(request), interpret(program, request, isa)) ==
            "");
    }
  }
}

}  // namespace kernelc::testing
