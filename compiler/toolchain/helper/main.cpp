// kernelc-compile holds Clang, LLVM and LLD, so that no process which runs models has to.

#include <malloc.h>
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
  const std::vector<std::string> texts = compile_standard_input(isa, CodeForm::assembly);
  if (texts.empty()) return helper_protocol::source_refused;
  const bool written = std::fwrite(texts[0].data(), 1, texts[0].size(), stdout) == texts[0].size();
  return written && std::fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int write_shared_object(Isa isa, const char* soname) {
  const std::vector<std::string> objects = compile_standard_input(isa, CodeForm::object);
  if (objects.empty()) return helper_protocol::source_refused;
  return link_to_standard_output(objects, soname) ? EXIT_SUCCESS : EXIT_FAILURE;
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
  // Growing the heap in small steps would take a twentieth of a compile.
  mallopt(M_TOP_PAD, 32 << 20);
  try {
    // `_Exit` skips LLVM's thousands of static destructors.
    std::_Exit(kernelc::helper::run({argv, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
