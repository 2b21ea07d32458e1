#pragma once

namespace kernelc::cli {

// A folder of results is finished once it has the first of these and not the second.
inline constexpr const char* finished_record = "run.json";
inline constexpr const char* unfinished_record = "unfinished.json";

}  // namespace kernelc::cli
