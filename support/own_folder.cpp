#include "support/own_folder.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>

namespace kernelc {
namespace {

namespace fs = std::filesystem;

fs::path own_file() {
  static constexpr char marker = 0;
  Dl_info place{};
  link_map* object = nullptr;
  const bool is_known = dladdr1(&marker, &place, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0;
  if (!is_known || *object->l_name == '\0') return "/proc/self/exe";
  // A library's name may be relative to a folder that the process has since left. Its origin is not.
  std::array<char, PATH_MAX> origin{};
  if (dlinfo(object, RTLD_DI_ORIGIN, origin.data()) != 0) return object->l_name;
  return origin.data() / fs::path(object->l_name).filename();
}

}  // namespace

fs::path own_folder() {
  std::error_code ignored;
  return fs::canonical(own_file(), ignored).parent_path();
}

}  // namespace kernelc
