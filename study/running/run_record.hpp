#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "study/running/batch_runner.hpp"

namespace kernelc::study {

/// All that decides a run's results, and nothing that does not: no time, thread count or mode.
using RunRecord = nlohmann::json;

[[nodiscard]] RunRecord record_run(const Model& model, const Ensemble& ensemble, const RunRequest& request,
                                   const BatchRunner& runner);

/// The first way in which the two runs would give other results, in words. Paths do not count.
[[nodiscard]] std::optional<std::string> difference(const RunRecord& before, const RunRecord& now);

/// Where the choice is still open, takes the record's: devices and instruction sets round differently.
void pin_hardware(const RunRecord& record, std::optional<Device>& device, std::optional<Isa>& isa);

/// Indented JSON, whatever bytes its paths hold.
[[nodiscard]] std::string to_text(const RunRecord& record);

}  // namespace kernelc::study
