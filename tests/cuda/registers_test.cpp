#include "compiler/compilation.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

/// Each phase has more live values than a thread has registers, of both reals and ints, and calls `mixed`. No
/// operation in it rounds differently on a GPU.
constexpr const char* crowded_kernel = R"(
  fn turned(x) { return [x[(i + 1) % 30] for i in 0..30] }
  fn mixed(x) {
    let near = x * 0.5 + turned(x) * 0.25
    return (near * near + turned(near)) * 0.25 - near * 0.125
  }
  kernel k {
    param u = uniform(0, 1)
    param turns: int = int(uniform(0, 20))
    let a = mixed([u / (i + 1) for i in 0..30])
    let b = mixed(a)
    let c = mixed(b)
    let d = mixed(c)
    var x = mixed(d) + a + b + c + d
    var n = [turns + i for i in 0..30]
    var turn: int = 0
    while turn < turns {
      let p = mixed(x)
      let q = mixed(p + a)
      var r = q + b
      if u < 0.5 { r = mixed(r) + p }
      for j in 0..turn { r = r * 0.5 + c }
      x = (x + p + q + r) * 0.25
      n = turned(n) * 3 + n + turn
      turn += 1
    }
    let e = mixed(x + d)
    let f = mixed(e)
    output reals = mixed(f) + a + b + c + e + f + x
    output ints = n
  })";

}  // namespace

TEST_CASE_FIXTURE(AnyGpu, "parked values and calls of repeated code keep the CPU's bits") {
  const std::string source = Compilation("k.dsl", crowded_kernel, {}).emit(Listing::cuda);
  for (const char* sign : {"= repeat0(", "near.load<f64>", "far.load<f64>", ".load<i64>"})
    CHECK_MESSAGE(source.find(sign) != std::string::npos, std::string(sign));

  const Model model = compile(crowded_kernel);
  const RunResult expected = model.run({.samples = 300, .device = Device::cpu});
  for (const Mode mode : {Mode::persistent, Mode::reordered}) {
    RunRequest request{.samples = 300, .device = Device::cuda};
    request.mode = mode;
    CHECK(difference(model.run(request), expected) == "");
  }
}

}  // namespace kernelc::testing
