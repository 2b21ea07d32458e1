// What the notes of a model's last steps say. An element is a position in the flat vector of states.
#pragma once

#include "compiler/replay/evidence.hpp"

namespace kernelc::replay {

[[nodiscard]] double length_of(const Notes& step);
[[nodiscard]] bool is_attempt(const Notes& step);

struct Spoiled {
  Note note;
  std::size_t element;
  Notes::Entry entry;
};

/// Of the values under these headings that are not finite, the one whose cause came first.
[[nodiscard]] std::optional<Spoiled> find_spoiled(const Notes& notes, std::initializer_list<Note> headings);
/// Likewise, of all that a step works out.
[[nodiscard]] std::optional<Spoiled> find_spoiled(const Notes& step);

struct ElementError {
  std::size_t element = 0;
  double error = 0;
  double tolerance = 0;
};

/// That of the element that is furthest over its tolerance. Needs: an adaptive step.
[[nodiscard]] ElementError largest_error(const Notes& step);

/// The one that changes by the largest part of its size, if the step is long enough to move it noticeably.
[[nodiscard]] std::optional<std::size_t> find_racing_element(const Notes& step);

struct Swing {
  std::size_t element = 0;
  double least = 0;
  double most = 0;
  bool turns = false;  ///< its slope changes sign
};

/// That of the element whose range is the largest part of its size, of those that turn if any does.
[[nodiscard]] Swing find_widest_swing(const std::vector<Notes>& steps);

struct Singularity {
  std::size_t element;
  bool is_of_value;  ///< else only its rate is known to have no bound
};

/// A rate that has grown from step to step, until it multiplies in little more time than the last step.
[[nodiscard]] std::optional<Singularity> find_singularity(const std::vector<Notes>& steps,
                                                          Precision precision);

}  // namespace kernelc::replay
