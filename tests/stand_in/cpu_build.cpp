#include "tests/stand_in/cpu_build.hpp"

#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <limits>
#include <random>
#include <regex>

#include "cache/cache.hpp"
#include "cache/entry_format.hpp"
#include "support/memory_file.hpp"
#include "tests/stand_in/fault.hpp"
#include "tests/stand_in/settings.hpp"

namespace kernelc::stand_in {
namespace {

constexpr std::string_view shim =
#include "shim_text.inc"
    ;

cache::Store sources() {
  return cache::Store(settings::folder() / "sources", std::numeric_limits<std::int64_t>::max());
}

/// ThreadSanitizer's instrumentation reports each load and store, but to the shim: its runtime is not linked.
std::vector<std::string> compile_command() {
  std::vector<std::string> command = {
      KERNELC_STAND_IN_COMPILER, "-std=c++20", "-O1", "-w", "-shared", "-fPIC"};
  command.insert(command.end(),
                 {"-nostdlib", "-fvisibility=hidden", "-Wl,-Bsymbolic,-z,defs", "-fno-exceptions",
                  "-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=off", "-fsanitize=thread"});
#ifdef __clang__
  command.insert(command.end(), {"-mllvm", "-tsan-instrument-func-entry-exit=0", "-mllvm",
                                 "-tsan-instrument-read-before-write", "-fbracket-depth=4096"});
#else
  command.emplace_back("--param=tsan-instrument-func-entry-exit=0");
#endif
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) command.emplace_back("-mfma");
#endif
  command.insert(command.end(), {"-x", "c++", "-", "-lm", "-lc", "-lgcc"});
  return command;
}

/// Whole slots change places in `swap_samples`, with whatever in them has not been written yet.
std::string exempt_swaps(const std::string& source) {
  static const std::regex definition(R"(\bvoid\s+swap_samples\s*\([^)]*\)\s*\{)");
  return std::regex_replace(source, definition,
                            "$& const ::kernelc::stand_in::MovesUnwritten stand_in_scope;");
}

std::string translation_unit(const Cubin& cubin) {
  const std::optional<std::string> source = sources().find(cubin.bytes);
  if (!source) {
    throw Fault(CUDA_ERROR_INVALID_IMAGE,
                "no source is recorded in {} for this cubin: was it cached by another NVRTC?",
                settings::folder().string());
  }
  std::string text = fmt::format("{}\n#line 1 \"device source\"\n{}\n", shim, exempt_swaps(*source));
  for (const std::string& kernel : cubin.kernels) text += fmt::format("STAND_IN_KERNEL({})\n", kernel);
  return text;
}

void compile(std::vector<std::string> command, std::string_view text) {
  const MemoryFile input(text);
  const MemoryFile log;
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, log.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0)
    throw Fault(CUDA_ERROR_INVALID_SOURCE, "cannot run {}: {}", command[0], std::strerror(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) {
    throw Fault(CUDA_ERROR_INVALID_SOURCE, "the device source does not build for the CPU:\n{:.4000}",
                log.content());
  }
}

}  // namespace

void record_source(const Cubin& cubin, std::string_view source) { sources().insert(cubin.bytes, source); }

std::filesystem::path build_for_cpu(const Cubin& cubin) {
  const std::string text = translation_unit(cubin);
  std::vector<std::string> command = compile_command();
  const std::string name = cache::hash_key(fmt::format("{}\n{}", fmt::join(command, " "), text));
  std::filesystem::path library = settings::folder() / (name + ".so");
  if (std::filesystem::exists(library)) return library;

  const std::string unfinished = fmt::format("{}.{}.{}", library.string(), getpid(), std::random_device()());
  command.insert(command.end(), {"-o", unfinished});
  compile(std::move(command), text);
  std::filesystem::rename(unfinished, library);
  return library;
}

}  // namespace kernelc::stand_in
