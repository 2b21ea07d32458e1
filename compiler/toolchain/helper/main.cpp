// kernelc-compile holds Clang, LLVM and LLD, so that no process which runs models has to.

#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>

#include "compiler/toolchain/helper/compile.hpp"
#include "compiler/toolchain/helper/link.hpp"
#include "compiler/toolchain/helper_protocol.hpp"

namespace kernelc::helper {
namespace {

int write_assembly(Isa isa) {
  const std::optional<std::string> text = compile_standard_input(isa, CodeForm::assembly);
  if (!text) return helper_protocol::source_refused;
  const bool written = std::fwrite(text->data(), 1, text->size(), stdout) == text->size();
  return written && std::fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int write_shared_object(Isa isa, const char* soname) {
  const std::optional<std::string> object = compile_standard_input(isa, CodeForm::object);
  if (!object) return helper_protocol::source_refused;
  return link_to_standard_output(*object, soname) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run(std::span<char*> arguments) {
  const char* soname = arguments.size() == 4 ? arguments[3] : nullptr;
  const bool is_complete = arguments.size() == 3 || soname != nullptr;
  if (const std::optional<Isa> isa = is_complete ? parse_isa(arguments[1]) : std::nullopt) {
    if (arguments[2] == helper_protocol::assembly) return write_assembly(*isa);
    if (arguments[2] == helper_protocol::shared_object) return write_shared_object(*isa, soname);
  }
  std::fputs(
      "usage: kernelc-compile avx512|avx2|sse2|neon shared-object|assembly [SONAME] <source >product\n",
      stderr);
  return helper_protocol::wrong_usage;
}

}  // namespace
}  // namespace kernelc::helper

int main(int argc, char** argv) {
  // Nobody would read the product of an orphan.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    // `_Exit` skips LLVM's thousands of static destructors.
    std::_Exit(kernelc::helper::run({argv, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
