#include "module/isa.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "support/error.hpp"

namespace kernelc {

const IsaInfo& info(Isa isa) {
  static constexpr std::array<IsaInfo, all_isas.size()> table = {{
      {"avx512", "x86_64-unknown-linux-gnu", "x86-64-v4", 64, true, "avx512f"},
      {"avx2", "x86_64-unknown-linux-gnu", "x86-64-v3", 32, true, "avx2"},
      {"sse2", "x86_64-unknown-linux-gnu", "x86-64", 16, false, "sse2"},
      {"neon", "aarch64-unknown-linux-gnu", "generic", 16, true, "advsimd"},
  }};
  return table.at(static_cast<std::size_t>(isa));
}

std::optional<Isa> parse_isa(std::string_view name) {
  for (const Isa isa : all_isas) {
    if (info(isa).name == name) return isa;
  }
  return std::nullopt;
}

bool runs_here(Isa isa) {
#if defined(__x86_64__)
  const bool v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                  __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool v4 = v3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl");
  return isa == Isa::sse2 || (isa == Isa::avx2 && v3) || (isa == Isa::avx512 && v4);
#elif defined(__aarch64__)
  return isa == Isa::neon;
#else
  return false;
#endif
}

Isa best_isa() {
  for (const Isa isa : all_isas) {
    if (runs_here(isa)) return isa;
  }
  throw Error("kernelc runs on x86-64 and AArch64 CPUs only");
}

std::vector<Isa> native_isas() {
  std::vector<Isa> isas;
  std::ranges::copy_if(all_isas, std::back_inserter(isas),
                       [](Isa isa) { return info(isa).triple == info(best_isa()).triple; });
  return isas;
}

std::optional<Isa> isa_from_environment() {
  const char* const name = std::getenv("KERNELC_ISA");
  if (name == nullptr || *name == '\0') return std::nullopt;
  if (const std::optional<Isa> isa = parse_isa(name)) return isa;
  throw Error(fmt::format("KERNELC_ISA: expected one of avx512, avx2, sse2, neon, but got `{}`", name));
}

}  // namespace kernelc
