#pragma once

#include "study/mpi/ranks.hpp"
#include "study/running/run_record.hpp"
#include "study/study.hpp"

namespace kernelc::study {

/// A study with its model loaded and its inputs read. It refers to none of the caller's arrays.
struct Job {
  /// `like` is a run whose hardware this one must use.
  Job(Study given, Listener hearer, const std::optional<RunRecord>& like = {}, const Ranks* ranks = nullptr);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  [[nodiscard]] RunRecord record(const BatchRunner& runner) const {
    return record_run(model, ensemble, request, runner);
  }

  /// Its first label, such as `ID 7`; empty if the rows have none.
  [[nodiscard]] std::string label_of(std::int64_t row) const;
  /// For a message: the index that its draws use, and then its label.
  [[nodiscard]] std::string cite_row(std::int64_t row) const;

  Listener listener;
  Study study;
  Model model;  ///< the variant that the study needs
  Ensemble ensemble;
  RunRequest request;  ///< without the inputs
};

}  // namespace kernelc::study
