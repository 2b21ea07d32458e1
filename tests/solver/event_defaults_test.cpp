// Failed samples, the order of times, and the clock's rounding. Each answer is a closed form.

#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/solver/solving.hpp"
#include "tests/support/default_cases.hpp"

namespace kernelc::testing {

TEST_CASE("events come out right under the default keys on each instruction set") {
  for (const Isa isa : isas_here()) {
    INFO(info(isa).name);
    for (const DefaultCase& subject : default_event_cases()) check_default(subject, Device::cpu, isa);
  }
}

TEST_CASE("any failure hides the outputs at the end, and a stop does not") {
  const double nan = not_a_number;
  const TwoWayCase subject = {
      .body = R"(
        param halt = 9; param which: int = 0; state y; var n: int = 7; y' = way
        when y > halt { stop }
        output first = 2 * y; output count = n; output picked = [1.5, 2][which])",
      .scenarios = {{{{"halt", 0.5}}, {{"first", 1}, {"count", 7}}, {"stopped"}},
                    {{{"which", 2}}, {{"first", nan}, {"count", 0}, {"y", 1}, {"n", 7}}, {"invalid"}},
                    {{{"max_steps", 1}}, {{"first", nan}, {"picked", nan}}, {"max_steps"}}}};
  interpret_both_ways(subject, {"dopri5"});
}

TEST_CASE("long lists of times are taken as a stable sort would put them") {
  const Model model = model_of(R"(
    array times[n]; state y; var fired = 0; var weighted = 0; y' = 1
    at times[j] for j in 0..n { fired += 1; weighted += fired * j }
    output saved = y at times)",
                               "t1 = 1");
  std::mt19937 random(1);
  for (const int runs : {1, 2, 5, 32, 33, 200}) {
    for (const int levels : {40, 1 << 20}) {
      INFO(runs, " runs of ", levels, " levels");
      std::vector<double> times(600);
      for (double& time : times) time = static_cast<double>(random() % levels) * 1.25 / levels;
      for (int run = 0; run < runs; ++run) {
        const auto part = std::span(times).subspan(600 * run / runs, 600 / runs);
        std::ranges::sort(part);
        if (run % 3 == 0) std::ranges::reverse(part);
      }
      std::vector<int> order(times.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](int j) { return std::pair(times[j], j); });
      for (int j = 0; j < 600; j += 17) times[j] = not_a_number;
      std::erase_if(order, [&](int j) { return !(times[j] <= 1); });
      double weighted = 0;
      for (std::size_t i = 0; i < order.size(); ++i) weighted += static_cast<double>(i + 1) * order[i];
      Numbers saved{};
      for (const double time : times) saved.elements.push_back(time <= 1 ? time : not_a_number);
      check_results(model.run(Request().array("times", {600}, times)),
                    {{"weighted", weighted, 0}, {"saved", saved}});
    }
  }
}

TEST_CASE("times out of order have their derivatives, and those after a stop are missing") {
  const TwoWayCase subject = {
      .body = R"(
        param lag = 0.25; state y; y' = way * -y
        at way * [0.5, lag] { y += 1 }
        when clock > 0.8 { stop }
        output by_lag = diff(y, lag) at way * [0.75, 0.9, 0.1, 0.4])",
      .scenarios = {{{}, {{"by_lag", {std::exp(-0.5), not_a_number, 0, std::exp(-0.15)}}}, {"stopped"}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a save keeps its own time beside an action, a root and the start") {
  const double after = std::nextafter(0.5, 1);
  const TwoWayCase subject = {
      .body = R"(
        param times[2]; state y; var n = 0; y' = way
        at way * 0.5 { n += 1 }
        when y > 0.75 { n += 1 }
        output seen = clock at way * times)",
      .scenarios = {
          {{{"times", {after, std::nextafter(0.75, 1)}}}, {{"seen", {after, std::nextafter(0.75, 1)}, 0}}},
          {{{"times", {0.5, after}}, {"start", 0.5}}, {{"seen", {0.5, after}, 0}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a span that rounding has changed fails, and one that it has not is solved") {
  const auto status = [](std::string_view keys, Precision precision, const RunRequest& request = {},
                         std::string_view more = "") {
    const SampleProgram program =
        lower(fmt::format("model m {{ param start = 1.7e9; param length = 10; param end = start + length\n"
                          "state y; y' = 1\n{}\nsolve {{ {} }} }}",
                          more, keys),
              {.precision = precision});
    return status_of(interpret(program, request, CompileOptions{}.isa));
  };
  using enum Precision;
  CHECK(status("t0 = start; t1 = end", f64) == "ok");
  CHECK(status("t0 = start; t1 = end", f32) == "invalid");
  CHECK(status("t0 = 1e18; t1 = 1e18 + 10", f64) == "invalid");
  CHECK(status("t0 = -start; t1 = -start - 100 * length", f32) == "invalid");
  CHECK(status("t0 = 1; t1 = 1 + length", f32, Request().shared("length", 1e-9)) == "invalid");
  CHECK(status("t1 = 1", f32, Request().shared("t0", 1.7e9).shared("t1", 1.7e9 + 10)) == "invalid");
  CHECK(status("t0 = start; t1 = end", f32, Request().shared("end", 1.7e9 + 1000)) == "invalid");
  CHECK(status("t0 = 2^30; t1 = 2^30 + 1024", f32, {}, "output o = y at 2^30 + 10") == "invalid");
  CHECK(status("t0 = start; t1 = start + 1024", f32, {}, "at start + 100 * j for j in 0..3 { y = 0 }") ==
        "invalid");

  CHECK(status("t0 = start; t1 = start + 1024", f32, {}, "at start + 512 * j for j in 0..1 { y = 0 }") ==
        "ok");
  CHECK(status("t0 = 2^30; t1 = 2^30 + 1024", f32) == "ok");
  CHECK(status("t0 = start; t1 = end", f32, Request().shared("length", 0)) == "ok");
  CHECK(status("t0 = start; t1 = end", f32, Request().shared("start", 2e9).shared("length", 1024)) == "ok");
  CHECK(status("t1 = 1", f32, Request().shared("t0", 2020).shared("t1", 2021), "output o = y at 2020.5") ==
        "ok");
  CHECK(status("t1 = 1", f32, Request().shared("t0", 24).shared("t1", 24)) == "ok");
}

}  // namespace kernelc::testing
