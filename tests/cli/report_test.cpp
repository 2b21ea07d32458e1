#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "cli/report/failure_notice.hpp"
#include "cli/report/json_report.hpp"
#include "cli/report/statistics.hpp"
#include "cli/report/summary.hpp"
#include "tests/cli/expectations.hpp"

namespace kernelc::cli {
namespace {

using namespace testing;
using Codes = std::vector<std::uint8_t>;

Statistics describe(const Reals& values) {
  const Shape shape = {std::ssize(values)};
  const Array status = make_array(DType::u8, shape, Codes(values.size()));
  return ColumnDescriber(status).describe(make_array(DType::f64, shape, values), 0);
}

Report report_of(const Codes& codes, const Shape& shape, const Reals& values) {
  Report report{.model = "demo", .cache = CacheUse::miss, .compile_seconds = 1.5};
  report.run.samples = std::ssize(codes);
  report.run.steps = 1200;
  report.run.threads = 2;
  report.run.seconds = 0.25;
  report.run.results.push_back({"x", make_array(DType::f64, shape, values)});
  report.run.results.push_back({"status", make_array(DType::u8, {report.run.samples}, codes)});
  for (const std::uint8_t code : codes) ++report.run.status_counts.at(code);
  return report;
}

TEST_CASE("the statistics of 0 to n - 1 have closed forms") {
  for (const int n : {2, 3, 21, 1000}) {
    Reals values(n);
    // The offset would ruin a sum of squares that was not taken about the mean.
    constexpr double offset = 1e9;
    std::iota(values.begin(), values.end(), offset);
    std::shuffle(values.begin(), values.end(), std::mt19937(n));
    const Statistics statistics = describe(values);
    CHECK(statistics.min == offset);
    CHECK(statistics.max == offset + n - 1);
    CHECK(statistics.mean == offset + 0.5 * (n - 1));
    CHECK(statistics.sd == doctest::Approx(std::sqrt(n * (n + 1) / 12.0)).epsilon(1e-14));
    CHECK(statistics.p05 == doctest::Approx(offset + 0.05 * (n - 1)).epsilon(1e-15));
    CHECK(statistics.p50 == offset + 0.5 * (n - 1));
    CHECK(statistics.p95 == doctest::Approx(offset + 0.95 * (n - 1)).epsilon(1e-15));
  }
}

TEST_CASE("a complex result is shown whole, and described by its modulus") {
  Report one = report_of({0}, {1}, {0});
  one.run.results.front().values = make_array(DType::c128, {1}, Complexes{{0.5, -2}});
  check_mentions(render_summary(one), "x  0.5-2i\n");

  Report two = report_of({0, 0}, {2}, {0, 0});
  two.run.results.front().values = make_array<std::complex<float>>(DType::c64, {2}, {{3, -4}, {0, 1}});
  check_mentions(render_summary(two), "abs(x)");
  CHECK(nlohmann::json::parse(render_json(two))["stats"]["x"]["mean"] == 3);
}

TEST_CASE("a kernel's report says nothing of solvers") {
  Report report = report_of({0, 2, 6}, {3}, {1, NAN, NAN});
  report.is_kernel = true;
  check_mentions(render_failure_notice(report), "--set max_steps=N, or look for a `while`");
  check_mentions(render_failure_notice(report), "an index out of range");
  check_mentions(render_summary(report), "\n1,200 steps in 250 ms");
  report.run.steps = 0;
  check_mentions(render_summary(report), "\nran in 250 ms");
}

TEST_CASE("statistics of awkward columns") {
  CHECK(describe(Reals(100001, 0.1)).sd == 0);
  CHECK(describe({1e308, 1e308, 1e308}).mean == 1e308);
  CHECK(describe({1, 2, INFINITY}).p50 == 2);
  CHECK(describe({7}).p95 == 7);
  CHECK(std::isnan(describe({7}).sd));
  CHECK(std::isnan(describe({}).mean));
  CHECK(std::isnan(describe({1, NAN, 3}).min));
}

TEST_CASE("the JSON report nests statistics by shape, and leaves failed samples out") {
  Report report = report_of({0, 4, 1}, {3, 2, 1}, {1, INFINITY, NAN, NAN, 3, 5});
  report.seed = UINT64_MAX;
  const nlohmann::json json = nlohmann::json::parse(render_json(report));
  CHECK(json["status"].dump() == R"({"non_finite":1,"ok":1,"stopped":1})");
  CHECK(json["stats"].size() == 1);
  CHECK(json["stats"]["x"]["mean"].dump() == "[[2.0],[null]]");
  CHECK(json["stats"]["x"]["min"].dump() == "[[1.0],[5.0]]");
  CHECK(json["seconds"].dump() == R"({"compile":1.5,"run":0.25})");
  CHECK(json["seed"].dump() == "18446744073709551615");
  for (const char* key : {"samples", "steps", "device", "mode", "rounds", "lane_use", "threads", "cache",
                          "model", "isa", "lanes", "precision", "first"}) {
    CHECK(json.contains(key));
  }
}

TEST_CASE("a run of no samples has a report") {
  const Report report = report_of({}, {0}, {});
  check_mentions(render_json(report), R"("status":{})");
  check_mentions(render_json(report), R"("x":{"mean":null,)");
  check_mentions(render_summary(report), "demo: 0 samples\n");
}

TEST_CASE("the summary of several samples is a table") {
  CHECK(render_summary(report_of({0, 0, 2, 0}, {4}, {10, 20, 99, 30})) ==
        "demo: 4 samples, 3 ok, 1 max_steps\n"
        "\n"
        "     mean  sd  min  p05  p50  p95  max\n"
        "  x    20  10   10   11   20   29   30\n"
        "  (over the 3 samples that did not fail)\n"
        "\n"
        "1,200 steps in 250 ms on 2 threads (sse2, persistent, f64); compiled in 1.5 s\n");
}

TEST_CASE("the summary shows one sample's values, and abbreviates long arrays") {
  Reals values(100);
  std::iota(values.begin(), values.end(), 0);
  check_mentions(render_summary(report_of({0}, {1, 2, 50}, values)),
                 "1 sample, ok\n\n  x  [[0, 1, 2, ..., 47, 48, 49], [50, 51, 52, ..., 97, 98, 99]]\n");
  const std::string table = render_summary(report_of({0, 0}, {2, 50}, values));
  check_mentions(table, "\n  ...\n  x[47]");
  CHECK(std::ranges::count(table, '\n') == 12);
}

TEST_CASE("the notice of failures gives indices that --first replays") {
  Report report = report_of({0, 2, 2, 6, 2, 2, 2, 2, 1}, {9}, Reals(9));
  report.first = 100;
  const std::string notice = render_failure_notice(report);
  check_mentions(notice, "7 of 9 samples failed");
  check_mentions(notice, "6 max_steps: samples 101, 102, 104, 105, 106, ...\n    hint: raise");
  check_mentions(notice, "1 invalid: sample 103\n");
}

TEST_CASE("the notice names the stiff method only where samples look stiff") {
  Report report = report_of({2, 2, 2, 5}, {4}, Reals(4));
  CHECK(render_failure_notice(report).find("stiff") == std::string::npos);
  check_mentions(render_failure_notice(report), "1 too_many_events: sample 3\n    hint: events pile up");
  report.run.stiff_samples = 2;
  check_mentions(render_failure_notice(report), "the model looks stiff in 2 of them");
  report.run.stiff_samples = 3;
  check_mentions(render_failure_notice(report), "the model looks stiff, ");
  check_mentions(render_failure_notice(report), "`method = rodas4`");
}

TEST_CASE("a result of no elements has a report") {
  const Report report = report_of({0, 1}, {2, 0}, {});
  check_mentions(render_json(report), R"("x":{"mean":[],)");
  check_mentions(render_summary(report), "demo: 2 samples, 1 ok, 1 stopped\n");
  check_mentions(render_summary(report_of({1}, {1, 0}, {})), "x  []\n");
}

}  // namespace
}  // namespace kernelc::cli
