#pragma once

#include <deque>

#include "study/inputs/ensemble.hpp"

namespace kernelc::study {

/// Whether `--times` saves this result, or the result that it is a part of.
[[nodiscard]] bool is_saved_at_times(const Description& model, std::string_view name);

/// `t` for such a result, `y.times` for an output `y` that is saved at several times, and else nothing.
[[nodiscard]] std::optional<std::string> name_of_times(const Description& model, const std::string& name);

/// Gives the results that `--keep` names, from those of the runtime. Some are parts of those, as `x[0]` is.
class KeptResults {
 public:
  /// Names of swept inputs and labels are passed over, since they are in the ensemble.
  KeptResults(const Description& model, const Ensemble& ensemble,
              const std::optional<std::vector<std::string>>& keep);

  /// For `RunRequest::keep`.
  [[nodiscard]] std::optional<std::vector<std::string>> wholes() const;
  /// Adds a column and an array for each. Throws `Error` if there is no such part.
  void bind(std::span<const NamedArray> results, std::vector<Column>& columns,
            std::vector<const Array*>& arrays);
  /// Copies the parts, after each batch.
  void gather(std::int64_t rows);

 private:
  struct Name {
    std::string whole;
    std::vector<std::int64_t> indices;
    std::string spelling;
  };
  /// The whole is `blocks` blocks for each sample, and the part takes `bytes` at `offset` of each.
  struct Slice {
    const Array* whole;
    Array values;
    std::int64_t blocks;
    std::int64_t block_bytes;
    std::int64_t offset;
    std::int64_t bytes;
  };

  [[nodiscard]] const Array& add_slice(const Name& name, const Array& whole);

  const Description& model_;
  const Ensemble& ensemble_;
  std::optional<std::vector<Name>> names_;
  std::deque<Slice> slices_;
};

}  // namespace kernelc::study
