#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "study/report/failure_notice.hpp"
#include "study/report/json_report.hpp"
#include "study/report/text_report.hpp"
#include "tests/study/expectations.hpp"

namespace kernelc::study {
namespace {

using namespace testing;
using Codes = std::vector<std::uint8_t>;

/// Lasts until the next call.
Summary& summary_of(const Codes& codes, const Array& values) {
  static std::optional<Summary> summary;
  const Array status = make_array(DType::u8, {std::ssize(codes)}, codes);
  const std::vector<Column> columns = {{"x", values.type(), without_sample_axis(values.shape())},
                                       {"status", DType::u8}};
  summary.emplace(columns, std::ssize(codes), places_in_json(columns));
  summary->take({0, std::ssize(codes), {&values, &status}, {.steps = 1200, .seconds = 0.25, .threads = 2}});
  summary->finish();
  return *summary;
}

Report report_of(const Summary& summary) {
  return {.model = "demo",
          .summary = summary,
          .cache = CacheUse::miss,
          .compile_seconds = 1.5,
          .replay = [](std::int64_t row) { return "row " + std::to_string(row); }};
}

Report report_of(const Codes& codes, const Shape& shape, const Reals& values) {
  return report_of(summary_of(codes, make_array(DType::f64, shape, values)));
}

TEST_CASE("a complex result is shown whole, and described by its modulus") {
  const Report one = report_of(summary_of({0}, make_array(DType::c128, {1}, Complexes{{0.5, -2}})));
  check_mentions(render_text(one), "x  0.5-2i\n");

  const Report two =
      report_of(summary_of({0, 0}, make_array<std::complex<float>>(DType::c64, {2}, {{3, -4}, {0, 1}})));
  check_mentions(render_text(two), "abs(x)");
  CHECK(nlohmann::json::parse(render_json(two))["stats"]["x"]["mean"] == 3);
}

TEST_CASE("a kernel's report says nothing of solvers") {
  Summary& summary = summary_of({0, 2, 6}, make_array(DType::f64, {3}, Reals{1, NAN, NAN}));
  Report report = report_of(summary);
  report.is_kernel = true;
  check_mentions(render_failure_notice(report), "--set max_steps=N, or look for a `while`");
  check_mentions(render_text(report), "\n1,200 steps in 250 ms");
  summary.effort.steps = 0;
  check_mentions(render_text(report), "\nran in 250 ms");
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
  check_mentions(render_text(report), "demo: 0 samples\n");
}

TEST_CASE("the summary of several samples is a table") {
  CHECK(render_text(report_of({0, 0, 2, 0}, {4}, {10, 20, 99, 30})) ==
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
  check_mentions(render_text(report_of({0}, {1, 2, 50}, values)),
                 "1 sample, ok\n\n  x  [[0, 1, 2, ..., 47, 48, 49], [50, 51, 52, ..., 97, 98, 99]]\n");
  const std::string table = render_text(report_of({0, 0}, {2, 50}, values));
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
  check_mentions(notice, "\n    replay: row 3");
}

TEST_CASE("the notice gives the reason for the first sample of each status, and JSON for each") {
  Report report = report_of({0, 4, 4, 6}, {4}, Reals(4));
  report.first = 100;
  report.explain = [](std::int64_t row) { return "cause " + std::to_string(row); };
  report.replay = {};
  CHECK(render_failure_notice(report) ==
        "3 of 4 samples failed\n"
        "  2 non_finite: samples 101, 102\n"
        "    reason for sample 101: cause 1\n"
        "  1 invalid: sample 103\n"
        "    reason: cause 3");
  CHECK(nlohmann::json::parse(render_json(report))["failures"][1].dump() ==
        R"({"reason":"cause 2","replay":null,"sample":102,"status":"non_finite"})");
}

TEST_CASE("one sample's NaN output is explained, but padding is not") {
  const auto text_of = [](const Shape& shape, double value, const std::string& reason) {
    Report report = report_of({0}, shape, {value});
    report.explain = [&](std::int64_t) { return reason; };
    return render_text(report);
  };
  const std::string reason = "`log(a)` is NaN, so `x` is not finite";
  check_mentions(text_of({1}, NAN, reason), "\n  reason: " + reason + '\n');
  for (const std::string& text :
       {text_of({1}, 2, reason), text_of({1, 1}, NAN, reason), text_of({1}, NAN, "the sample did not fail")})
    CHECK(text.find("reason") == std::string::npos);
}

TEST_CASE("what is missing is counted, apart from the samples that failed") {
  const Report report = report_of({0, 0, 2, 0}, {4, 2}, {10, 1, NAN, 1, NAN, NAN, 30, INFINITY});
  const nlohmann::json x = nlohmann::json::parse(render_json(report))["stats"]["x"];
  CHECK(x["missing"].dump() + x["infinite"].dump() + x["mean"].dump() == "[1,0][0,1][20.0,null]");
  check_mentions(render_text(report),
                 "max  missing\n  x[0]    20  14.1421   10   11   20   29   30        1\n");
}

TEST_CASE("the notice names the stiff method only where samples look stiff") {
  Summary& summary = summary_of({2, 2, 2, 5}, make_array(DType::f64, {4}, Reals(4)));
  const Report report = report_of(summary);
  CHECK(render_failure_notice(report).find("stiff") == std::string::npos);
  check_mentions(render_failure_notice(report), "1 too_many_events: sample 3\n    hint: events pile up");
  summary.effort.stiff_samples = 2;
  check_mentions(render_failure_notice(report), "the model looks stiff in 2 of them");
  summary.effort.stiff_samples = 3;
  check_mentions(render_failure_notice(report), "the model looks stiff, ");
  check_mentions(render_failure_notice(report), "`method = rodas4`");
}

TEST_CASE("a result of no elements has a report") {
  const Report report = report_of({0, 1}, {2, 0}, {});
  check_mentions(render_json(report), R"("x":{"mean":[],)");
  check_mentions(render_text(report), "demo: 2 samples, 1 ok, 1 stopped\n");
  check_mentions(render_text(report_of({1}, {1, 0}, {})), "x  []\n");
}

}  // namespace
}  // namespace kernelc::study
