// The commands other than `run`. They print nothing, and throw `UsageError` for a malformed option.
#pragma once

#include "study/options/options.hpp"

namespace kernelc::tools {

struct Call {
  std::filesystem::path file;
  std::vector<study::GivenOption> options;
  std::optional<std::filesystem::path> cache_folder;
  study::Listener listener;
};

// Each gives what the command prints on standard output.

[[nodiscard]] std::string check(const Call& call);
[[nodiscard]] std::string emit(const Call& call);
[[nodiscard]] std::string import_sbml(const Call& call);
[[nodiscard]] std::string build(const Call& call);
/// Gives the study of a call whose options are those of a run, with any model or table that came beside them.
using MakeStudy = std::function<study::Study(const Call&)>;
[[nodiscard]] std::string sensitivity(const Call& call, const MakeStudy& make_study);
[[nodiscard]] std::string vjp(const Call& call, const MakeStudy& make_study);
[[nodiscard]] std::string describe_machine(const Call& call);
[[nodiscard]] std::string describe_cache(const Call& call);
[[nodiscard]] std::string clear_cache(const Call& call);

}  // namespace kernelc::tools
