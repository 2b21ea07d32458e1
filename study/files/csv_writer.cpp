#include "study/files/csv_writer.hpp"

#include <vector>

#include "module/status.hpp"
#include "study/sample_axis.hpp"
#include "study/text/element_name.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

struct Cell {
  const Array* array;
  std::int64_t position;  ///< within one sample
  std::int64_t stride;
  Part part;
};

void append_cell(std::string& line, const Cell& cell, std::int64_t sample) {
  const Array& array = *cell.array;
  const std::size_t index = sample * cell.stride + cell.position;
  if (array.type() == DType::u8) {
    line += status_names.at(array.elements<std::uint8_t>()[index]);
  } else {
    append_element(line, array, index, cell.part);
  }
}

void end_line(AtomicFile& file, std::string& line) {
  if (line.empty()) return;
  line.back() = '\n';
  file.write(line);
  line.clear();
}

}  // namespace

void write_csv_header(AtomicFile& file, std::span<const Column> columns) {
  std::string line;
  for (const Column& column : columns) {
    const char* const quote = column.shape.size() > 1 ? "\"" : "";  // `m[0,1]` holds a comma
    for (std::int64_t position = 0; position < element_count(column.shape); ++position) {
      for (const Part part : column_parts(column.type))
        line += quote + element_name(column.name, column.shape, position, part) + quote + ',';
    }
  }
  end_line(file, line);
}

void write_csv_rows(AtomicFile& file, const Batch& batch) {
  std::vector<Cell> cells;
  for (const Array* values : batch.arrays) {
    const std::int64_t elements = element_count(without_sample_axis(values->shape()));
    for (std::int64_t position = 0; position < elements; ++position) {
      for (const Part part : column_parts(values->type()))
        cells.push_back({values, position, elements, part});
    }
  }
  std::string line;
  for (std::int64_t sample = 0; sample < batch.rows; ++sample) {
    for (const Cell& cell : cells) {
      append_cell(line, cell, sample);
      line += ',';
    }
    end_line(file, line);
  }
}

}  // namespace kernelc::study
