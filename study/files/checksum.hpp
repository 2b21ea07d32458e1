#pragma once

#include <fmt/format.h>
#include <xxhash.h>

#include <memory>
#include <new>
#include <span>
#include <string_view>

namespace kernelc::study {

/// The XXH3 hash of bytes that come in any pieces.
class Checksum {
 public:
  Checksum() {
    if (XXH3_64bits_reset(state_.get()) != XXH_OK) throw std::bad_alloc();
  }

  void add(std::span<const std::byte> bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
  void add(std::string_view text) { add(std::as_bytes(std::span(text))); }
  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", XXH3_64bits_digest(state_.get())); }

 private:
  std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state_{XXH3_createState(), XXH3_freeState};
};

}  // namespace kernelc::study
