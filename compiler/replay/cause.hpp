#pragma once

#include <memory>

#include "compiler/replay/program.hpp"
#include "compiler/replay/wording.hpp"
#include "module/abi.hpp"

namespace kernelc::replay {

/// Where a sample stands, and the end of the step that it is trying, if any.
struct Moment {
  double t = 0;
  std::optional<double> next;
};

/// Where a NaN, an infinity or a fault began.
struct Cause {
  enum class Kind {
    operation,   ///< of the source
    derivative,  ///< of such an operation
    fault,
    input,
    solver,  ///< its own arithmetic, on finite values
  };

  Kind kind = Kind::solver;
  const lower::Site* site = nullptr;
  double value = 0;
  std::vector<std::string> operands;     ///< `A = -1e-16`
  std::optional<std::int64_t> element;   ///< of an array that the site works out, or of the input
  std::int64_t number = 0;               ///< of the fault or the input
  std::shared_ptr<const Cause> earlier;  ///< of an operand of the fault
  std::optional<Moment> moment;          ///< unset at the sample's start
  std::int64_t serial = 0;               ///< an earlier cause has a lower one
};

using CausePointer = std::shared_ptr<const Cause>;

/// Puts causes into words.
class CauseWriter {
 public:
  CauseWriter(const Program& program, const abi::Launch& launch)
      : program_(program), launch_(launch), quoter_(program.compilation->sources()) {}

  /// "FILE:LINE: what happened, with its values". Needs: a cause that is not the solver's.
  [[nodiscard]] std::string describe(const Cause& cause) const;
  /// What happened, for a sentence that began at `beside`.
  [[nodiscard]] std::string describe(const Cause& cause, dsl::Span beside) const;

 private:
  [[nodiscard]] dsl::Span span_of(const Cause& cause) const;
  [[nodiscard]] std::string what_happened(const Cause& cause) const;
  [[nodiscard]] std::string name_of_input(std::size_t input, std::int64_t element) const;

  const Program& program_;
  const abi::Launch& launch_;
  Quoter quoter_;
};

}  // namespace kernelc::replay
