#pragma once

#include <chrono>
#include <filesystem>

#include "study/files/checksum.hpp"
#include "study/files/placed_file.hpp"
#include "study/running/run_record.hpp"

namespace kernelc::study {

/// A .npy file for each result, which a run can go on with after it was ended at any moment.
///
/// Until all rows are there, the files end in `.partial`. The record is replaced whole, and counts only rows
/// that have reached the disk; whatever follows those is written again.
class ResultFolder {
 public:
  /// Makes and locks the folder. Throws `Error` if it holds a run, unless that is to be resumed.
  ResultFolder(std::filesystem::path path, bool resumes);
  ~ResultFolder();
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;

  /// The run that it holds, if any.
  [[nodiscard]] const std::optional<RunRecord>& record() const { return record_; }

  /// Starts the run, or checks that it is the one here and gives `take` the rows that are done. Says how many
  /// those are. The `times`, if any, become `t.npy` when the run has finished.
  std::int64_t open(const RunRecord& run, std::span<const Column> columns, const Array* times,
                    const TakeBatch& take);
  /// The bytes still to be written that the disk has no room for.
  [[nodiscard]] std::int64_t room_lacking() const;
  void take(const Batch& batch);
  void finish();

 private:
  struct File {
    Column column;
    std::string header;
    PlacedFile data;
    Checksum checksum;
  };
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::filesystem::path partial(const std::string& name) const;
  [[nodiscard]] std::filesystem::path whole(const std::string& name) const;
  void start(const RunRecord& run, std::span<const Column> columns);
  void open_file(const Column& column, bool is_empty);
  void read_back(std::span<const Column> columns, const TakeBatch& take);
  void save_progress();
  void write_record();
  void write_times();
  [[noreturn]] void refuse_to_resume(std::string_view cause) const;

  std::filesystem::path path_;
  bool was_made_;
  PlacedFile folder_;
  std::optional<RunRecord> record_;
  bool is_finished_ = false;
  std::vector<File> files_;
  const Array* times_ = nullptr;
  std::int64_t rows_ = 0;
  Effort effort_;
  Clock::time_point next_save_;
};

}  // namespace kernelc::study
