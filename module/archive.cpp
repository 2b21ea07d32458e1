#include "module/archive.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "support/error.hpp"
#include "support/whole_numbers.hpp"

namespace kernelc::archive {
namespace {

constexpr std::string_view signature = "\x89kernelc module\n";

struct Header {
  std::uint64_t format;
  std::uint64_t size;
  std::uint64_t hash;
};
static_assert(std::endian::native == std::endian::little);

std::uint64_t hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace

bool is_shared_object_cut_short(std::string_view bytes) {
  if (!bytes.starts_with(ELFMAG)) return false;
  Elf64_Ehdr header{};
  if (bytes.size() < sizeof header) return true;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) > bytes.size();
}

std::string seal(const nlohmann::json& content) {
  std::string encoded;
  nlohmann::json::to_cbor(content, encoded);
  const Header header{format, encoded.size(), hash(encoded)};
  return std::string(signature).append(reinterpret_cast<const char*>(&header), sizeof header).append(encoded);
}

nlohmann::json open(std::string_view bytes, std::string_view subject) {
  const auto damaged = [&](std::string_view how) {
    return Error(fmt::format("{} is damaged: {}; copy or build it again", subject, how));
  };
  // What surrounds the archive has no checksum, since `strip` and packaging tools rewrite it.
  if (is_shared_object_cut_short(bytes)) throw damaged("it is cut short");
  const std::size_t start = bytes.find(signature);
  if (start == std::string_view::npos)
    throw Error(fmt::format("{} is damaged, or is not a module that `kernelc build` made", subject));
  bytes.remove_prefix(start + signature.size());

  Header header{};
  if (bytes.size() < sizeof header) throw damaged("it is cut short");
  std::memcpy(&header, bytes.data(), sizeof header);
  bytes.remove_prefix(sizeof header);
  if (header.format > format) {
    throw Error(
        fmt::format("{} is in format {}, which is newer than this kernelc's format {}; upgrade kernelc",
                    subject, header.format, format));
  }
  if (header.size > bytes.size()) throw damaged("it is cut short");
  bytes = bytes.substr(0, header.size);
  if (header.format == 0 || hash(bytes) != header.hash) throw damaged("its checksum is wrong");
  nlohmann::json content = nlohmann::json::from_cbor(bytes);
  if (!has_only_whole_numbers(content)) throw damaged("a number is not whole");
  return content;
}

nlohmann::json binary(std::string_view bytes) { return nlohmann::json::binary({bytes.begin(), bytes.end()}); }

std::string bytes_of(const nlohmann::json& binary) {
  return {binary.get_binary().begin(), binary.get_binary().end()};
}

}  // namespace kernelc::archive
