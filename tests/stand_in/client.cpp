#include "tests/stand_in/client.hpp"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <map>

namespace kernelc::testing {
namespace {

#define STAND_IN(name) reinterpret_cast<decltype(&(name))>(stand_in_symbol(#name))

std::vector<void*> addresses_of(std::vector<unsigned long long>& arguments) {
  std::vector<void*> addresses;
  addresses.reserve(arguments.size());
  for (unsigned long long& argument : arguments) addresses.push_back(&argument);
  return addresses;
}

}  // namespace

void* stand_in_symbol(const char* name) {
  static void* const library = dlopen(KERNELC_STAND_IN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(std::string("the stand-in lacks ") + name);
  return symbol;
}

void* driver_function(const char* name) {
  int version = 0;
  STAND_IN(cuDriverGetVersion)(&version);
  void* function = nullptr;
  STAND_IN(cuGetProcAddress_v2)(name, &function, std::min(version, 12040), CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                                nullptr);
  if (function == nullptr) throw DriverError(std::string("the driver lacks ") + name);
  return function;
}

long long stand_in_count(const char* name) {
  return reinterpret_cast<long long (*)(const char*)>(stand_in_symbol("kernelc_stand_in_count"))(name);
}

void throw_unless_success(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* text = nullptr;
  CU(cuGetErrorName, 6000, result, &name);
  CU(cuGetErrorString, 6000, result, &text);
  throw DriverError(std::string(name) + ": " + text);
}

std::string compile_to_cubin(const std::string& source) {
  static std::map<std::string, std::string> cubins;
  if (cubins.contains(source)) return cubins[source];

  int major = 0;
  int minor = 0;
  STAND_IN(nvrtcVersion)(&major, &minor);
  std::vector<const char*> options = {"-arch=sm_90", "-DKERNEL=extern \"C\" __global__ void"};
  // Its own cache would make NVRTC open a real driver.
  if (major * 100 + minor >= 1209) options.push_back("--no-cache");

  nvrtcProgram program = nullptr;
  STAND_IN(nvrtcCreateProgram)(&program, source.c_str(), "test.cu", 0, nullptr, nullptr);
  const bool compiles =
      STAND_IN(nvrtcCompileProgram)(program, int(options.size()), options.data()) == NVRTC_SUCCESS;
  std::size_t size = 0;
  (compiles ? STAND_IN(nvrtcGetCUBINSize) : STAND_IN(nvrtcGetProgramLogSize))(program, &size);
  std::string output(size, '\0');
  (compiles ? STAND_IN(nvrtcGetCUBIN) : STAND_IN(nvrtcGetProgramLog))(program, output.data());
  STAND_IN(nvrtcDestroyProgram)(&program);
  if (!compiles) throw std::runtime_error(output);
  return cubins[source] = output;
}

Client::Client(const std::string& source) {
  const std::string cubin = compile_to_cubin(source);
  CU(cuInit, 2000, 0);
  CU(cuDevicePrimaryCtxRetain, 7000, &context, 0);
  CU(cuCtxPushCurrent, 4000, context);
  CU(cuModuleLoadData, 2000, &module_, cubin.data());
  stream = new_stream();
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has found the library already.
Client::~Client() {
  reinterpret_cast<PFN_cuCtxPopCurrent_v4000>(driver_function("cuCtxPopCurrent"))(nullptr);
  reinterpret_cast<PFN_cuDevicePrimaryCtxRelease_v11000>(driver_function("cuDevicePrimaryCtxRelease"))(0);
}

CUdeviceptr Client::allocate_bytes(std::size_t bytes) {
  CUdeviceptr address = 0;
  CU(cuMemAlloc, 3020, &address, bytes);
  return address;
}

CUdeviceptr Client::zeros(std::size_t count) {
  const CUdeviceptr address = allocate(count);
  CU(cuMemsetD8Async, 3020, address, 0, count * sizeof(unsigned), stream);
  return address;
}

CUstream Client::new_stream(unsigned flags) {
  CUstream created = nullptr;
  CU(cuStreamCreate, 2000, &created, flags);
  return created;
}

CUfunction Client::kernel(const char* name) const {
  CUfunction function = nullptr;
  CU(cuModuleGetFunction, 2000, &function, module_, name);
  return function;
}

void Client::launch(const char* name, GridShape shape, std::vector<unsigned long long> arguments) {
  CU(cuLaunchKernel, 4000, kernel(name), shape.blocks, 1, 1, shape.threads, 1, 1, 0, stream,
     addresses_of(arguments).data(), nullptr);
}

CUgraphNode Client::add_kernel(CUgraph graph, const std::vector<CUgraphNode>& after, const char* name,
                               GridShape shape, std::vector<unsigned long long> arguments) {
  std::vector<void*> addresses = addresses_of(arguments);
  const CUDA_KERNEL_NODE_PARAMS launch = {kernel(name),    shape.blocks, 1, 1, shape.threads, 1, 1, 0,
                                          addresses.data()};
  CUgraphNode node = nullptr;
  CU(cuGraphAddKernelNode, 12000, &node, graph, after.data(), after.size(), &launch);
  return node;
}

void Client::synchronize() { CU(cuStreamSynchronize, 2000, stream); }

}  // namespace kernelc::testing
