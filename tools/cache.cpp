#include "cache/cache.hpp"

#include <fmt/format.h>

#include "cache/private_folder.hpp"
#include "support/error.hpp"
#include "support/quantities.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {
namespace {

std::filesystem::path require_cache_folder(const Call& call) {
  static_cast<void>(read_options(call, {}));
  if (call.cache_folder) return *call.cache_folder;
  throw Error("there is no cache folder; set KERNELC_CACHE_DIR, XDG_CACHE_HOME or HOME");
}

}  // namespace

std::string describe_cache(const Call& call) {
  const std::filesystem::path folder = require_cache_folder(call);
  const cache::Usage usage = cache::Store(folder).usage();
  if (const std::optional<std::string> cause = cache::distrust_of(folder))
    call.listener.warn("the cache is not used: " + *cause);
  return fmt::format("folder: {}\nmodules: {}\nsize: {}\nlimit: {}\n", folder.string(),
                     with_separators(usage.entries), count_of(usage.bytes, "byte"),
                     count_of(cache::default_limit(), "byte"));
}

std::string clear_cache(const Call& call) {
  const std::filesystem::path folder = require_cache_folder(call);
  const cache::Usage removed = cache::Store(folder).clear();
  return fmt::format("removed {} ({}) from {}\n", count_of(removed.entries, "module"),
                     count_of(removed.bytes, "byte"), folder.string());
}

}  // namespace kernelc::tools
