#include "tools/tool_options.hpp"

#include <fmt/format.h>

#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::tools {

using study::cite;

study::Study read_options(const Call& call, const std::vector<std::string>& in_common,
                          const OwnOptions& own) {
  study::Study common;
  for (const study::GivenOption& option : call.options) {
    if (const auto found = own.find(option.key); found != own.end()) {
      found->second(option.text);
    } else if (std::ranges::count(in_common, option.key) > 0) {
      apply_option(option, common);
    } else {
      std::vector<std::string> keys = in_common;
      for (const auto& [key, apply] : own) keys.push_back(key);
      throw study::UsageError(
          fmt::format("there is no option {} here; {}", cite(option.key), suggestion(option.key, keys)));
    }
  }
  return common;
}

int parse_architecture(std::string_view option, std::string_view name) {
  constexpr std::string_view prefix = "sm_";
  const std::optional<std::int64_t> number =
      name.starts_with(prefix) ? study::parse_integer(name.substr(prefix.size())) : std::nullopt;
  if (number && *number >= 10 && *number < 1000) return static_cast<int>(*number);
  throw study::UsageError(fmt::format("{}: expected a name such as sm_90, but got {}", option, cite(name)));
}

}  // namespace kernelc::tools
