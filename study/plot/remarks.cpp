#include "study/plot/remarks.hpp"

#include <fmt/format.h>

#include <cmath>

#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

class FullRecords final : public Remark {
 public:
  explicit FullRecords(std::vector<RecordEnd> records) : records_(std::move(records)) {}

  void take(const Batch& batch, std::int64_t row) override {
    const auto is_full = [&](const RecordEnd& record) {
      values_.clear();
      (record.count ? *record.count : record.last_place).read(batch, row, values_);
      if (record.count) return values_[0] >= static_cast<double>(record.places);
      return std::ranges::any_of(
          values_, [&](double value) { return record.is_boolean ? value != 0 : !std::isnan(value); });
    };
    full_ += static_cast<int>(std::ranges::any_of(records_, is_full));
  }

  [[nodiscard]] std::string text() const override {
    const bool is_unsure =
        std::ranges::any_of(records_, [](const RecordEnd& each) { return each.is_boolean && !each.count; });
    if (full_ == 0) return is_unsure ? "the record may be full" : "";
    const std::int64_t places = records_.front().places;
    return fmt::format(
        "{}{} filled {}", is_unsure ? "at least " : "", count_of(full_, "sample"),
        places == records_.back().places ? "the record's " + count_of(places, "place") : "a record");
  }

 private:
  std::vector<RecordEnd> records_;
  std::vector<double> values_;
  std::int64_t full_ = 0;
};

class OneEndTime final : public Remark {
 public:
  explicit OneEndTime(Series end_time) : end_time_(std::move(end_time)) {}

  void take(const Batch& batch, std::int64_t row) override {
    if (distinct_.size() > 1) return;
    end_time_.read(batch, row, distinct_);
    if (distinct_.size() > 1 && distinct_[0] == distinct_[1]) distinct_.pop_back();
  }

  [[nodiscard]] std::string text() const override {
    return distinct_.size() == 1 ? "end values only: a trajectory needs `times`" : "";
  }

 private:
  Series end_time_;
  std::vector<double> distinct_;  ///< the first two
};

}  // namespace

std::unique_ptr<Remark> full_records(std::vector<RecordEnd> records) {
  return std::make_unique<FullRecords>(std::move(records));
}

std::unique_ptr<Remark> one_end_time(Series end_time) {
  return std::make_unique<OneEndTime>(std::move(end_time));
}

}  // namespace kernelc::study
