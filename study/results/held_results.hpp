#pragma once

#include "runtime/view.hpp"
#include "study/batch.hpp"

namespace kernelc::study {

/// All the rows of every column, where they can be looked at after the run.
class HeldResults {
 public:
  virtual ~HeldResults() = default;

  /// One for each column: dense, with the sample axis first.
  [[nodiscard]] virtual std::vector<View> views() const = 0;
  [[nodiscard]] virtual bool is_read_only() const { return false; }

  void for_each_batch(std::span<const Column> columns, const TakeBatch& take) const;

 private:
  /// Called between batches.
  virtual void release_memory() const {}
};

class ResultsInMemory final : public HeldResults {
 public:
  /// Throws `NotEnoughMemory`, which names `purpose`.
  ResultsInMemory(std::span<const Column> columns, std::int64_t samples, std::string_view purpose);

  [[nodiscard]] static double bytes_for(std::span<const Column> columns, std::int64_t samples);

  void take(const Batch& batch);
  [[nodiscard]] std::vector<View> views() const override { return {arrays_.begin(), arrays_.end()}; }

 private:
  std::vector<Column> columns_;
  std::vector<Array> arrays_;
};

/// In the caller's memory.
class BorrowedResults final : public HeldResults {
 public:
  explicit BorrowedResults(std::vector<View> views) : views_(std::move(views)) {}

  [[nodiscard]] std::vector<View> views() const override { return views_; }

 private:
  std::vector<View> views_;
};

}  // namespace kernelc::study
