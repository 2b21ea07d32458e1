#include <new>

#include "api/boundary.hpp"
#include "study/usage_error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name.
struct kernelc_error {
  std::int32_t kind;
  std::string message;
  std::string options;
};

namespace kernelc::c_api {
namespace {

// It must be told without allocating, and the message is short enough to lie inside the string.
kernelc_error* out_of_memory() {
  static kernelc_error error{KERNELC_OUT_OF_MEMORY, "out of memory"};
  return &error;
}

kernelc_error describe_current() {
  const std::string bug = "this is a bug in kernelc; please report it with the model: ";
  try {
    throw;
  } catch (const Cancellation&) {
    return {KERNELC_CANCELLED, "cancelled"};
  } catch (const CompileError& error) {
    return {KERNELC_COMPILE_ERROR, error.what()};
  } catch (const study::UsageError& error) {
    return {KERNELC_WRONG_USAGE, error.what()};
  } catch (const Omission& error) {
    return {KERNELC_FAILED, error.what(), error.options};
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::logic_error& error) {
    return {KERNELC_INTERNAL_ERROR, bug + error.what()};
  } catch (const std::exception& error) {
    return {KERNELC_FAILED, error.what()};
  } catch (...) {
    return {KERNELC_INTERNAL_ERROR, bug + "an unknown exception"};
  }
}

}  // namespace

kernelc_error* current_error() noexcept {
  try {
    return new kernelc_error(describe_current());
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  }
}

}  // namespace kernelc::c_api

std::int32_t kernelc_error_kind(const kernelc_error* error) { return error != nullptr ? error->kind : 0; }

const char* kernelc_error_message(const kernelc_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

const char* kernelc_error_options(const kernelc_error* error) {
  return error != nullptr ? error->options.c_str() : "";
}

void kernelc_error_free(kernelc_error* error) {
  if (error != kernelc::c_api::out_of_memory()) delete error;
}
