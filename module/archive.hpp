#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

/// How built modules and saved models are stored. An archive holds, in order: a 16-byte signature; the
/// format's version, the size of the content and its XXH3 hash, each in 8 bytes with the lowest first; and
/// the content, in CBOR. Every later release reads every earlier format.
namespace kernelc::archive {

inline constexpr int format = 1;

[[nodiscard]] std::string seal(const nlohmann::json& content);
/// The content of the archive in `bytes`, which may be a shared object around it. Throws `Error`, naming
/// `subject`, if there is none, or it is damaged or of a later format.
[[nodiscard]] nlohmann::json open(std::string_view bytes, std::string_view subject);

[[nodiscard]] bool is_shared_object_cut_short(std::string_view bytes);

/// For bytes that need not be text.
[[nodiscard]] nlohmann::json binary(std::string_view bytes);
[[nodiscard]] std::string bytes_of(const nlohmann::json& binary);

}  // namespace kernelc::archive
