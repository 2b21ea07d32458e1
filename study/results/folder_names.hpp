#pragma once

#include <string>

namespace kernelc::study {

// A folder of results is finished once it has the first of these and not the second.
inline constexpr const char* finished_record = "run.json";
inline constexpr const char* unfinished_record = "unfinished.json";
// This name is fixed, so that a killed run leaves nothing that the next would not replace.
inline constexpr const char* next_record = "unfinished.json.new";

/// A label such as `Rate (1/s)` is written as `Rate (1%2Fs).npy`.
inline std::string whole_array(const std::string& result) {
  std::string name;
  for (const char c : result) name += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return name + ".npy";
}
inline std::string partial_array(const std::string& result) { return whole_array(result) + ".partial"; }

}  // namespace kernelc::study
