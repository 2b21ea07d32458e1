#include "cache/cache.hpp"

#include <fmt/format.h>

#include "cache/private_folder.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::cli {
namespace {

std::filesystem::path require_cache_folder() {
  if (const std::optional<std::filesystem::path> folder = cache::default_folder()) return *folder;
  throw Error("there is no cache folder; set KERNELC_CACHE_DIR, XDG_CACHE_HOME or HOME");
}

}  // namespace

ExitStatus execute(const CacheInfoCommand& /*command*/) {
  const std::filesystem::path folder = require_cache_folder();
  const cache::Usage usage = cache::Store(folder).usage();
  print(fmt::format("folder: {}\nmodules: {}\nsize: {}\nlimit: {}\n", folder.string(),
                    with_separators(usage.entries), count_of(usage.bytes, "byte"),
                    count_of(cache::default_limit(), "byte")));
  if (const std::optional<std::string> cause = cache::distrust_of(folder))
    print_warning("the cache is not used: " + *cause);
  return ExitStatus::success;
}

ExitStatus execute(const CacheClearCommand& /*command*/) {
  const std::filesystem::path folder = require_cache_folder();
  const cache::Usage removed = cache::Store(folder).clear();
  print(fmt::format("removed {} ({}) from {}\n", count_of(removed.entries, "module"),
                    count_of(removed.bytes, "byte"), folder.string()));
  return ExitStatus::success;
}

}  // namespace kernelc::cli
