#pragma once

#include <optional>
#include <string>
#include <string_view>

/// An entry's file holds, in order: a signature with the format's version, a checksum of all that follows,
/// the key's length, the key, and the payload. The key is there in full, so neither a renamed file nor a
/// collision of hashes can pass for another entry.
namespace kernelc::cache {

/// 32 hexadecimal digits. They depend on the version too, so releases that share a folder do not clash.
[[nodiscard]] std::string hash_key(std::string_view key);
[[nodiscard]] bool starts_with_hash(std::string_view text);

[[nodiscard]] std::string encode_entry(std::string_view key, std::string_view payload);
/// The payload, if `entry` is intact and was encoded for `key`.
[[nodiscard]] std::optional<std::string> decode_entry(std::string_view key, std::string_view entry);

}  // namespace kernelc::cache
