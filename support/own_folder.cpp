#include "support/own_folder.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>

#include "support/shared_library.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

/// Null if this code is in the program itself.
link_map* own_library() {
  static constexpr char marker = 0;
  Dl_info place{};
  link_map* object = nullptr;
  const bool is_known = dladdr1(&marker, &place, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0;
  return is_known && *object->l_name != '\0' ? object : nullptr;
}

fs::path own_file() {
  link_map* library = own_library();
  if (library == nullptr) return "/proc/self/exe";
  // A library's name may be relative to a folder that the process has since left. Its origin is not.
  std::array<char, PATH_MAX> origin{};
  if (dlinfo(library, RTLD_DI_ORIGIN, origin.data()) != 0) return library->l_name;
  return origin.data() / fs::path(library->l_name).filename();
}

}  // namespace

fs::path own_folder() {
  std::error_code ignored;
  return fs::canonical(own_file(), ignored).parent_path();
}

void* own_handle() {
  const link_map* library = own_library();
  return open_shared_library(library != nullptr ? library->l_name : nullptr, RTLD_LAZY | RTLD_NOLOAD);
}

}  // namespace kernelc
