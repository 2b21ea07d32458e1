#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/request.hpp"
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
  /// For one sample, with any named size as the data have it.
  [[nodiscard]] Shape shape() const;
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

/// An input or a label whose length differs between samples.
struct RaggedColumn {
  /// Fills `entries` with those of so many rows from the `first`.
  void fill(std::int64_t first, std::int64_t count, std::span<std::byte> entries) const;
  [[nodiscard]] Array entries(std::int64_t first, std::int64_t count) const;

  Column column;
  StoredArray stored;  ///< end to end
  std::string origin;
  const InputInfo* info = nullptr;  ///< null for a label
};

/// The inputs of a run, each input of the model at most once. Sweeps come first, the outermost leading.
struct Ensemble {
  std::vector<SharedInput> shared;
  std::vector<VaryingInput> varying;
  std::vector<Label> labels;
  std::vector<RaggedColumn> ragged;
  /// By the name of the size, which is among the `varying` too.
  std::map<std::string, std::shared_ptr<const Lengths>> lengths;
  std::vector<std::string> other_headings;  ///< of the columns that were passed over
  std::int64_t samples = 1;
  std::int64_t repeat = 1;  ///< how many samples in a row have the same inputs and labels

  /// A process may keep thousands of ensembles, but not as many files open. Large inputs stay in theirs.
  void close_small_files();
  /// Null unless the first extent of this shape, which is the model's, differs between samples.
  [[nodiscard]] std::shared_ptr<const Lengths> lengths_for(const Shape& shape,
                                                           const Description& model) const;
  /// The inputs that are not shared, for some rows. They refer to the arrays that are added to `owner`.
  [[nodiscard]] std::vector<Input> inputs_of_rows(std::int64_t first, std::int64_t count,
                                                  std::vector<Array>& owner) const;
  /// The `--times`, or null.
  [[nodiscard]] const Array* times() const;
};

}  // namespace kernelc::study
