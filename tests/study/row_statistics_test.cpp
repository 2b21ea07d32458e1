#include "study/statistics/row_statistics.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "study/report/json_report.hpp"
#include "study/report/text_report.hpp"
#include "support/free_memory.hpp"
#include "tests/study/made_up_run.hpp"

namespace kernelc::study {
namespace {

using namespace testing;

/// Row `r` has `k = r + 1`, and `x` is `k` times 0, 1, 2, 3, 4. Its last sample fails in row 1 and is NaN in
/// row 2.
MadeUpRun rows_of_five(std::int64_t rows) {
  MadeUpRun run(5 * rows);
  run.add("k", {}, [](std::int64_t i, std::int64_t) { return 1 + std::floor(static_cast<double>(i) / 5); });
  run.add("x", {}, [](std::int64_t i, std::int64_t) {
    const std::int64_t k = 1 + i / 5;
    return i == 14 ? NAN : static_cast<double>(k * (i % 5));
  });
  run.fail(9);
  return run;
}

std::string report_by_row(const MadeUpRun& run, std::int64_t repeat, std::int64_t batch_rows, bool is_text,
                          std::size_t naming_columns = 1) {
  const std::vector<ElementPlace> places =
      is_text ? places_in_text(run.columns) : places_in_json(run.columns);
  Summary summary(run.columns, run.samples, places);
  RowStatistics rows(run.columns, run.samples, repeat, places, {naming_columns, is_text});
  run.for_each_batch(batch_rows, [&](const Batch& batch) {
    summary.take(batch);
    rows.take(batch);
  });
  summary.finish();
  const Report report{.summary = summary, .rows = &rows};
  return is_text ? render_text(report) : render_json(report);
}

TEST_CASE("each row has its own statistics, wherever the batches are cut") {
  MadeUpRun run = rows_of_five(3);
  run.add("m", {2}, [](std::int64_t i, std::int64_t j) { return static_cast<double>(i + 100 * j); });
  const std::string text = report_by_row(run, 5, 15, false);
  for (const int batch_rows : {1, 2, 5, 7}) CHECK(report_by_row(run, 5, batch_rows, false) == text);

  const nlohmann::json json = nlohmann::json::parse(text);
  const nlohmann::json& x = json["row_stats"]["x"];
  CHECK(x["mean"].get<Reals>() == Reals{2, 3, 4.5});
  CHECK(x["max"].get<Reals>() == Reals{4, 6, 9});
  CHECK(x["sd"][0] == std::sqrt(2.5));
  CHECK(x["p05"][0].get<double>() == doctest::Approx(0.2));
  CHECK(x["missing"].get<Ints>() == Ints{0, 0, 1});
  CHECK(x.size() == json["stats"]["x"].size());
  CHECK(json["row_failed"].get<Ints>() == Ints{0, 1, 0});
  CHECK(json["row_stats"]["m"]["min"].dump() == "[[0.0,100.0],[5.0,105.0],[10.0,110.0]]");
}

TEST_CASE("the text report has a line for each of a few rows, under its name") {
  check_mentions(report_by_row(rows_of_five(3), 5, 4, true),
                 "  mean (sd) in each of 3 rows, of 5 samples:\n"
                 "  k  failed                      x\n"
                 "  1       0               2 (1.58)\n"
                 "  2       1               3 (2.58)\n"
                 "  3       0  4.5 (3.87), 1 missing\n");
  check_mentions(report_by_row(rows_of_five(3), 5, 4, true, 0), "\n  row  failed  ");
  const std::string many = report_by_row(rows_of_five(100), 5, 7, true);
  check_mentions(many, "1 missing\n  ...\n  98        0              196 (155)\n");
  CHECK(many == report_by_row(rows_of_five(100), 5, 500, true));
}

TEST_CASE("a label names its row in both reports") {
  MadeUpRun run(4);
  run.add_text("site", {U"N\u00eemes", U"N\u00eemes", U"a\nb", U"a\nb"});
  run.add("x", {}, [](std::int64_t i, std::int64_t) { return static_cast<double>(i); });
  check_mentions(report_by_row(run, 2, 3, true), "\n  N\u00eemes  0.5 (0.707)\n  a b    2.5 (0.707)\n");
  const nlohmann::json json = nlohmann::json::parse(report_by_row(run, 2, 3, false));
  CHECK(json["row_labels"]["site"].get<Names>() == Names{"N\u00eemes", "a\nb"});
  CHECK(!json["row_stats"].contains("site"));
}

TEST_CASE("only the rows that are described take memory, and too many are refused at once") {
  const std::vector<Column> columns = {{"x", DType::f64, {}}, {"status", DType::u8, {}}};
  constexpr std::int64_t rows = 1'000'000'000'000;
  const auto describe = [&](bool is_abbreviated) {
    return RowStatistics(columns, 1000 * rows, 1000, places_in_json(columns), {0, is_abbreviated});
  };
  CHECK(describe(true).rows_in_text() == Ints{0, 1, 2, rows - 3, rows - 2, rows - 1});
  check_mentions(refusal<NotEnoughMemory>([&] { return describe(false); }), "1,000,000,000,000 rows");
}

}  // namespace
}  // namespace kernelc::study
