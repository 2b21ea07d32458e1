#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "study/files/csv_reader.hpp"

namespace kernelc::study {

/// A cell as `parse_element` would have it, if it is a number in another spelling: with a decimal comma,
/// Fortran's `1.0D-3`, a Unicode minus, or no-break spaces around it.
[[nodiscard]] std::optional<std::string> respelled(std::string_view cell);

/// Whether the cell is a number in any of those spellings, or the plain one.
[[nodiscard]] bool is_number_cell(std::string_view cell);

/// Reads the numbers of one file, and sees to it that no mark of thousands passes for a decimal one.
class CsvNumbers {
 public:
  explicit CsvNumbers(const CsvReader& csv) : csv_(csv) {}

  /// The plain spelling of a cell of the current row. It lasts until the next call.
  [[nodiscard]] std::string_view at(std::size_t column);
  /// Throws `Error` if the whole file has not shown what `1,234` means.
  void finish() const;

 private:
  struct Sighting {
    std::string place;
    std::string cell;
  };

  void note(std::optional<Sighting>& first, std::size_t column);

  const CsvReader& csv_;
  std::string plain_;
  std::optional<Sighting> point_;
  std::optional<Sighting> comma_;
  bool is_comma_surely_decimal_ = false;
};

}  // namespace kernelc::study
