#pragma once

#include <array>
#include <map>

#include "compiler/replay/cause.hpp"
#include "compiler/replay/ending.hpp"

namespace kernelc::replay {

/// The latest values under each heading.
class Notes {
 public:
  struct Entry {
    double value = 0;
    CausePointer cause;
  };

  void set(Note note, std::size_t position, Entry entry);
  [[nodiscard]] const std::vector<Entry>& all(Note note) const {
    return entries_.at(static_cast<std::size_t>(note));
  }
  /// 0 if there has been no such note.
  [[nodiscard]] double operator()(Note note, std::size_t position = 0) const {
    return position < all(note).size() ? all(note)[position].value : 0;
  }
  [[nodiscard]] bool holds(Note note, std::size_t position = 0) const { return (*this)(note, position) != 0; }

 private:
  std::array<std::vector<Entry>, lower::note_count> entries_;
};

/// What a close look at a sample's start, last steps and finish shows.
struct Evidence {
  using Counts = std::map<std::size_t, std::int64_t>;

  Notes at_end;
  /// As each of the last steps was judged. Some may be no attempts, but pieces of one that is retraced.
  std::vector<Notes> steps;
  Counts firings;       ///< of each action, in those steps
  Counts flips;         ///< of each switch in the equations, likewise
  Counts last_firings;  ///< in the very last
  bool looks_stiff = false;
  CausePointer fault;  ///< that gave the sample its status
  /// The first cause that reached each output of these names.
  std::vector<std::pair<std::string, CausePointer>> spoiled_outputs;
};

[[nodiscard]] Evidence gather_evidence(const Sample& sample, const Ending& ending);

}  // namespace kernelc::replay
