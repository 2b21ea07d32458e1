// Each test plants one fault in a sound function.

#include "compiler/ir/verifier.hpp"

#include <doctest/doctest.h>

#include "compiler/ir/builder.hpp"
#include "compiler/pipeline.hpp"

namespace kernelc::testing {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;

struct SoundFunction {
  SoundFunction() {
    ir::Builder build;
    const Value zero = build.integer(0);
    x = build.access(Op::input, Type::f64, 0, zero);
    const auto root = [&] { return Values{inner = build(Op::sqrt, x)}; };
    const Value chosen =
        build.branch(build(Op::less, x, build.like(x, 1)), root, [&] { return Values{x}; })[0];
    const auto doubling = [&](Value, const Values& carried) {
      return Values{build.boolean(false), sum = build(Op::add, carried[1], carried[1])};
    };
    const Value last = build.steps({build.boolean(true), chosen}, doubling)[1];
    output = build.access(Op::output, Type::none, 0, zero, last, build.boolean(true));
    function = build.finish();
  }

  void check_violation(std::string_view expected) const {
    const std::string found = ir::find_violation(function).value_or("none");
    CHECK_MESSAGE(found.find(expected) != std::string::npos, found);
  }

  Value x;
  Value inner;
  Value sum;
  Value output;
  ir::Function function;
};

}  // namespace

TEST_CASE_FIXTURE(SoundFunction, "the verifier finds each kind of fault") {
  REQUIRE(!ir::find_violation(function));
  SUBCASE("a use before the definition") {
    function.nodes[inner].slots[0] = sum;
    check_violation("before that is defined");
  }
  SUBCASE("a use outside the region") {
    function.nodes[output].slots[1] = inner;
    check_violation("outside its region");
  }
  SUBCASE("two definitions") {
    function.body.nodes.push_back(x);
    check_violation("defined twice");
  }
  SUBCASE("an operand of another type") {
    function.nodes[sum].slots[1] = function[x][0];
    check_violation("operands are wrong");
  }
  SUBCASE("a missing operand") {
    function.nodes[sum].slots[1] = Value::none;
    check_violation("operands are wrong");
  }
  SUBCASE("a missing yield") {
    function.controls[0].otherwise.yields.clear();
    check_violation("yields differ");
  }
  SUBCASE("a buffer that does not exist") {
    function.nodes[x].op = Op::load;
    check_violation("buffer does not exist");
  }
  SUBCASE("no steps") {
    function.body.nodes.resize(1);
    check_violation("0 `steps` loops");
  }
}

TEST_CASE_FIXTURE(SoundFunction, "the tests' pipeline stops at malformed IR, and names the pass") {
  function.nodes[output].slots[1] = inner;
  CHECK_THROWS_WITH((void)resolve_derivatives(function), doctest::Contains("malformed after `lower`"));
}

}  // namespace kernelc::testing
