// Looks at results that the runtime has made alone. They are dense, on the host, and include `status`.
#pragma once

#include "study/outcome.hpp"

namespace kernelc::study {

/// `study` has the inputs of that run, and `figures` needs no arrays. The results must outlive the outcome.
[[nodiscard]] Outcome review(const Study& study, const Listener& listener, std::span<const NamedView> all,
                             const RunResult& figures);

/// The `stats` of the JSON report, which need no model.
[[nodiscard]] std::string statistics_as_json(std::span<const NamedView> results);

}  // namespace kernelc::study
