// The stand-in as NVRTC: the real one does the work, and the source of each cubin is recorded on its way out.

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

#include "tests/stand_in/cpu_build.hpp"

namespace {

struct Program {
  nvrtcProgram real = nullptr;
  std::string source;
  std::string definitions;  ///< what the `-D` options say, as directives
};

Program& unwrap(nvrtcProgram program) { return *reinterpret_cast<Program*>(program); }

void* open_real_library() {
  void* library = dlopen(KERNELC_REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
  void* version = library != nullptr ? dlsym(library, "nvrtcVersion") : nullptr;
  if (version == nullptr) return nullptr;
  int major = 0;
  int minor = 0;
  reinterpret_cast<decltype(&nvrtcVersion)>(version)(&major, &minor);
  // NVRTC asks for its builtins by bare name, and they may be off the loader's path.
  const std::filesystem::path folder = std::filesystem::path(KERNELC_REAL_NVRTC).parent_path();
  dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  return library;
}

void* real_symbol(const char* name) {
  static void* const library = open_real_library();
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol != nullptr) return symbol;
  std::fprintf(stderr, "stand-in: cannot load %s from %s\n", name, KERNELC_REAL_NVRTC);
  std::terminate();
}

std::string as_directive(std::string_view option) {
  if (!option.starts_with("-D")) return "";
  std::string definition(option.substr(2));
  const std::size_t equals = definition.find('=');
  return "#define " + (equals == std::string::npos ? definition + " 1" : definition.replace(equals, 1, " ")) +
         "\n";
}

nvrtcResult record(const Program& program, const char* image) {
  try {
    kernelc::stand_in::record_source(kernelc::stand_in::read_cubin(image),
                                     program.definitions + program.source);
    return NVRTC_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stand-in: cannot record the source of a cubin: %s\n", error.what());
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
}

}  // namespace

#define REAL(name) reinterpret_cast<decltype(&(name))>(real_symbol(#name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are NVIDIA's.

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* list) { return REAL(nvrtcGetSupportedArchs)(list); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  nvrtcProgram real = nullptr;
  const nvrtcResult result =
      REAL(nvrtcCreateProgram)(&real, source, name, header_count, headers, header_names);
  if (result == NVRTC_SUCCESS) *program = reinterpret_cast<nvrtcProgram>(new Program{real, source});
  return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  const nvrtcResult result = REAL(nvrtcDestroyProgram)(&unwrap(*program).real);
  delete &unwrap(*program);
  *program = nullptr;
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  for (int i = 0; i < option_count; ++i) unwrap(program).definitions += as_directive(options[i]);
  return REAL(nvrtcCompileProgram)(unwrap(program).real, option_count, options);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetProgramLogSize)(unwrap(program).real, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return REAL(nvrtcGetProgramLog)(unwrap(program).real, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetPTXSize)(unwrap(program).real, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) {
  const nvrtcResult result = REAL(nvrtcGetPTX)(unwrap(program).real, ptx);
  return result == NVRTC_SUCCESS ? record(unwrap(program), ptx) : result;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetCUBINSize)(unwrap(program).real, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  const Program& wrapped = unwrap(program);
  const nvrtcResult result = REAL(nvrtcGetCUBIN)(wrapped.real, cubin);
  size_t size = 0;
  if (result != NVRTC_SUCCESS || nvrtcGetCUBINSize(program, &size) != NVRTC_SUCCESS || size == 0)
    return result;
  return record(wrapped, cubin);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
