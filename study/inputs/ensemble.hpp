#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "study/inputs/given_input.hpp"
#include "study/inputs/sweep.hpp"
#include "study/inputs/table.hpp"

namespace kernelc::study {

struct SharedInput {
  const InputInfo* info;
  Array values;
  std::string origin;
  std::vector<std::string> option;  ///< as in `GivenInput`
};

/// An input with a value for each row of the run, which it gives a few at a time.
struct VaryingInput {
  /// Each point fills `repeats` rows.
  struct Swept {
    Sweep sweep;
    std::int64_t repeats = 1;

    [[nodiscard]] std::int64_t point_of(std::int64_t row) const { return row / repeats % sweep.count; }
  };

  [[nodiscard]] const Swept* swept() const { return std::get_if<Swept>(&source); }
  [[nodiscard]] std::int64_t row_bytes() const;
  /// Fills `rows`, in the input's type and shape.
  void fill(std::int64_t first, std::span<std::byte> rows) const;
  [[nodiscard]] Array rows(std::int64_t first, std::int64_t count) const;

  const InputInfo* info;
  /// Either starts again when it runs out.
  std::variant<StoredArray, Swept> source;
  std::string origin;
  std::int64_t repeat = 1;  ///< how many rows of the run each stored row fills
};

/// Fills `rows` from the `first` on. Each stored row stands `repeat` times, and after the last they start
/// again.
void fill_from(const StoredArray& stored, std::int64_t repeat, std::int64_t first, std::span<std::byte> rows);

/// The inputs of a run, each input of the model at most once. Sweeps come first, the outermost leading.
struct Ensemble {
  std::vector<SharedInput> shared;
  std::vector<VaryingInput> varying;
  std::vector<Label> labels;
  std::vector<std::string> other_headings;  ///< of the columns that were passed over
  std::int64_t samples = 1;
  std::int64_t repeat = 1;  ///< how many samples in a row have the same inputs and labels

  /// A process may keep thousands of ensembles, but not as many files open. Large inputs stay in theirs.
  void close_small_files();
  /// The `--times`, or null.
  [[nodiscard]] const Array* times() const;
};

}  // namespace kernelc::study
