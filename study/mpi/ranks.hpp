#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace kernelc::study {

/// The processes that `mpirun` started. The optional component implements it, so nothing else needs MPI.
/// Only the thread that joined may use it. Messages between two ranks keep their order.
class Ranks {
 public:
  struct Place {
    int rank = 0;
    int count = 1;
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual Place in_world() const = 0;
  [[nodiscard]] virtual Place on_machine() const = 0;

  /// Sets each bit that any rank of this machine has set. They must all call it.
  virtual void unite_on_machine(std::span<std::byte> bits) = 0;

  virtual void send(int to, std::span<const std::byte> bytes) = 0;
  /// A rank that has sent something, without waiting.
  [[nodiscard]] virtual std::optional<int> sender() = 0;
  /// Takes the next message, which is of this size.
  virtual void receive(int from, std::span<std::byte> bytes) = 0;

  /// Every rank must call it. A process that has not, as after an error, ends all the ranks when it exits.
  virtual void leave() = 0;
};

/// The component's one function. Gives null if it belongs to another release.
using JoinRanks = Ranks* (*)(const char* release);
inline constexpr const char* join_ranks_symbol = "kernelc_join_ranks";

}  // namespace kernelc::study
