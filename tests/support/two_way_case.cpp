#include "tests/support/two_way_case.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

std::string source_of(const TwoWayCase& subject) {
  return fmt::format(R"({}
    model m {{
      param way = 1; param start = 0; param end = 1
      let clock = way * t
      {}
      solve {{ t0 = way * start; t1 = way * end; {}{} }}
    }})",
                     subject.items, subject.body,
                     subject.keys.starts_with("dt =") ? "" : "rtol = 1e-8; atol = 1e-10; ", subject.keys);
}

void give_inputs(const Scenario& scenario, const Description& description, Request& request) {
  for (const auto& [name, values] : scenario.inputs) {
    const InputInfo* info = description.find_input(name);
    REQUIRE(info != nullptr);
    request.array(name, info->shape.empty() ? Shape{} : Shape{std::ssize(values.elements)}, values.elements);
  }
}

// An output would be NaN for a sample that has failed.
std::vector<Expectation> in_terms_of_t(std::vector<Expectation> expected, double way) {
  for (Expectation& expectation : expected) {
    if (expectation.result == "ended")
      expectation = {"t", way * expectation.values.elements[0], expectation.within};
  }
  return expected;
}

/// `run` gives the results of a request.
template <class Run>
void check_scenarios(const TwoWayCase& subject, const Description& description, Run run) {
  for (std::size_t i = 0; i < subject.scenarios.size(); ++i) {
    INFO("scenario ", i);
    const Scenario& scenario = subject.scenarios[i];
    Request request;
    give_inputs(scenario, description, request);
    const RunResult results = run(request.each("way", {1, -1}));
    for (const int sample : {0, 1}) {
      INFO(std::string(sample == 0 ? "forwards" : "backwards"));
      const std::string status = status_of(results, sample);
      CHECK_MESSAGE(std::ranges::count(scenario.statuses, status) == 1, status);
      check_results(results, in_terms_of_t(scenario.expected, sample == 0 ? 1 : -1), sample);
    }
  }
}

}  // namespace

RunResult run_in_every_mode(const Model& model, RunRequest request, Device device) {
  request.device = device;
  request.mode = Mode::persistent;
  RunResult run = model.run(request);
  REQUIRE(run.device == device);
  double attempts = 0;
  for (std::int64_t sample = 0; sample < run.samples; ++sample)
    attempts += at(run, "accepted", sample) + at(run, "rejected", sample);
  CHECK(run.steps == attempts);
  for (const Mode mode : {Mode::graph, Mode::compacted, Mode::reordered}) {
    request.mode = mode;
    CHECK_MESSAGE(difference(model.run(request), run) == "", name_of(mode));
  }
  return run;
}

void check_results(const RunResult& run, const std::vector<Expectation>& expected, std::int64_t sample) {
  for (const Expectation& expectation : expected) {
    const std::vector<double>& values = expectation.values.elements;
    INFO(expectation.result);
    REQUIRE(run[expectation.result].size() == values.size() * run.samples);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double found = at(run, expectation.result, sample * values.size() + i);
      const double allowed = expectation.within.value_or(100 * (1e-10 + 1e-8 * std::abs(values[i])));
      const bool is_right =
          std::isnan(values[i]) ? std::isnan(found) : std::abs(found - values[i]) <= allowed;
      CHECK_MESSAGE(is_right, fmt::format("element {} is {}, not {}", i, found, values[i]));
    }
  }
}

void check_both_ways(const TwoWayCase& subject, Device device) {
  INFO(subject.name);
  const Model model = compile(source_of(subject));
  check_scenarios(subject, model.description(),
                  [&](const RunRequest& request) { return run_in_every_mode(model, request, device); });
}

void check_with_each_method(const TwoWayCase& subject) {
  check_both_ways(subject);
  interpret_both_ways(subject, {"dop853", "rodas4"});
}

void interpret_both_ways(const TwoWayCase& subject, const std::vector<std::string>& methods) {
  for (const std::string& method : methods) {
    INFO(subject.name, " with ", method);
    TwoWayCase with_method = subject;
    with_method.keys += (subject.keys.empty() ? "method = " : "; method = ") + method;
    const SampleProgram program = lower(source_of(with_method));
    check_scenarios(subject, program.description, [&](const RunRequest& request) {
      return interpret(program, request, CompileOptions{}.isa);
    });
  }
}

}  // namespace kernelc::testing
