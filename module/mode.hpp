#pragma once

#include <array>
#include <string_view>

namespace kernelc {

enum class Device { cpu, cuda };

/// How the steps of many samples are scheduled. The results are the same in each.
enum class Mode { graph, compacted, reordered, persistent };

inline constexpr std::array all_modes = {Mode::graph, Mode::compacted, Mode::reordered, Mode::persistent};

constexpr std::string_view name_of(Device device) { return device == Device::cpu ? "cpu" : "cuda"; }

constexpr std::string_view name_of(Mode mode) {
  constexpr auto names = std::to_array<std::string_view>({"graph", "compacted", "reordered", "persistent"});
  return names.at(static_cast<std::size_t>(mode));
}

}  // namespace kernelc
