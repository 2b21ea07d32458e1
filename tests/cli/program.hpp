#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "tests/study/expectations.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {

struct Outcome {
  int status = 0;  ///< as a shell gives it: 128 plus the signal, if one ended the program
  std::string out;
  std::string err;
  std::int64_t peak_bytes = 0;
};

/// Runs the real program in a scratch folder that holds `decay.dsl`, where x = exp(-k t).
/// Tests share a cache unless they call `use_empty_cache`, so that each model compiles once.
class Program {
 public:
  Program();

  /// The arguments are separated by spaces.
  Outcome run(std::string_view arguments);
  /// Fails the test unless the program succeeds.
  Outcome succeed(std::string_view arguments);

  /// Leaves the program running. A descriptor that is given takes the place of a captured stream.
  [[nodiscard]] pid_t start(std::string_view arguments, int out = -1, int err = -1);
  Outcome finish(pid_t process);

  void use_empty_cache();
  [[nodiscard]] std::string text_of(const std::string& file) const;
  [[nodiscard]] Names names_in(const std::string& npz) const;
  [[nodiscard]] Array array_in(const std::string& npz, std::string_view name) const;

  ScratchFolder folder;
  std::map<std::string, std::string> environment;

 private:
  ScratchFolder captures_;
};

}  // namespace kernelc::testing
