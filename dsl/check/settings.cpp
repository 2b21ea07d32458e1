#include "dsl/check/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/nearest_name.hpp"

namespace kernelc::dsl {

Settings gather(const std::vector<ast::Setting>& settings, const std::vector<std::string>& keys,
                Reporter& report) {
  Settings result;
  for (const ast::Setting& setting : settings) {
    if (setting.value == nullptr) report.fail_silently();
    if (std::ranges::find(keys, setting.key.text) == keys.end()) {
      if (setting.value == nullptr) continue;
      const std::optional<std::string> nearest = nearest_name(setting.key.text, keys);
      report.error(setting.key.span, "unknown-key", fmt::format("`{}` is not a key here", setting.key.text),
                   nearest ? fmt::format("did you mean `{}`?", *nearest)
                           : fmt::format("the keys are {}", fmt::join(keys, ", ")));
    } else if (const auto [earlier, is_new] = result.emplace(setting.key.text, &setting); !is_new) {
      report.error(setting.key.span, "duplicate-name", fmt::format("`{}` is set twice", setting.key.text),
                   "remove one", Note{earlier->second->key.span, "it is first set"});
    }
  }
  return result;
}

}  // namespace kernelc::dsl
