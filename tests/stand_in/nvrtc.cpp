// The stand-in as NVRTC: the real one does the work, once for all tests that compile the same source with the
// same options. The source of each cubin is recorded on its way out.

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <array>
#include <cstdio>
#include <exception>
#include <limits>
#include <span>
#include <sstream>
#include <string>
#include <string_view>

#include "cache/cache.hpp"
#include "support/plain_stream.hpp"
#include "tests/stand_in/cpu_build.hpp"
#include "tests/stand_in/settings.hpp"

namespace kernelc::stand_in {
namespace {

struct Program {
  std::string source;
  std::string name;
  std::string definitions;  ///< what the `-D` options say, as directives
  std::string log;
  std::string ptx;
  std::string cubin;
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

#define REAL(name) reinterpret_cast<decltype(&(name))>(real_symbol(#name))

std::string as_directive(std::string_view option) {
  if (!option.starts_with("-D")) return "";
  std::string definition(option.substr(2));
  const std::size_t equals = definition.find('=');
  return "#define " + (equals == std::string::npos ? definition + " 1" : definition.replace(equals, 1, " ")) +
         "\n";
}

std::string product_of(nvrtcProgram real, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                       nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 0;
  get_size(real, &size);
  std::string bytes(size, '\0');
  if (size > 0) get(real, bytes.data());
  return bytes;
}

nvrtcResult compile_anew(Program& program, std::span<const char* const> options) {
  nvrtcProgram real = nullptr;
  nvrtcResult result =
      REAL(nvrtcCreateProgram)(&real, program.source.c_str(), program.name.c_str(), 0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) return result;
  // The cubin never runs. With `max`, one long block of arithmetic takes minutes.
  std::vector<const char*> all(options.begin(), options.end());
  int major = 0;
  int minor = 0;
  REAL(nvrtcVersion)(&major, &minor);
  if (std::pair(major, minor) >= std::pair(12, 9)) all.push_back("--Ofast-compile=mid");
  result = REAL(nvrtcCompileProgram)(real, int(all.size()), all.data());
  program.log = product_of(real, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog));
  program.ptx = product_of(real, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX));
  program.cubin = product_of(real, REAL(nvrtcGetCUBINSize), REAL(nvrtcGetCUBIN));
  REAL(nvrtcDestroyProgram)(&real);
  return result;
}

nvrtcResult compile_once(Program& program, std::span<const char* const> options) {
  const cache::Store store(settings::folder() / "compiled", std::numeric_limits<std::int64_t>::max());
  const std::filesystem::path library = std::filesystem::canonical(KERNELC_REAL_NVRTC);
  const std::string key = fmt::format("{} of {} bytes\n{}\n{}\n{}", library.string(), file_size(library),
                                      fmt::join(options, "\n"), program.name, program.source);
  const std::array products = {&program.log, &program.ptx, &program.cubin};
  // An entry holds each product after its size.
  if (const std::optional<std::string> entry = store.find(key)) {
    auto stream = plain(std::istringstream(*entry));
    for (std::string* product : products) {
      std::size_t size = 0;
      (stream >> size).ignore();
      product->resize(size);
      stream.read(product->data(), std::streamsize(size));
    }
    return NVRTC_SUCCESS;
  }
  const nvrtcResult result = compile_anew(program, options);
  std::string entry;
  for (const std::string* product : products) entry += fmt::format("{}\n{}", product->size(), *product);
  if (result == NVRTC_SUCCESS) store.insert(key, entry);
  return result;
}

template <class Work>
nvrtcResult without_exceptions(Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stand-in: cannot keep device code: %s\n", error.what());
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
}

nvrtcResult give_size(const std::string& product, size_t* size) {
  *size = product.size();
  return NVRTC_SUCCESS;
}

nvrtcResult give_code(const Program& program, const std::string& code, char* destination) {
  return without_exceptions([&] {
    code.copy(destination, code.size());
    if (!code.empty()) record_source(read_cubin(code.c_str()), program.definitions + program.source);
    return NVRTC_SUCCESS;
  });
}

}  // namespace
}  // namespace kernelc::stand_in

using namespace kernelc::stand_in;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are NVIDIA's.

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* list) { return REAL(nvrtcGetSupportedArchs)(list); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const*, const char* const*) {
  // Headers would be missing from the build for the CPU.
  if (header_count != 0) return NVRTC_ERROR_INVALID_INPUT;
  *program = reinterpret_cast<nvrtcProgram>(new Program{source, name});
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete &unwrap(*program);
  *program = nullptr;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  for (int i = 0; i < option_count; ++i) unwrap(program).definitions += as_directive(options[i]);
  return without_exceptions([&] { return compile_once(unwrap(program), std::span(options, option_count)); });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return give_size(unwrap(program).log, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  unwrap(program).log.copy(log, std::string::npos);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
  return give_size(unwrap(program).ptx, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) {
  return give_code(unwrap(program), unwrap(program).ptx, ptx);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return give_size(unwrap(program).cubin, size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  return give_code(unwrap(program), unwrap(program).cubin, cubin);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
