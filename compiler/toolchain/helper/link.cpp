#include "compiler/toolchain/helper/link.hpp"

#include <lld/Common/Driver.h>

#include <string>
#include <vector>

#include "support/memory_file.hpp"

LLD_HAS_DRIVER(elf)

namespace kernelc::helper {

bool link_to_standard_output(std::string_view object, const char* soname) {
  const MemoryFile file(object);
  const std::string path = file.path();
  std::vector arguments = {"ld.lld", "-shared", "-znoexecstack", "--threads=1", path.c_str(), "-o", "-"};
  if (soname != nullptr) arguments.insert(arguments.end(), {"-soname", soname});
  // The ELF driver itself, unlike `lldMain`, leaves its state for the end of the process to free.
  const bool linked =
      lld::elf::link(arguments, llvm::errs(), llvm::errs(), /*exitEarly=*/false, /*disableOutput=*/false);
  llvm::outs().flush();
  return linked && !llvm::outs().has_error();
}

}  // namespace kernelc::helper
