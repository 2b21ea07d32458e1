#pragma once

#include <kernelc/commands.h>

#include <deque>

#include "api/boundary.hpp"
#include "study/outcome.hpp"

namespace kernelc::c_api {

/// What a `kernelc_outcome` really is.
class OwningOutcome : public kernelc_outcome {
 public:
  explicit OwningOutcome(study::Outcome outcome);
  OwningOutcome(const OwningOutcome&) = delete;
  OwningOutcome& operator=(const OwningOutcome&) = delete;

  /// Threads take turns.
  auto use(const auto& work) {
    const std::scoped_lock turn(mutex_);
    return work(outcome_);
  }

 private:
  void add_result(const study::Column& column, const std::byte* data);

  study::Outcome outcome_;
  std::recursive_mutex mutex_;
  kernelc_report report_{};
  std::vector<kernelc_result> results_;
  std::deque<std::string> time_names_;
  std::vector<const char*> times_of_;
  std::vector<const char*> length_of_;
};

}  // namespace kernelc::c_api
