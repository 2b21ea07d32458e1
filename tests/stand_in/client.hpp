#pragma once

#include <cudaTypedefs.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace kernelc::testing {

/// A call that failed. The message is the error's name, and then what the driver says about it.
struct DriverError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] void* stand_in_symbol(const char* name);
[[nodiscard]] void* driver_function(const char* name);
[[nodiscard]] long long stand_in_count(const char* name);
void throw_unless_success(CUresult result);

/// Calls the driver through NVIDIA's type for a version of a function, and throws if it fails.
#define CU(name, version, ...)            \
  kernelc::testing::throw_unless_success( \
      reinterpret_cast<PFN_##name##_v##version>(kernelc::testing::driver_function(#name))(__VA_ARGS__))

[[nodiscard]] std::string compile_to_cubin(const std::string& source);

struct GridShape {
  unsigned blocks = 1;
  unsigned threads = 1;
};

/// A small CUDA program's host side: a fresh context, which is current, with one module and one stream.
class Client {
 public:
  explicit Client(const std::string& source);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  template <class T = unsigned>
  CUdeviceptr allocate(std::size_t count) {
    return allocate_bytes(count * sizeof(T));
  }

  template <class T = unsigned>
  T* pinned(std::size_t count) {
    void* block = nullptr;
    CU(cuMemHostAlloc, 2020, &block, count * sizeof(T), 0);
    return static_cast<T*>(block);
  }

  CUdeviceptr zeros(std::size_t count);
  CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING);
  [[nodiscard]] CUfunction kernel(const char* name) const;

  /// Every argument is 64 bits wide.
  void launch(const char* name, GridShape shape, std::vector<unsigned long long> arguments);
  CUgraphNode add_kernel(CUgraph graph, const std::vector<CUgraphNode>& after, const char* name,
                         GridShape shape, std::vector<unsigned long long> arguments);
  void synchronize();

  template <class T = unsigned>
  std::vector<T> download(CUdeviceptr address, std::size_t count) {
    T* block = pinned<T>(count);
    CU(cuMemcpyDtoHAsync, 3020, block, address, count * sizeof(T), stream);
    synchronize();
    return {block, block + count};
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;  ///< where the functions above put their work

 private:
  CUdeviceptr allocate_bytes(std::size_t bytes);

  CUmodule module_ = nullptr;
};

}  // namespace kernelc::testing

#define CHECK_CAUGHT(statement, text) CHECK_THROWS_WITH(statement, doctest::Contains(text))
