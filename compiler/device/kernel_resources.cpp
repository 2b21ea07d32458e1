#include "compiler/device/kernel_resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace kernelc::device {
namespace {

/// 8, from `8 bytes stack frame` and ` bytes stack frame`; 0 if the line has no such words.
int number_before(std::string_view line, std::string_view words) {
  const std::size_t end = line.find(words);
  if (end == std::string_view::npos) return 0;
  const std::size_t begin = line.substr(0, end).find_last_not_of("0123456789") + 1;
  int number = 0;
  std::from_chars(line.data() + begin, line.data() + end, number);
  return number;
}

}  // namespace

std::vector<KernelResources> kernel_resources(const std::string& log) {
  constexpr std::string_view heading = "Compiling entry function '";
  std::vector<KernelResources> kernels;
  std::istringstream lines(log);
  // The functions that a kernel calls are listed under it.
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t found = line.find(heading); found != std::string::npos) {
      const std::size_t begin = found + heading.size();
      kernels.push_back({.name = line.substr(begin, line.find('\'', begin) - begin)});
    }
    if (kernels.empty()) continue;
    KernelResources& kernel = kernels.back();
    kernel.registers = std::max(kernel.registers, number_before(line, " registers"));
    kernel.stack_bytes = std::max({kernel.stack_bytes, number_before(line, " bytes stack frame"),
                                   number_before(line, " bytes cumulative stack size")});
    kernel.spill_store_bytes += number_before(line, " bytes spill stores");
    kernel.spill_load_bytes += number_before(line, " bytes spill loads");
  }
  std::ranges::sort(kernels, {}, &KernelResources::name);
  return kernels;
}

std::string as_comments(std::span<const KernelResources> kernels) {
  std::string text;
  for (const KernelResources& kernel : kernels) {
    text += fmt::format(
        "// {}: {} registers, {} bytes of stack, {} bytes of spill stores, {} bytes of spill loads\n",
        kernel.name, kernel.registers, kernel.stack_bytes, kernel.spill_store_bytes, kernel.spill_load_bytes);
  }
  return text;
}

}  // namespace kernelc::device
