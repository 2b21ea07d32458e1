#include "compiler/toolchain/nvrtc_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

void* open_library(const std::string& name) {
  if (void* handle = open_shared_library(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return handle;
  const std::string reason = dlerror();
  const std::string prefix = name + ": ";
  if (!reason.starts_with(prefix)) throw Error(reason);
  throw Error(reason.ends_with("No such file or directory") ? "not found" : reason.substr(prefix.size()));
}

template <class Function>
void find_entry(void* handle, const char* name, Function*& entry) {
  entry = reinterpret_cast<Function*>(dlsym(handle, name));
  if (entry == nullptr) throw Error(fmt::format("it has no `{}`", name));
}

fs::path file_that_holds(void* address) {
  Dl_info place{};
  if (dladdr(address, &place) == 0) throw Error("its file is unknown");
  std::error_code error;
  const fs::path resolved = fs::canonical(place.dli_fname, error);
  return error ? fs::path(place.dli_fname) : resolved;
}

std::vector<int> supported_architectures(void* handle) {
  NvrtcLibrary::Result (*get_count)(int*) = nullptr;
  NvrtcLibrary::Result (*get_list)(int*) = nullptr;
  find_entry(handle, "nvrtcGetNumSupportedArchs", get_count);
  find_entry(handle, "nvrtcGetSupportedArchs", get_list);
  int count = 0;
  if (get_count(&count) != 0 || count <= 0) throw Error("it supports no GPU");
  std::vector<int> architectures(count);
  if (get_list(architectures.data()) != 0) throw Error("it does not say which GPUs it supports");
  std::ranges::sort(architectures);
  return architectures;
}

}  // namespace

NvrtcLibrary::NvrtcLibrary(const std::string& name) {
  void* handle = open_library(name);
  Result (*get_version)(int*, int*) = nullptr;
  find_entry(handle, "nvrtcVersion", get_version);
  if (get_version(&major, &minor) != 0) throw Error("it does not give its version");
  if (major != 12 && major != 13)
    throw Error(fmt::format("version {}.{} is neither 12 nor 13", major, minor));
  file = file_that_holds(reinterpret_cast<void*>(get_version));
  architectures = supported_architectures(handle);

  find_entry(handle, "nvrtcCreateProgram", create_program);
  find_entry(handle, "nvrtcCompileProgram", compile_program);
  find_entry(handle, "nvrtcGetErrorString", error_string);
  find_entry(handle, "nvrtcGetProgramLogSize", log.size);
  find_entry(handle, "nvrtcGetProgramLog", log.copy);
  find_entry(handle, "nvrtcGetCUBINSize", cubin.size);
  find_entry(handle, "nvrtcGetCUBIN", cubin.copy);
  find_entry(handle, "nvrtcGetPTXSize", ptx.size);
  find_entry(handle, "nvrtcGetPTX", ptx.copy);

  // NVRTC asks for its builtins by bare name, which finds a copy off the loader's path only if that is loaded
  // already. If there is none beside it, it searches for itself.
  const fs::path builtins = file.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  static_cast<void>(open_shared_library(builtins.c_str(), RTLD_LAZY | RTLD_LOCAL));
}

}  // namespace kernelc
