// What a program that XLA has compiled asks of kernelc, and how it finds that.
#pragma once

#include <kernelc/kernelc.hpp>

#include "python/xla_abi.hpp"

namespace kernelc::python {

/// A run or a gradient, with all but XLA's buffers. It refers to nothing of Python's, so any thread may use
/// it or free it.
struct XlaCall {
  struct Names {
    std::vector<std::string> inputs;      ///< of the first operands
    std::vector<std::string> cotangents;  ///< of the other operands; none for a run
    std::vector<std::string> outputs;
  };

  void execute(const xla::Buffers& operands, const xla::Buffers& results, bool is_on_gpu, void* stream) const;

  Model model;
  Request request;
  Names names;
};

/// Lets `find_call` give the call for as long as anyone holds it. The key must be a hash of all that the call
/// does, so that a program from another process finds the same work or none. Gives the call that has that key
/// already, if there is one.
[[nodiscard]] std::shared_ptr<XlaCall> publish(const std::string& key, XlaCall call);
/// Null if there is none.
[[nodiscard]] std::shared_ptr<XlaCall> find_call(std::string_view key);

}  // namespace kernelc::python
