#pragma once

#include "compiler/solve/problem/switches.hpp"

namespace kernelc::solve {

/// Switches whose outcomes can change the rates of their own arguments, so that the solution may slide along
/// the surfaces where they flip. Those of one family read the same elements of the state. Which of them share
/// a surface, as the two comparisons of a `sign` do, shows only when a sample gets there.
struct SurfaceFamily {
  [[nodiscard]] bool reads(std::int64_t element) const { return has(read_elements, element); }
  [[nodiscard]] bool affects(std::int64_t element) const { return has(affected_elements, element); }
  /// Whether flipping one of `other` can change the rate of one of these.
  [[nodiscard]] bool feels(const SurfaceFamily& other) const;

  /// Their event functions, one of which defines each surface.
  std::set<std::size_t> functions;
  /// The switches that may lie on such a surface too, in conditions as well.
  std::set<std::size_t> members;
  /// The switches whose arguments depend on the outcome of a member.
  std::set<std::size_t> dependents;
  /// Those in a branch that the outcome of a member chooses.
  std::set<std::size_t> nested;
  // A state in a buffer counts as the one element `whole_state`.
  std::set<std::int64_t> read_elements;
  std::set<std::int64_t> affected_elements;
  bool reads_time = false;
  /// On how many of its surfaces a sample can slide at once.
  std::size_t capacity = 0;

  static constexpr std::int64_t whole_state = -1;

 private:
  static bool has(const std::set<std::int64_t>& elements, std::int64_t element) {
    return elements.contains(element) || elements.contains(whole_state);
  }
};

/// The routine is that of the switches, and its first result is the slope.
[[nodiscard]] std::vector<SurfaceFamily> find_surfaces(const lower::Routine& equations,
                                                       const Switches& switches,
                                                       const lower::Discontinuities& marks);

}  // namespace kernelc::solve
