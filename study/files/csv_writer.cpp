#include "study/files/csv_writer.hpp"

#include <fmt/format.h>

#include <set>

#include "module/status.hpp"
#include "study/text/element_name.hpp"
#include "study/text/numbers.hpp"
#include "study/text/utf32.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

/// What a spreadsheet would run on opening the file. `-1` and `+/-` are not.
bool looks_like_formula(std::string_view text) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (start.starts_with('=')) return start.size() > 1;
  return start.find_first_of("+-@") == 0 && start.find_first_of("(|!") != std::string_view::npos;
}

void append_text(std::string& line, std::string_view text) {
  const bool is_quoted = text.find_first_of(",;\t\"\r\n#") != std::string_view::npos ||
                         text.starts_with(' ') || text.ends_with(' ');
  if (is_quoted) line += '"';
  if (looks_like_formula(text)) line += '\'';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  if (is_quoted) line += '"';
}

}  // namespace

CsvWriter::CsvWriter(AtomicFile& file, std::span<const Column> columns, const Array* times) : file_(file) {
  std::string line;
  // `x[0]` may be kept beside `x`.
  std::set<std::string> headings;
  const auto add = [&](const std::string& heading, const Cell& cell) {
    if (!headings.insert(heading).second) return;
    if (!cells_.empty()) line += ',';
    append_text(line, heading);
    cells_.push_back(cell);
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const bool has_entries = !column.size.empty();
    if (has_entries && sized_ && sized_->size != column.size) {
      throw Error(
          fmt::format("a CSV file cannot have a row for each element both of `{}[{}]` and of `{}[{}]`; "
                      "name those of one size in --keep, or write a .npz",
                      sized_->name, sized_->size, column.name, column.size));
    }
    if (has_entries) sized_ = column;
    const Shape shape = has_entries ? without_sample_axis(column.shape) : column.shape;
    const std::int64_t elements = element_count(shape);
    if (column.is_text) add(column.name, {i, 0, elements, Part::whole, true, has_entries});
    for (std::int64_t position = 0; position < elements && !column.is_text; ++position) {
      for (const Part part : column_parts(column.type))
        add(element_name(column.name, shape, position, part),
            {i, position, elements, part, false, has_entries});
    }
  }
  for (std::int64_t i = 0; times != nullptr && i < times->shape()[0]; ++i) {
    line += ',' + element_name("t", times->shape(), i);
    append_element(end_of_row_ += ',', *times, i);
  }
  end_of_row_ += '\n';
  file_.write(line + '\n');
}

void CsvWriter::append(std::string& line, const Cell& cell, const Batch& batch, std::int64_t unit) {
  const Array& array = *batch.arrays[cell.column];
  const std::size_t index = unit * cell.stride + cell.position;
  if (cell.is_text) {
    append_text(line, text_in(array.bytes().subspan(index, cell.stride)));
  } else if (array.type() == DType::u8) {
    line += status_names.at(array.elements<std::uint8_t>()[index]);
  } else {
    append_element(line, array, index, cell.part);
  }
}

void CsvWriter::take(const Batch& batch) {
  std::string line;
  for (std::int64_t sample = 0, first_entry = 0; sample < batch.rows; ++sample) {
    const std::int64_t entries = !sized_           ? 0
                                 : sized_->lengths ? sized_->lengths->of(batch.first + sample)
                                                   : sized_->shape[0];
    // A sample with no entries still has its other results.
    for (std::int64_t entry = 0; entry < std::max<std::int64_t>(entries, 1); ++entry) {
      line.clear();
      for (const Cell& cell : cells_) {
        if (&cell != cells_.data()) line += ',';
        if (!cell.is_of_entry || entries > 0)
          append(line, cell, batch, cell.is_of_entry ? first_entry + entry : sample);
      }
      file_.write(line += end_of_row_);
    }
    first_entry += entries;
  }
}

}  // namespace kernelc::study
