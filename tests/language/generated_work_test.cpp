// What the compiler promises not to do for each sample, read off the optimised program.

#include <doctest/doctest.h>

#include "compiler/ir/phases.hpp"
#include "compiler/ir/uniformity.hpp"
#include "compiler/pipeline.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

using ir::Op;
using ir::Value;

ir::Function optimised(const std::string& source) {
  return optimise_for_cpu(lower(source).function, Isa::avx2);
}

int count_in_samples(const ir::Function& function, const std::function<bool(Value)>& counts) {
  const ir::Phases phases(function);
  int count = 0;
  for (const ir::Region* region : {&phases.start, &function.control(phases.steps).body, &phases.finish})
    function.walk(*region, [&](Value value) { count += int{counts(value)}; });
  return count;
}

bool can_fail(const std::string& statements) {
  const SampleProgram program = lower("kernel k { array x[n]; array m[n, 3]; param k: int; var s = 0; " +
                                      statements + "; output o = s }");
  return count_in_samples(program.function, [&](Value value) {
           const ir::Node& node = program.function[value];
           return node.op == Op::output && program.description.results[node.immediate].name == "status" &&
                  !program.function.constant(node[1]);
         }) > 0;
}

}  // namespace

TEST_CASE("a check is dropped where the index is sure to fit, and only there") {
  CHECK_FALSE(can_fail("for i in 0..n { s += x[i] * sum(m[i]) }"));
  CHECK_FALSE(can_fail("for i in 1..len(x) - 1 { s += x[i - 1] + x[i + 1] }"));
  CHECK_FALSE(can_fail("for i in 0..n { for j in 0..i { s += x[j] } }"));
  CHECK_FALSE(can_fail("for i in 0..min(k, n) { s += x[i] }"));
  CHECK(can_fail("for i in 0..=n { s += x[i] }"));
  CHECK(can_fail("for i in 0..n { s += x[i - 1] }"));
  CHECK(can_fail("for i in 0..max(k, n) { s += x[i] }"));
  CHECK(can_fail("s = x[0]"));
}

TEST_CASE("an index that all lanes share is not a gather, even where they leave the loop apart") {
  const ir::Function function = optimised(
      "kernel k { array x[n]; param limit; var s = 0; for i in 0..n { if x[i] > limit { break }; s += x[i] "
      "}; output o = s }");
  const ir::ValueMap<bool> varying = find_varying(function, ir::Dataflow(function));
  CHECK(count_in_samples(function, [&](Value value) { return function[value].op == Op::element; }) > 0);
  CHECK(count_in_samples(function, [&](Value value) {
          return function[value].op == Op::element && varying[function[value][0]];
        }) == 0);
}

TEST_CASE("no sample does work on arrays alone, in a branch or in a step") {
  const ir::Function function = optimised(R"(
    model m { array x[n]; state y = 1; y' = if y > 0.5 then -y * mean(exp(x)) else 0; solve { t1 = 1 } })");
  CHECK(count_in_samples(function, [&](Value value) { return function[value].op == Op::element; }) == 0);
}

TEST_CASE("work on a shared param is done by the task, and on one for each sample by the sample") {
  const std::string source = R"(
    kernel k { param a; param x = uniform(0, 1); var s = a; for i in 0..100000 { s = s / 2 + a }; output o = if x < 2 then s else 0 })";
  SampleProgram program = lower(source);
  program.function = optimise_for_cpu(program.function, best_isa());
  const ir::Phases phases(program.function);
  REQUIRE(phases.tasks.size() == 1);
  int loops_in_task = 0;
  program.function.walk(phases.tasks[0].region,
                        [&](Value value) { loops_in_task += int{program.function[value].op == Op::loop}; });
  CHECK(loops_in_task == 1);
  for (const Value value : phases.start.nodes) CHECK(program.function[value].op != Op::loop);

  const Model model = compile(source);
  CHECK(at(model.run(Request().shared("a", 3).count(20)), "o", 19) == 6);
  CHECK(at(model.run(Request().each("a", {3, 4})), "o", 1) == 8);
}

}  // namespace kernelc::testing
