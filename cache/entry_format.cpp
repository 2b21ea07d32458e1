#include "cache/entry_format.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace kernelc::cache {
namespace {

constexpr int version = 1;
constexpr std::size_t hash_digits = 32;

std::string hash(std::string_view bytes) {
  const XXH128_hash_t value = XXH3_128bits_withSeed(bytes.data(), bytes.size(), version);
  return fmt::format("{:016x}{:016x}", value.high64, value.low64);
}

std::string signature() { return fmt::format("kernelc cache entry {}\n", version); }

std::string key_record(std::string_view key) { return fmt::format("\n{}\n{}", key.size(), key); }

/// Removes `prefix` from the front of `text`, if it is there.
bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

std::string hash_key(std::string_view key) { return hash(key); }

bool starts_with_hash(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == hash_digits;
}

std::string encode_entry(std::string_view key, std::string_view payload) {
  const std::string body = key_record(key).append(payload);
  return signature() + hash(body) + body;
}

std::optional<std::string> decode_entry(std::string_view key, std::string_view entry) {
  if (!consume(entry, signature()) || entry.size() < hash_digits) return std::nullopt;
  if (!consume(entry, hash(entry.substr(hash_digits))) || !consume(entry, key_record(key)))
    return std::nullopt;
  return std::string(entry);
}

}  // namespace kernelc::cache
