#include <cstddef>
#include <cstdint>

#include "tests/fuzz/mutants.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// A compile is slow, so most of them go to text that still parses.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  char* const text = reinterpret_cast<char*>(data);
  return kernelc::fuzz::mutate_source({text, size}, random).copy(text, room);
}
// NOLINTEND(readability-identifier-naming)
