#include "module/maths_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sleef.h>

#include "support/error.hpp"
#include "support/own_folder.hpp"

namespace kernelc {
namespace {

// Nothing else names a function of SLEEF's, and the linker would leave the library out.
[[gnu::used, gnu::retain]] const auto keep_sleef_linked = &Sleef_sin_u10;

}  // namespace

// The process's global scope may have another release of SLEEF, such as PyTorch's.
void* find_maths_function(const std::string& symbol) {
  static void* const library = own_handle();
  void* function = dlsym(library, symbol.c_str());
  if (function == nullptr) throw Error(fmt::format("the installed SLEEF library has no `{}`", symbol));
  return function;
}

}  // namespace kernelc
