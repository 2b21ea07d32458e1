#pragma once

#include <kernelc/kernelc.h>

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

// The inner namespace keeps these names apart from those inside the library.
namespace kernelc::inline api {

/// A fault in a model, an input or the environment.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Its message is the model's diagnostics, ready to print.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// A setting of a command that is unknown, malformed or contradictory.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Something was left out, and `options` would give it on the command line.
class Omission : public Error {
 public:
  Omission(const char* message, std::string example) : Error(message), options(std::move(example)) {}

  std::string options;
};

class Cancelled : public Error {
 public:
  using Error::Error;
};

/// Throws what a function of the C API returned, unless that is null, and frees it.
inline void check(kernelc_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<kernelc_error, void (*)(kernelc_error*)> owner(error, kernelc_error_free);
  const char* message = kernelc_error_message(error);
  if (const char* options = kernelc_error_options(error); *options != '\0') throw Omission(message, options);
  switch (kernelc_error_kind(error)) {
    case KERNELC_COMPILE_ERROR: throw CompileError(message);
    case KERNELC_WRONG_USAGE: throw UsageError(message);
    case KERNELC_CANCELLED: throw Cancelled(message);
    case KERNELC_OUT_OF_MEMORY: throw std::bad_alloc();
    default: throw Error(message);
  }
}

}  // namespace kernelc::inline api
