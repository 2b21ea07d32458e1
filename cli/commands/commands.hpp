#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/compilation.hpp"
#include "runtime/model.hpp"
#include "study/inputs/assembly.hpp"
#include "study/results/result_file.hpp"

namespace kernelc::study {}
namespace kernelc::cli {
using namespace study;

enum class ExitStatus { success = 0, error = 1, wrong_usage = 2, samples_failed = 3 };

/// A model, and what to compile it for.
struct ModelChoice {
  std::filesystem::path file;
  LoadOptions options;
};

struct CheckCommand {
  ModelChoice model;
};

struct EmitCommand {
  ModelChoice model;
  Listing listing = Listing::ir;
  bool is_for_stiff = false;
  int architecture = default_architecture;
  // Only for the IR.
  std::optional<std::string> pass;
  std::optional<Device> device;
};

struct BuildCommand {
  ModelChoice model;
  std::filesystem::path folder;
  std::vector<int> architectures;
  std::string module_name;  ///< empty for the model's own
  std::optional<std::filesystem::path> depfile;
  std::optional<std::filesystem::path> source;  ///< for the module as C
};

struct RunCommand {
  ModelChoice model;
  std::optional<std::filesystem::path> study;
  InputOptions inputs;
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  std::optional<std::vector<std::string>> keep;
  std::optional<Destination> out;
  bool resumes = false;
  std::optional<std::filesystem::path> plot;
  std::optional<Device> device;  ///< unset for `auto`
  std::optional<Mode> mode;
  int threads = 0;  ///< 0: the runtime's default
  bool json = false;
};

struct CacheInfoCommand {};
struct CacheClearCommand {};
struct InfoCommand {
  Isa chosen_isa;
};

/// `--help` and `--version`.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<CheckCommand, EmitCommand, BuildCommand, RunCommand, CacheInfoCommand,
                             CacheClearCommand, InfoCommand, PrintCommand>;

/// These print what they have to say, and throw what goes wrong.
[[nodiscard]] ExitStatus execute(const CheckCommand& command);
[[nodiscard]] ExitStatus execute(const EmitCommand& command);
[[nodiscard]] ExitStatus execute(const BuildCommand& command);
[[nodiscard]] ExitStatus execute(const RunCommand& command);
[[nodiscard]] ExitStatus execute(const CacheInfoCommand& command);
[[nodiscard]] ExitStatus execute(const CacheClearCommand& command);
[[nodiscard]] ExitStatus execute(const InfoCommand& command);
[[nodiscard]] ExitStatus execute(const PrintCommand& command);

/// Prints the exception that is being handled.
[[nodiscard]] ExitStatus report_current_error();

/// `kernelc 1.2.3 (build ...)`
[[nodiscard]] std::string version_line();

}  // namespace kernelc::cli
