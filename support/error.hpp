#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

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

/// Something was left out. The message suits any caller, and `options` would give it on the command line.
class Omission : public Error {
 public:
  Omission(const std::string& message, std::string example) : Error(message), options(std::move(example)) {}

  std::string options;
};

/// Called now and then during a long wait, unless it is empty. What it throws ends the wait and passes on.
using Interruption = std::function<void()>;

}  // namespace kernelc
