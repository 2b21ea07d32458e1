#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace kernelc {

/// The instruction sets that host code is made for.
enum class Isa { avx512, avx2, sse2, neon };

inline constexpr std::array all_isas = {Isa::avx512, Isa::avx2, Isa::sse2, Isa::neon};

struct IsaInfo {
  std::string_view name;
  std::string_view triple;
  std::string_view cpu;  ///< LLVM's name for the baseline
  int register_bytes;
  bool has_fma;
  std::string_view sleef_suffix;
};

[[nodiscard]] const IsaInfo& info(Isa isa);
[[nodiscard]] std::optional<Isa> parse_isa(std::string_view name);
[[nodiscard]] bool runs_here(Isa isa);
/// The widest that this CPU runs.
[[nodiscard]] Isa best_isa();
/// All that CPUs of this architecture may run, widest first.
[[nodiscard]] std::vector<Isa> native_isas();
/// The one that $KERNELC_ISA names. Throws `Error` if that is none of them.
[[nodiscard]] std::optional<Isa> isa_from_environment();

}  // namespace kernelc
