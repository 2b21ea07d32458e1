#include "compiler/toolchain/helper/link.hpp"

#include <lld/Common/Driver.h>

#include <deque>
#include <vector>

#include "support/memory_file.hpp"

LLD_HAS_DRIVER(elf)

namespace kernelc::helper {

bool link_to_standard_output(std::span<const std::string> objects, const char* soname) {
  std::vector arguments = {"ld.lld", "-shared", "-znoexecstack", "--threads=1", "-o", "-"};
  std::deque<MemoryFile> files;
  std::deque<std::string> paths;
  for (const std::string& object : objects)
    arguments.push_back(paths.emplace_back(files.emplace_back(object).path()).c_str());
  if (soname != nullptr) arguments.insert(arguments.end(), {"-soname", soname});
  // The ELF driver itself, unlike `lldMain`, leaves its state for the end of the process to free.
  const bool linked =
      lld::elf::link(arguments, llvm::errs(), llvm::errs(), /*exitEarly=*/false, /*disableOutput=*/false);
  llvm::outs().flush();
  return linked && !llvm::outs().has_error();
}

}  // namespace kernelc::helper
