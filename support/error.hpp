#pragma once

#include <stdexcept>

namespace kernelc {

/// A fault in a model, an input or the environment. The message is for the user: it names the cause and
/// the place. Faults in kernelc itself are `std::logic_error`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A model that does not compile. The message is its diagnostics, rendered and ready to print.
class CompileError : public Error {
 public:
  using Error::Error;
};

}  // namespace kernelc
