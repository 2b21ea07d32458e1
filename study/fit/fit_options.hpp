#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "module/fit.hpp"

namespace kernelc::study {

/// What the user said of a fit. The functions that read an option's text throw `UsageError`.
struct FitOptions {
  struct Fitted {
    std::string name;
    double lower = -HUGE_VAL;
    double upper = HUGE_VAL;
    bool has_bounds = false;  ///< even if both are left out
  };

  void add_fitted(std::string_view list);
  void add_match(std::string_view text);
  /// Nothing if no fit is asked for. Throws `UsageError` if the options do not make a whole one.
  [[nodiscard]] std::optional<FitPlan> plan() const;

  std::vector<Fitted> fitted;
  std::vector<FitPlan::Match> matches;
  std::vector<std::string> shared;
  std::vector<std::string> deviations;  ///< one for all the matches, or one for each
  std::optional<std::int64_t> starts;
};

}  // namespace kernelc::study
