#include <doctest/doctest.h>

#include <set>

#include "tests/compiler/program_generator.hpp"
#include "tests/compiler/random_runs.hpp"

namespace kernelc::testing {
namespace {

struct KernelInputs : Inputs {
  KernelInputs(std::uint64_t seed, Precision precision)
      : Inputs(seed, precision == Precision::f32 ? 3e38 : 1e308) {
    std::mt19937_64 random(~seed);
    const auto below = [&](Int count) { return static_cast<Int>(random() % count); };
    const auto eighths = [&] { return static_cast<double>(below(65) - 32) / 8; };
    while (max_steps.size() < samples)
      max_steps.push_back(below(5) == 0 ? static_cast<double>(1 + below(40)) : 1e6);
    const Int length = seed % 32 == 31 ? 0 : 1 + below(20);
    for (Int i = 0; i < length; ++i) {
      arrays.line.push_back(eighths());
      arrays.picks.push_back(static_cast<double>(below(40) == 0 ? length : below(length)));
    }
    arrays.rows = 1 + below(4);
    arrays.columns = 1 + below(6);
    while (std::ssize(arrays.grid) < arrays.rows * arrays.columns) arrays.grid.push_back(eighths());
    give_arrays(request.each("max_steps", max_steps));
  }

  void give_arrays(Request& to) const {
    to.each("line", arrays.line).each("picks", arrays.picks);
    to.array("grid", {arrays.rows, arrays.columns}, arrays.grid);
  }

  std::vector<double> max_steps;
  SharedArrays arrays;
};

struct Expected : RandomKernel::Outputs {
  Status with_no_budget;
};

Expected expected_of(const RandomKernel& kernel, const KernelInputs& inputs, std::size_t i) {
  const auto within = [&](Int turns) {
    return kernel.evaluate({inputs.a[i], inputs.b[i], static_cast<Int>(inputs.k[i]), turns}, inputs.arrays);
  };
  return {within(static_cast<Int>(inputs.max_steps[i])), within(std::numeric_limits<Int>::max()).status};
}

void require_outputs(std::string_view stage, const RunResult& run, const std::vector<Expected>& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    INFO(stage, ", sample ", i);
    // An inner loop is charged when it ends, so it may meet a bad index after the budget has run out.
    const auto status = static_cast<Status>(at(run, "status", i));
    REQUIRE(status == (status == Status::invalid ? expected[i].with_no_budget : expected[i].status));
    REQUIRE_MESSAGE(same(at(run, "early", i), expected[i].early), at(run, "early", i), " for ",
                    expected[i].early);
    REQUIRE_MESSAGE(same(at(run, "total", i), expected[i].total), at(run, "total", i), " for ",
                    expected[i].total);
    REQUIRE(at(run, "count", i) == static_cast<double>(expected[i].count));
  }
}

/// Shares each subset of one sample's inputs in turn, and leaves that sample's bits as they were.
void require_sharing_changes_nothing(const Model& model, const KernelInputs& inputs,
                                     const RunResult& unshared) {
  const std::array columns = {std::pair{"a", &inputs.a}, std::pair{"b", &inputs.b}, std::pair{"k", &inputs.k},
                              std::pair{"max_steps", &inputs.max_steps}};
  for (std::int64_t subset = 1; subset < 1 << columns.size(); ++subset) {
    const std::int64_t row = 7 * subset % std::ssize(inputs.a);
    Request request;
    inputs.give_arrays(request.count(samples));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto& [name, values] = columns.at(i);
      (subset >> i & 1) != 0 ? request.shared(name, values->at(row)) : request.each(name, *values);
    }
    request.mode = all_modes.at(subset % all_modes.size());
    REQUIRE_MESSAGE(difference(model.run(request), row, unshared, row, 1) == "", "sharing subset ", subset);
  }
}

}  // namespace

TEST_CASE("random kernels give what plain C++ does: as lowered, after each pass, and compiled in each mode") {
  std::set<Status> statuses;
  for (std::uint64_t seed = 0; seed < seeds(9); ++seed) {
    const RandomKernel random = generate_kernel(seed);
    const Isa isa = isas_here()[(seed + seed / 3) % isas_here().size()];
    INFO("seed ", seed, " on ", info(isa).name, "\n", random.source);
    KernelInputs inputs(seed, Precision::f64);
    std::vector<Expected> expected;
    for (std::size_t i = 0; i < samples; ++i) {
      expected.push_back(expected_of(random, inputs, i));
      statuses.insert(expected.back().status);
    }
    const SampleProgram lowered = lower(random.source);
    require_outputs("lowered", interpret(lowered, inputs.request, isa), expected);
    (void)optimise_for_cpu(lowered.function, isa, [&](std::string_view pass, const ir::Function& function) {
      require_outputs(pass, interpret({lowered.description, function}, inputs.request, isa), expected);
    });
    const Model model = compile(random.source, {.isa = isa});
    const RunResult first = model.run(inputs.request);
    for (const Mode mode : all_modes) {
      inputs.request.mode = mode;
      const RunResult run = model.run(inputs.request);
      require_outputs(name_of(mode), run, expected);
      REQUIRE_MESSAGE(difference(run, first) == "", name_of(mode));
    }
    require_sharing_changes_nothing(model, inputs, first);
  }
  CHECK(statuses == std::set{Status::ok, Status::max_steps, Status::invalid});
}

TEST_CASE("random kernels give the same bits compiled and interpreted in f32") {
  for (std::uint64_t seed = 2000; seed < 2000 + seeds(3); ++seed) {
    const std::string source = generate_kernel(seed).source;
    INFO("seed ", seed, "\n", source);
    const CompileOptions options{.precision = Precision::f32, .isa = isas_here()[seed % isas_here().size()]};
    KernelInputs inputs(seed, Precision::f32);
    inputs.request.mode = all_modes.at(seed % all_modes.size());
    CHECK(run_against_interpreter(source, options, inputs.request).samples == samples);
  }
}

}  // namespace kernelc::testing
