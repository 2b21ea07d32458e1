#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <sstream>

#include "runtime/replay/replay.hpp"
#include "tests/support/eventful_model.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

class Trace {
 public:
  using Row = std::vector<std::string>;

  Trace(const Model& model, const RunRequest& request) {
    std::string text;
    trace(model, request, [&](std::string_view lines) { text += lines; });
    header = text.substr(0, text.find('\n'));
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
      Row& row = rows.emplace_back(1);
      bool is_quoted = false;
      for (const char byte : line) {
        is_quoted ^= byte == '"';
        if (byte == ',' && !is_quoted) {
          row.emplace_back();
        } else if (byte != '"') {
          row.back() += byte;
        }
      }
      REQUIRE(row.size() == rows[0].size());
    }
    headings_ = rows[0];
    rows.erase(rows.begin());
  }

  [[nodiscard]] const std::string& text(const Row& row, const std::string& heading) const {
    return row.at(std::ranges::find(headings_, heading) - headings_.begin());
  }
  [[nodiscard]] double number(const Row& row, const std::string& heading) const {
    return std::strtod(text(row, heading).c_str(), nullptr);
  }
  [[nodiscard]] std::vector<Row> with_outcome(const std::string& outcome) const {
    std::vector<Row> found;
    std::ranges::copy_if(rows, std::back_inserter(found),
                         [&](const Row& row) { return text(row, "outcome") == outcome; });
    return found;
  }

  /// Its counts are the run's, and so is its last row, to the bit.
  void check_against(const RunResult& run, Precision precision = Precision::f64) const {
    CHECK(std::ssize(with_outcome("accepted")) == at(run, "accepted"));
    CHECK(std::ssize(with_outcome("rejected")) == at(run, "rejected"));
    std::map<std::string, std::size_t> next_element;
    for (std::size_t i = 0; i < headings_.size(); i += i == 0 ? 5 : 1) {
      const std::string name = headings_[i].substr(0, headings_[i].find('['));
      const char* cell = rows.back()[i].c_str();
      INFO(headings_[i]);
      const double traced =
          precision == Precision::f32 ? std::strtof(cell, nullptr) : std::strtod(cell, nullptr);
      const double result = at(run, name, next_element[name]++);
      CHECK_MESSAGE((traced == result || (std::isnan(traced) && std::isnan(result))), traced, " against ",
                    result);
    }
  }

  std::string header;
  std::vector<Row> rows;

 private:
  Row headings_;
};

TEST_CASE("a trace has a row for each attempt and event") {
  const Model model = compile(R"(model ball {
    state y = 1; var bounces: int = 0; state v = 0
    y' = v
    v' = if t < 3.5 then -2 else 0
    when y < 0 { v = -v; bounces += 1 }
    at 2 { bounces += 10 }
    solve { t1 = 4 }
  })");
  const Trace adaptive(model, {});
  CHECK(adaptive.header == "t,step,error,outcome,method,y,bounces,v");
  adaptive.check_against(model.run({}));
  const std::vector<Trace::Row> bounces = adaptive.with_outcome("when (line 5)");
  REQUIRE(bounces.size() == 2);
  CHECK(adaptive.number(bounces[0], "t") == doctest::Approx(1));
  CHECK(adaptive.number(bounces[0], "v") == doctest::Approx(2));
  CHECK(adaptive.number(bounces[1], "t") == doctest::Approx(3));
  CHECK(adaptive.text(bounces[1], "bounces") == "12");
  CHECK(adaptive.number(adaptive.with_outcome("at (line 6)").at(0), "t") == 2);
  CHECK(adaptive.number(adaptive.with_outcome("switch (line 4)").at(0), "t") == 3.5);
  for (const Trace::Row& row : adaptive.with_outcome("accepted")) {
    const double t = adaptive.number(row, "t");
    if (t <= 1) CHECK(adaptive.number(row, "y") == doctest::Approx(1 - t * t));
    CHECK(adaptive.number(row, "error") <= 1);
    CHECK(adaptive.text(row, "method") == "dopri5");
  }

  Request request;
  request.shared("dt", 0.25).shared("t1", 0.5);
  const Trace fixed(model, request);
  fixed.check_against(model.run(request));
  CHECK(Trace::Row(fixed.rows.at(1).begin(), fixed.rows[1].begin() + 4) ==
        Trace::Row{"0.5", "0.25", "", "accepted"});
}

TEST_CASE("a trace takes the run's path, to the bit") {
  struct Setting {
    std::string method;
    CompileOptions options;
  };
  std::vector<Setting> settings = {{"auto", {}}, {"rodas4", {.isa = isas_here().back()}}};
  if (is_long_check())
    settings.insert(settings.end(), {{"dop853", {}}, {"auto", {.precision = Precision::f32}}});
  for (const auto& [method, options] : settings) {
    const std::string source =
        std::regex_replace(eventful_model, std::regex("rtol"), "method = " + method + "; rtol");
    const Model model = compile(source, options);
    for (const std::int64_t sample : {0, 1, 2}) {
      const RunRequest request{.first = sample};
      Trace(model, request).check_against(model.run(request), options.precision);
    }
  }
}

TEST_CASE("the examples' traces take their runs' paths" * doctest::skip(!is_long_check())) {
  for (const Example& example : examples_in(KERNELC_SOURCE_DIR "/examples")) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      INFO(example.name);
      const Model model = Model::load(example.file, {example.name, precision});
      if (model.description().is_kernel) continue;
      const ExampleRequest request(model.description(), 1);
      Trace(model, request).check_against(model.run(request), precision);
    }
  }
}

TEST_CASE("a sample that turns stiff shows both methods, and one that fails its last attempts") {
  const Model model = compile(R"(model relaxing {
    param pull = 0; param feed = 0
    state m[2, 1] = [[0], [1]]
    m' = [[-pull * (m[0, 0] - cos(t))], [feed * m[1, 0]^2]]
    solve { t1 = 2 }
  })",
                              {.precision = Precision::f32});
  Request request;
  request.shared("pull", 1e5);
  const Trace stiff(model, request);
  CHECK(stiff.header == R"(t,step,error,outcome,method,"m[0,0]","m[1,0]")");
  stiff.check_against(model.run(request), Precision::f32);
  CHECK(stiff.with_outcome("turned stiff").size() == 1);
  CHECK(stiff.text(stiff.with_outcome("discarded").at(0), "method") == "dopri5");
  CHECK(stiff.text(stiff.with_outcome("accepted").at(0), "method") == "rodas4");

  Request blowing_up;
  blowing_up.shared("feed", 1);
  const RunResult run = model.run(blowing_up);
  REQUIRE(status_of(run) == "step_too_small");
  const Trace failed(model, blowing_up);
  failed.check_against(run, Precision::f32);
  CHECK(failed.text(failed.rows.back(), "outcome") == "rejected");
}

TEST_CASE("a kernel's steps are the iterations of its loop") {
  const Model halving = compile(R"(kernel halving {
    param x0 = 6
    var iteration = x0; var z: complex = 0; var is_small = false
    while iteration > 1 { iteration /= 2; z += 1i; is_small = iteration < 2 }
    output y = iteration
  })");
  std::string text;
  trace(halving, {}, [&](std::string_view lines) { text += lines; });
  CHECK(text ==
        "solve.iteration,iteration,z.re,z.im,is_small\n1,3,0,1,false\n2,1.5,0,2,true\n3,0.75,0,3,true\n");
  CHECK_THROWS_WITH_AS(Trace(compile("kernel plain { output y = 1 }"), {}),
                       doctest::Contains("has no steps to trace"), Error);
}

}  // namespace
}  // namespace kernelc::testing
