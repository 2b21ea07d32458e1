#include "module/maths_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sleef.h>

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace kernelc {
namespace {

// The copy that we were linked with, which need not be in the process's global scope.
void* open_sleef() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(&Sleef_sin_u10), &found) == 0) return RTLD_DEFAULT;
  return open_shared_library(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

}  // namespace

void* find_maths_function(const std::string& symbol) {
  static void* const library = open_sleef();
  void* function = dlsym(library, symbol.c_str());
  if (function == nullptr) throw Error(fmt::format("the installed SLEEF library has no `{}`", symbol));
  return function;
}

}  // namespace kernelc
