#pragma once

#include <string>
#include <string_view>

/// A variant keeps a state, a var or a `let` by adding an output for it, under a name that no program can
/// spell. Only when the program has been lowered does that result get the plain name. Keeping a
/// value must not fail a sample that never uses it, so a fault in such an output only makes it NaN.
namespace kernelc::variant {

inline constexpr std::string_view kept_suffix = ".kept";

inline std::string kept_output(std::string_view name) { return std::string(name).append(kept_suffix); }
inline bool is_kept_output(std::string_view name) { return name.ends_with(kept_suffix); }

}  // namespace kernelc::variant
